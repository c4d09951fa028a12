"""Logic grids with a weaker model's recorded draft, the same grids spoiled, and hard puzzles of twelve kinds."""

import re
from collections.abc import Iterator, Sequence
from contextlib import aclosing
from functools import partial
from pathlib import Path

from agent.tools.python import PythonTool
from agent.tools.sandbox import Sandbox
from benchmarks.accuracy.rows import read_lines
from benchmarks.checking.public import half_of
from benchmarks.checking.rows import Record, Row
from tests.fakes.model import Reply

GRIDS, SPOILED, HARD = "gridpuzzle", "spoiled", "bbeh"

_CLUE = re.compile(r"^\d+\. .*\n", re.MULTILINE)
_WITHOUT_LAST_CLUE = (
    "deduce = (lambda whole: lambda clues, *rest, **more: whole(dict(list(clues.items())[:-1]), *rest, **more))(deduce)"
)


def grids(data: Path, half: str, count: int) -> Iterator[Row]:
    for line in _lines(data, GRIDS, half)[:count]:
        is_right, script = partial(_has_table, line["answer"]), {"author": Reply(line["draft"])}
        yield Row(
            f"{GRIDS}-{line['id']}", "grid", line["id"], (line["question"],), line["answer"], is_right, script=script
        )


def hard(data: Path, half: str, count: int) -> Iterator[Row]:
    lines = _lines(data, HARD, half)
    for category in sorted({line["category"] for line in lines}):
        for line in [line for line in lines if line["category"] == category][:count]:
            is_right = partial(_states, line["answer"])
            yield Row(f"{HARD}-{line['id']}", "hard", line["id"], (line["question"],), line["answer"], is_right)


async def spoiled(records: Sequence[Record], count: int) -> list[Row]:
    """From the grids of this run whose checker proved the gold to be the only solution, so run those first.

    A clue that is false of the gold then leaves none. The same program says if one clue fewer leaves several.
    """
    rows: dict[str, list[Row]] = {"several": [], "none": []}
    async with aclosing(Sandbox()) as sandbox:
        for record in (each for each in records if each["set"] == GRIDS and each.get("final_right")):
            question, python = record["said"][0], PythonTool(sandbox, question=record["said"][0])
            programs = [step["text"].split("```")[1] for step in record["result"]["steps"] if step["kind"] == "program"]
            whole = (await python({"code": programs[-1]})).deduction if programs else None
            *_, last = clues = list(_CLUE.finditer(question))
            if not (whole and whole.is_unique and len(whole.clues) == len(clues)):
                continue
            looser = (await python({"code": f"{_WITHOUT_LAST_CLUE}\n{programs[-1]}"})).deduction
            if len(rows["several"]) < count // 2 and looser and len(looser.answers) == 2:
                kind, clue = "several", ""
            else:
                first, second, *_ = ([cell.strip() for cell in row.split("|")] for row in record["gold"].splitlines())
                kind, clue = "none", f"{last[0]}{len(clues) + 1}. {first[1]} goes with {second[2]}.\n"
            changed = f"{question[: last.start()]}{clue}{question[last.end() :]}"
            rows[kind].append(
                Row(
                    f"{SPOILED}-{record['subject']}",
                    "spoiled",
                    record["subject"],
                    (changed,),
                    kind,
                    partial(_says, kind),
                )
            )
    return [*rows["several"], *rows["none"]][:count]


def _lines(data: Path, dataset: str, half: str) -> list[dict]:
    return half_of(read_lines(data / dataset / "puzzles.jsonl"), half, lambda line: line["id"])


def _plain(text: str) -> str:
    bare = re.sub(r"(?<=\d)(?:,(?=\d{3}\b)|\.0+\b)", "", text).casefold()
    bare = re.sub(r"(\.\d*[1-9])0+\b", r"\1", bare)
    return " ".join(re.findall(r"-?\d+(?:\.\d+)?|[^\W\d_]+", bare))


def _has_table(gold: str, reply: str, answer: str | None) -> bool:
    return _plain(gold) == _plain(answer or "") or _plain(reply).endswith(_plain(gold))


def _states(gold: str, reply: str, answer: str | None) -> bool:
    return _plain(gold) == _plain(answer or reply)


def _says(kind: str, _reply: str, answer: str | None) -> bool:
    return ("several" if kind == "several" else "no solution") in (answer or "").casefold()
