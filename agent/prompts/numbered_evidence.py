"""Lays out a reply and its evidence, numbered, so that a reading can cite both and need copy neither."""

from collections.abc import Sequence
from itertools import groupby

from agent.checks.evidence import Evidence, Line
from agent.checks.queries import Query
from agent.models.protocol import Message
from agent.prompts import querying, texts
from agent.prompts.layout import enclosed
from agent.tools.protocol import clipped
from agent.types import Attachment

_LONGEST_PROGRAM = 6000  # characters
_MOST_PROGRAMS = 4


def dossier(
    task: str, sentences: Sequence[str], evidence: Evidence, lines: Sequence[Line], doubts: str = ""
) -> tuple[Message, ...]:
    """The evidence goes first, so that a second reading finds it cached."""
    parts = [
        (material.place("en"), "\n".join(f"E{line.number} {line.text}" for line in own))
        for material, own in groupby(lines, key=lambda line: line.material)
    ]
    parts += (("a query of the reply's author", _query(each, lines)) for each in evidence.queries)
    parts += (("a program of the reply's author", _code(each.code)) for each in evidence.programs[-_MOST_PROGRAMS:])
    if evidence.check:
        parts += [
            *(("a query of the checker's", _query(each, lines)) for each in evidence.check.queries),
            ("the checker's program", clipped(evidence.check.code, _LONGEST_PROGRAM * _MOST_PROGRAMS)),
            ("its results", numbered("R", evidence.results)),
        ]
    parts += [("the reply", numbered("S", sentences)), ("the doubts", doubts)]
    shown = "\n\n".join(enclosed(Attachment(name, text)) for name, text in parts if text)
    task = f"{task}\n{querying.BOTH_SIDES}" if evidence.queries else task
    return Message("system", f"{task}\n{texts.IN_LANGUAGE(evidence.question.language)}"), Message("user", shown)


def numbered(letter: str, items: Sequence[object]) -> str:
    return "\n".join(f"{letter}{number} {' '.join(str(item).split())}" for number, item in enumerate(items, 1))


def _query(query: Query, lines: Sequence[Line]) -> str:
    own = [line.number for line in lines if line.material.source in query.sources[:1]]
    return f"{_code(str(query))}\n{querying.RETURNED.format(first=own[0], last=own[-1]) if own else ''}".strip()


def _code(code: str) -> str:
    return clipped(code, _LONGEST_PROGRAM)
