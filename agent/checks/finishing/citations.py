"""Listing the passages that a reply really rests on."""

from collections.abc import Sequence
from urllib.parse import quote as url_quoted

from agent.checks.evidence import Line, place_of
from agent.checks.findings import Finding
from agent.text.escaping import literal
from agent.text.language import Language, Phrase
from agent.types import Citation, Source

_LONGEST_SHOWN = 400
_MOST_SHOWN = 3  # for each place

_SOURCES = Phrase("Sources:", "来源：")


def lines_relied_on(findings: Sequence[Finding]) -> list[Line]:
    lines = {line for each in findings if each.verdict.confirmed for line in each.lines if line.material.is_source}
    return sorted(lines, key=lambda line: line.number)


def citation_of(line: Line) -> Citation:
    source = line.material.source
    return Citation(source.title, source.url, source.page, line.text)


def listed(lines: Sequence[Line], sources: Sequence[Source], language: Language) -> str:
    """Each source under the number that the model knew it by, with the words that were found in it."""
    places: dict[str, list[str]] = {}
    for line in lines:
        source = line.material.source
        mark = f"[{sources.index(source) + 1}] " if source in sources else ""
        shown = line.text if len(line.text) <= _LONGEST_SHOWN else f"{line.text[:_LONGEST_SHOWN]}…"
        places.setdefault(mark + link(source, language), []).append(f"> {literal(shown)}")
    blocks = ("\n".join((place, *quotes[:_MOST_SHOWN])) for place, quotes in places.items())
    return "\n\n".join((_SOURCES(language), *blocks))


def link(source: Source, language: Language) -> str:
    title = literal(" ".join(place_of(source.title, source.page, language).split()) or source.url)
    if not source.url.startswith(("https://", "http://")):
        return title
    return f"[{title}]({url_quoted(source.url, safe=':/?#@!$&+,;=%')})"
