"""Every file of a run, written in one pass over its results."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import asdict, fields, replace
from functools import partial
from itertools import chain, repeat
from pathlib import Path
from typing import TextIO

from agent.evals.datasets import general365
from agent.evals.gate import Gate
from agent.evals.report import figures
from agent.evals.report.junit import junit_writer
from agent.evals.report.published import run_as_json
from agent.evals.summary import Mark, Summary
from agent.evals.types import Arm, Item, Result, Transcript
from agent.text.language import Language
from agent.types import Usage

Writer = Callable[[Item, Result, Transcript], None]

_USAGE_FIELDS = [field.name for field in fields(Usage)]
_CSV_COLUMNS = [
    *("id", "category", "difficulty", "strategy", "model", "repeat", "outcome", "correct", "prediction", "answer"),
    *("status", "reason", "error", "seconds", *_USAGE_FIELDS, "question", "instructions", "reply"),
]
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?[0-9.][0-9,.]*([eE][+-]?[0-9]+)?%?")
_LONGEST_CELL = 32_000  # past 32,767 characters, Excel spills a cell into the next row


def prepare_reports() -> None:
    """Load what writing them takes, which is better done while a run waits for its model."""
    from agent.evals.report import page

    page.templates()


def write_reports(
    folder: Path,
    summary: Summary,
    entries: Callable[[], Iterable[tuple[Result, Transcript]]],
    language: Language = "en",
    gate: Gate | None = None,
) -> list[Path]:
    """Write the chart, the page, the results and any submissions. An item's entries must come together."""
    # matplotlib and Jinja load only once there is a report to write.
    from agent.evals.report.chart import chart_as_png
    from agent.evals.report.page import page_writer

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "chart.png").write_bytes(chart_as_png(summary, language))

    formats: dict[str, Callable[[TextIO], AbstractContextManager[Writer]]] = {
        "report.html": lambda file: page_writer(file, summary, gate, language),
        "results.json": lambda file: _json_writer(file, summary, gate),
        "results.csv": _csv_writer,
        "junit.xml": lambda file: junit_writer(file, summary, gate),
    }
    if summary.run.general365:
        formats |= {_submission_name(summary, arm): partial(_submission_writer, arm=arm) for arm in summary.run.arms}

    by_id = {item.id: item for item in summary.items}
    with ExitStack() as stack:
        writers = []
        for name, writer in formats.items():
            # A lone surrogate is written as \ud83d, which is also how JSON spells it.
            file = stack.enter_context(
                (folder / name).open("w", encoding="utf-8", errors="backslashreplace", newline="")
            )
            writers.append(stack.enter_context(writer(file)))
        for result, transcript in entries():
            for write in writers:
                write(by_id[result.item_id], result, transcript)
    return [folder / name for name in ("chart.png", *formats)]


def _row(item: Item, result: Result, transcript: Transcript) -> dict[str, object]:
    grade = result.verdict
    return {
        "id": item.id,
        "category": item.category,
        "difficulty": item.difficulty,
        "strategy": result.arm.strategy,
        "model": result.arm.model,
        "repeat": result.repeat,
        "outcome": Mark.of(result),
        "correct": grade and grade.correct,
        "prediction": grade and grade.prediction,
        "answer": item.answer or item.expected,
        "status": result.status,
        "reason": grade and grade.reason,
        "error": result.error,
        "seconds": round(result.seconds, 3),
        "question": item.question,
        "instructions": result.arm.instructions,
        "reply": transcript.text,
    }


def _usage(result: Result) -> dict[str, object]:
    return {name: getattr(result.usage, name) for name in _USAGE_FIELDS}


@contextmanager
def _json_writer(file: TextIO, summary: Summary, gate: Gate | None) -> Iterator[Writer]:
    run = summary.run
    record = {**asdict(replace(run, settings=dict(run.settings))), "started_at": run.started_at.isoformat()}
    head = json.dumps({**run_as_json(summary, gate), "record": record}, ensure_ascii=False, indent=2)
    file.write(head.removesuffix("\n}") + ',\n  "items": [')
    separators = chain(["\n    "], repeat(",\n    "))

    def write(item: Item, result: Result, transcript: Transcript) -> None:
        checks = [
            {"claim": check.claim, "verdict": check.verdict, "evidence": check.evidence} for check in transcript.checks
        ]
        row = _row(item, result, transcript) | {
            "usage": _usage(result),
            "checks": checks,
            "basis": transcript.basis,
            "corrections": [{"before": before, "after": after} for before, after in transcript.corrections],
            "fingerprint": item.fingerprint,
        }
        file.write(next(separators) + json.dumps(row, ensure_ascii=False))

    yield write
    file.write("\n  ]\n}\n")


@contextmanager
def _csv_writer(file: TextIO) -> Iterator[Writer]:
    file.write("\N{BYTE ORDER MARK}")  # without it, Excel reads Chinese in the system's legacy encoding
    table = csv.writer(file)
    table.writerow(_CSV_COLUMNS)

    def write(item: Item, result: Result, transcript: Transcript) -> None:
        row = _row(item, result, transcript) | _usage(result)
        table.writerow([_cell(row[column]) for column in _CSV_COLUMNS])

    yield write


def _cell(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if not isinstance(value, str):
        return value
    text = value[:_LONGEST_CELL]
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _submission_name(summary: Summary, arm: Arm) -> str:
    name = re.sub(r"[^A-Za-z0-9.]+", "-", figures.arm_name(arm)).strip("-.")
    return f"submission-{figures.letter(summary.run, arm)}-{name}.jsonl"


@contextmanager
def _submission_writer(file: TextIO, arm: Arm) -> Iterator[Writer]:
    """The format takes one reply to a question, so it gets the first repeat's."""

    def write(item: Item, result: Result, transcript: Transcript) -> None:
        if result.arm == arm and result.repeat == 0:
            file.write(general365.submission_line(item, transcript.text))

    yield write
