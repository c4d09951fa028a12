"""The calls that a solver made of outside tools, and what code can tell from them."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from agent.checks.figures import is_among
from agent.checks.quotes import is_in
from agent.notation import figures_in
from agent.text.escaping import fenced, literal
from agent.tools.results import ProgramResult
from agent.types import Source


@dataclass(frozen=True, slots=True)
class Query:
    """A call that succeeded."""

    tool: str
    arguments: Mapping[str, Any]
    sources: tuple[Source, ...] = ()
    tables: tuple[str, ...] = ()  # under which programs find its rows
    is_cut: bool = False

    def __str__(self) -> str:
        return ready_to_paste(self.tool, self.arguments)


def ready_to_paste(tool: str, arguments: Mapping[str, Any]) -> str:
    """In Markdown. The longest text among the arguments stands alone, as it was written."""
    texts = [name for name, value in arguments.items() if isinstance(value, str) and len(value.split()) > 1]
    main = max(texts, key=lambda name: len(arguments[name]), default=None)
    rest = {name: value for name, value in arguments.items() if name != main}
    heading = literal(f"{tool} {json.dumps(rest, ensure_ascii=False) if rest else ''}".strip())
    return heading if main is None else f"{heading}\n\n{fenced(arguments[main].strip())}"


def relied_on(queries: Sequence[Query], programs: Iterable[str]) -> list[Query]:
    """The last one, and those whose rows a program may have read. The rest were a look around."""
    names, reading = (
        [name for query in queries for name in query.tables],
        [each for each in programs if "tables" in each],
    )
    may_read_any = any(not any(name in code for name in names) for code in reading)
    return [
        query
        for query in queries
        if query is queries[-1] or any(may_read_any or name in code for name in query.tables for code in reading)
    ]


def is_any_cut(queries: Sequence[Query], programs: Iterable[str]) -> bool:
    """Rows that were cut and then only looked at do no harm: asking for fewer is just what the model is told to do."""
    return any(query.is_cut for query in (*relied_on(queries, programs), *(q for q in queries if not q.tables)))


def are_read_off(results: Sequence[ProgramResult], queries: Sequence[Query]) -> bool:
    """Whether each of these values stands in what the queries returned."""
    text = "\n".join(source.text for query in queries for source in query.sources[:1])
    figures = figures_in(text)

    def is_there(member: str) -> bool:
        own = figures_in(member)
        return all(is_among(figures, figure) for figure in own) if own else is_in(member, text)

    return bool(text) and all(is_there(member) for result in results for member in result.members)
