"""The HTML report: the summary, which reads without JavaScript, then the results in blocks that its script reads."""

import gzip
import hashlib
import json
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TextIO

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from agent.evals.gate import Gate
from agent.evals.recommendation import recommend
from agent.evals.report import advice, figures, findings, legend, rendering
from agent.evals.report.chart import chart_as_svg
from agent.evals.summary import Mark, Summary
from agent.evals.types import Item, Result, Transcript
from agent.steps import Step, StepKind, as_shown
from agent.text.language import Language, Phrase
from agent.text.money import money
from agent.types import Check

_TEMPLATES = Path(__file__).with_name("templates")
_BLOCK_SIZE = 500_000  # characters; all that is held here at once, or unpacked in the browser to open an item
_LEAST_SIZE = 200  # what a result takes besides its texts


@contextmanager
def page_writer(
    file: TextIO, summary: Summary, gate: Gate | None, language: Language
) -> Iterator[Callable[[Item, Result, Transcript], None]]:
    file.write(_render(summary, gate, language))
    blocks = _Blocks(file, summary, language)
    yield blocks.add
    blocks.flush()
    file.write("</body>\n</html>\n")


@cache
def templates() -> Environment:
    """With all of them compiled."""
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for name in environment.list_templates(["html"]):
        environment.get_template(name)
    return environment


def _render(summary: Summary, gate: Gate | None, language: Language) -> str:
    style, script = ((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("report.css", "report.js"))
    return (
        templates()
        .get_template("report.html")
        .render(
            summary=summary,
            run=summary.run,
            language=language,
            say=lambda en, zh: Phrase(en, zh)(language),
            figures=figures,
            money=money,
            findings=findings,
            advice=advice,
            legend=legend,
            chosen=recommend(summary).chosen,
            gate=gate,
            chart=chart_as_svg(summary, language),
            style=style,
            script=script,
            digest=lambda source: "sha256-" + b64encode(hashlib.sha256(source.encode()).digest()).decode(),
        )
    )


class _Blocks:
    """Writes what the list shows as plain JSON, and the rest compressed, so that the file can be sent."""

    def __init__(self, file: TextIO, summary: Summary, language: Language) -> None:
        self._file = file
        self._language = language
        self._arms = {arm: index for index, arm in enumerate(summary.run.arms)}
        self._results: dict[Item, list[dict[str, object]]] = {}
        self._traces: list[dict[str, object]] = []
        self._size = 0

    def add(self, item: Item, result: Result, transcript: Transcript) -> None:
        if self._size >= _BLOCK_SIZE and item not in self._results:
            self.flush()
        grade, usage = result.verdict, result.usage
        self._results.setdefault(item, []).append(
            {
                "arm": self._arms[result.arm],
                "outcome": Mark.of(result),
                "status": result.status,
                "prediction": rendering.value((grade and grade.prediction) or ""),
                "reason": grade.reason if grade else result.error,
                "verdicts": sorted({check.verdict for check in transcript.checks}),
                "corrected": bool(transcript.corrections or transcript.draft),
                "trace": len(self._traces),
            }
        )
        cost = [] if usage.cost is None else [money(usage.cost)]
        self._traces.append(
            {
                "reply": rendering.block(transcript.text),
                "draft": rendering.block(transcript.draft),
                "corrections": [[*map(rendering.inline, pair)] for pair in transcript.corrections],
                "faults": [*map(_claim, transcript.faults)],
                "basis": [*map(rendering.inline, transcript.basis)],
                "steps": [
                    {"title": step.title(self._language), "text": _text_of(step)} for step in as_shown(transcript.steps)
                ],
                "checks": [*map(_claim, transcript.checks)],
                "foot": " · ".join([figures.duration(result.seconds), f"{usage.tokens:,} tokens", *cost]),
            }
        )
        texts = (item.question, transcript.text, transcript.draft, *(step.text for step in transcript.steps))
        self._size += _LEAST_SIZE + sum(map(len, texts))

    def flush(self) -> None:
        items = [
            {
                "id": item.id,
                "preview": rendering.inline(figures.gist(item.question)),
                "category": item.category,
                "difficulty": item.difficulty,
                "results": results,
            }
            for item, results in self._results.items()
        ]
        # With no "<" left, nothing in the text can end the element or open a comment.
        listed = _compact(items).replace("<", r"\u003c")
        bulk = _compact({"items": [*map(_as_opened, self._results)], "traces": self._traces})
        packed = gzip.compress(bulk.encode(errors="backslashreplace"), compresslevel=1, mtime=0)
        self._file.write(f'<script type="application/json" class="items">{listed}</script>\n')
        self._file.write(f'<script type="application/gzip">{b64encode(packed).decode()}</script>\n')
        self._results, self._traces, self._size = {}, [], 0


def _as_opened(item: Item) -> dict[str, object]:
    return {
        "question": rendering.block(item.question),
        "options": [*map(rendering.inline, item.options)],
        "expected": rendering.value(item.expected),
        "history": [{"role": turn.role, "text": rendering.block(turn.text)} for turn in item.history],
        "files": [file.name for file in item.files],
    }


def _text_of(step: Step) -> rendering.Text:
    """Thinking is long and seldom read, so it is left as it was written."""
    return step.text if step.kind is StepKind.THINKING else rendering.block(step.text)


def _claim(check: Check) -> dict[str, object]:
    return {"claim": rendering.inline(check.claim), "verdict": check.verdict, "evidence": check.evidence}


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
