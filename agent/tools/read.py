"""`read`: a document's outline, or its pages or a section, as a person would turn to them; or a link."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from agent.materials.links.finding import without_login
from agent.materials.passages.contents import Contents, Section
from agent.materials.passages.corpus import Corpus, ListedDocument
from agent.materials.passages.terms import terms_in
from agent.materials.unreadable import Unreadable
from agent.models.protocol import ToolSpec
from agent.steps import StepKind
from agent.tools.protocol import ToolResult
from agent.tools.search_documents import names_of
from agent.types import Source

MOST_BYTES = 30_000

_RANGE = re.compile(r"(\d{1,9})(?:\.0)?(?: ?(?:-|–|to) ?(\d{1,9}))?")


class _Refused(Exception):
    """What the model should ask for instead."""


@dataclass(frozen=True)
class ReadTool:
    corpora: Sequence[Corpus]
    window: int  # the model's, in tokens
    open_link: Callable[[str], Awaitable[None]]  # puts it in one of the corpora, or raises Unreadable

    step: ClassVar = StepKind.READ
    spec: ClassVar = ToolSpec(
        "read",
        "Read pages or a section of a document or link. With neither, see its outline.",
        {
            "type": "object",
            "properties": {
                "document": {"type": "string", "description": "Its name or URL"},
                "pages": {"type": "string", "description": "Such as 12 or 12-14"},
                "section": {"type": "string", "description": "A heading"},
                "skip": {"type": "integer", "description": "To go on where a reading was cut"},
            },
            "required": ["document"],
        },
    )

    async def __call__(self, arguments: Mapping[str, Any]) -> ToolResult:
        try:
            entry, contents = await self._open(str(arguments.get("document") or "").strip()[:4000])
            return await asyncio.to_thread(self._read, entry, contents, arguments)
        except Unreadable as refusal:
            return ToolResult(f"It was not read: {refusal}", failed=True)
        except _Refused as refusal:
            return ToolResult(str(refusal), failed=True)

    async def _open(self, name: str) -> tuple[ListedDocument, Contents]:
        if name.lower().startswith(("http://", "https://")):
            await self.open_link(name)
        listed = [(corpus, entry) for corpus in self.corpora for entry in (await corpus.catalogue()).entries]
        wanted = without_login(name).casefold()
        exact = [each for each in listed if wanted and wanted in (each[1].name.casefold(), each[1].url.casefold())]
        fitting = exact[:1] or [each for each in listed if wanted in each[1].name.casefold()]
        if len(fitting) == 1 and (contents := await fitting[0][0].contents(fitting[0][1])):
            return fitting[0][1], contents
        choices = names_of([entry for _, entry in fitting or listed], "en", most=20)
        raise _Refused(f"Name one of these documents: {choices}." if choices else "There is no document to read.")

    def _read(self, entry: ListedDocument, contents: Contents, arguments: Mapping[str, Any]) -> ToolResult:
        room = min(self.window * 3 // 5, MOST_BYTES)
        pages = arguments.get("pages", arguments.get("page"))
        skip = int(text) if (text := str(arguments.get("skip"))[:9]).isdecimal() else 0
        if pages not in (None, "", []):
            places = _places_of_pages(contents, str(pages)[:200])
        elif title := str(arguments.get("section") or "")[:500].strip():
            section = _section_called(contents.outline, title)
            places = _places_of_section(contents, section)
            skip = skip or _start_of(section, contents.parts[section.place].text, room)
        elif contents.outline and sum(len(part.text.encode()) for part in contents.parts) > room:
            return ToolResult(_outline(entry, contents, room))
        else:
            places = list(range(len(contents.parts)))
        return _reading(entry, contents, places, skip, room)


def _number_of(contents: Contents, place: int) -> int:
    """A document without pages is read by the numbers of its parts."""
    return contents.parts[place].page or place + 1


def _places_of_pages(contents: Contents, pages: str) -> list[int]:
    ranges = [(int(first), int(last or first)) for first, last in _RANGE.findall(pages)]
    numbers = [_number_of(contents, place) for place in range(len(contents.parts))]
    places = [place for place, number in enumerate(numbers) if any(low <= number <= high for low, high in ranges)]
    if not places:
        raise _Refused(f"Give `pages` between 1 and {numbers[-1]}.")
    return places


def _section_called(outline: Sequence[Section], title: str) -> Section:
    wanted = set(terms_in(title))

    def fit(section: Section) -> tuple[bool, float]:
        terms = set(terms_in(section.title))
        return section.title.casefold() == title.casefold(), len(wanted & terms) / max(len(wanted | terms), 1)

    best = max(outline, key=fit, default=None)
    if best is None or not (fit(best)[0] or len(wanted & set(terms_in(best.title))) * 2 > len(wanted)):
        raise _Refused("It has no such heading. Read its outline, or use search_documents.")
    return best


def _places_of_section(contents: Contents, section: Section) -> list[int]:
    later = contents.outline[contents.outline.index(section) + 1 :]
    end = next((each for each in later if each.level <= section.level and each.place >= section.place), None)
    if end is None:
        return list(range(section.place, len(contents.parts)))
    begins_its_part = end.place > section.place and 0 <= contents.parts[end.place].text.find(end.title) < 40
    return list(range(section.place, end.place + (not begins_its_part)))


def _start_of(section: Section, text: str, room: int) -> int:
    return max(text.find(section.title), 0) if len(text.encode()) > room else 0


def _reading(entry: ListedDocument, contents: Contents, places: list[int], skip: int, room: int) -> ToolResult:
    sources: list[Source] = []
    for place in places:
        part, number = contents.parts[place], _number_of(contents, place)
        text, skip = part.text[skip:], max(skip - len(part.text), 0)
        shown = text.encode()[:room].decode(errors="ignore")
        if cut := shown != text:
            shown = "" if sources else shown[: shown.rfind("\n") + 1] or shown
        if shown.strip():
            sources.append(Source(entry.name, entry.url, shown, part.page))
        if cut:
            before = sum(len(each.text) for each in contents.parts[:place] if part.page and each.page == part.page)
            done = before + len(part.text) - len(text) + len(shown)
            rest = f'pages="{number}-{_number_of(contents, places[-1])}"' + (f", skip={done}" if done else "")
            return ToolResult(f"Read from {entry.name}. For the rest, give {rest}.", sources=tuple(sources))
        room -= len(shown.encode())
    return ToolResult(f"Read from {entry.name}." if sources else "There is no text there.", sources=tuple(sources))


def _outline(entry: ListedDocument, contents: Contents, room: int) -> str:
    unit = "pages" if contents.parts[0].page else "parts, whose numbers serve as `pages`"
    head = f"{entry.name} has {_number_of(contents, len(contents.parts) - 1)} {unit}."

    def listed(sections: Sequence[Section]) -> str:
        return "\n".join(f"{' ' * (s.level - 1)}{s.title[:100]}: {_number_of(contents, s.place)}" for s in sections)

    shown = list(contents.outline)
    while len(listed(shown).encode()) > room:
        deepest = max(section.level for section in shown)
        upper = [section for section in shown if section.level < deepest]
        shown = upper if len(upper) >= 10 else shown[::2][: len(shown) - 1]
    rest = "" if len(shown) == len(contents.outline) else "\nIt has more headings than these; `section` finds any."
    return f"{head} Its headings:\n{listed(shown)}{rest}"
