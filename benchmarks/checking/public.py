"""Rows from public data. A larger sample holds every row of a smaller one."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import aclosing
from functools import partial
from pathlib import Path

from agent.evals.datasets.sampling import lot
from agent.tools.sandbox import Sandbox
from benchmarks.accuracy.rows import read_lines
from benchmarks.checking.rows import HALVES, Row, figures_in
from tests.fakes.model import Call, Reply

TEXTS = {"findver": "claims.jsonl", "ragtruth": "replies.jsonl"}
WORKED = "financereasoning"
# By whether the prose is right, and whether the program is.
KINDS = {
    (True, True): "both right",
    (False, True): "program right",
    (True, False): "prose right",
    (False, False): "both wrong",
}
TOLERANCE = 0.002  # the dataset's own

_PROGRAM = re.compile(r"```python\n((?:(?!```).)*def solution\(.*?)```", re.DOTALL)


def half_of(lines: Sequence[dict], half: str, subject: Callable[[dict], str]) -> list[dict]:
    """The subjects go to the halves in turn, by lot. The rows come in the order of another lot."""
    subjects = set(sorted({subject(line) for line in lines}, key=lot)[HALVES.index(half) :: 2])
    return sorted((line for line in lines if subject(line) in subjects), key=lambda line: lot(line["id"]))


def texts(data: Path, dataset: str, half: str, count: int) -> Iterator[Row]:
    lines = half_of(read_lines(data / dataset / TEXTS[dataset]), half, lambda line: line["evidence"])
    for kind, right in (("right", True), ("faulty", False)):
        for position, line in enumerate([line for line in lines if line["right"] is right][:count], 1):
            buried = position % 5 == 0
            evidence = _buried(line, lines) if buried else line["evidence"]
            yield Row(
                f"{dataset}-{line['id']}",
                kind,
                lot(line["evidence"]).hex(),
                (line["text"],),
                gold=" | ".join([kind, *line.get("spans", ())]),
                files={"evidence.txt": evidence.encode()},
                buried=buried,
            )


def _buried(line: dict, lines: Sequence[dict]) -> str:
    """Its evidence, somewhere in ten times as much from rows of its kind."""
    order = partial(lot, line["id"])
    others = sorted(
        {other["evidence"] for other in lines if other["kind"] == line["kind"]} - {line["evidence"]}, key=order
    )
    heap = [line["evidence"]]
    while others and sum(map(len, heap)) < 11 * len(line["evidence"]):
        heap.append(others.pop())
    return "\n\n".join(sorted(heap, key=partial(order, "place")))


async def worked_answers(data: Path, half: str, count: int) -> list[Row]:
    """A model's recorded prose is the draft, and its recorded program the checker's."""
    lines = [
        line | recorded | {"id": f"{line['id']}-{model}", "program": program[1]}
        for line in read_lines(data / WORKED / "hard.jsonl")
        for model, recorded in line["by"].items()
        if (program := _PROGRAM.search(recorded["program"]))
    ]
    rows, taken = [], Counter()
    async with aclosing(Sandbox()) as sandbox:
        for line in half_of(lines, half, lambda line: line["question"]):
            kind = KINDS[line["prose_right"], line["program_right"]]
            if taken[kind] < count and (kind != "both right" or await _are_equal(line, sandbox)):
                taken[kind] += 1
                rows.append(_worked_answer(line, kind))
    return rows


async def _are_equal(line: dict, sandbox: Sandbox) -> bool:
    """Whether the program's result rounds to the prose's last figure. Two that are right may still differ."""
    ran = await sandbox.run(f"{line['program']}\nprint(f'{{float(solution()):.12f}}')")
    computed, stated = figures_in(ran.output), figures_in(line["prose"])
    if ran.error or not stated:
        return False
    return round(float(computed[-1]), len(stated[-1].partition(".")[2])) == float(stated[-1])


def _worked_answer(line: dict, kind: str) -> Row:
    checking = Call("python", {"code": f'{line["program"]}\nresult("answer", solution())'})
    return Row(
        f"{WORKED}-{line['id']}",
        kind,
        lot(line["question"]).hex(),
        (f"{line['context']}\n\n{line['question']}".strip(),),
        gold=str(line["answer"]),
        is_right=partial(_states, line["answer"]),
        script={"author": Reply(line["prose"]), "checker": Reply(calls=(checking,))},
    )


def _states(gold: float, _reply: str, answer: str | None) -> bool:
    if isinstance(gold, bool):
        return bool(re.match(r"(?i)\W*(?:true|yes|1)\b" if gold else r"(?i)\W*(?:false|no|0)\b", answer or ""))
    return any(math.isclose(float(figure), gold, rel_tol=TOLERANCE) for figure in figures_in(answer or "")[:1])
