"""What a model is shown of a document: all of it, or its length and outline."""

from collections.abc import Iterable, Sequence

from agent.materials.documents.types import Document, Heading
from agent.text.tokens import tokens_in

OUTLINE_TOKENS = 1200
OPENING = 300  # characters


def whole_text(document: Document) -> str:
    if len(document.pages) == 1:
        return document.pages[0].text
    return "\n\n".join(f"[{document.unit} {page.number}]\n{page.text}" for page in document.pages if page.text)


def overview(document: Document, room: int) -> str:
    paged = document.pages[0].number is not None
    length = f"{len(document.pages):,} pages" if paged else f"{document.characters:,} characters"
    opening = " ".join(next(page.text for page in document.pages if page.text)[:OPENING].split())
    lines = [f"A document of {length}, too long to show whole. It begins: {opening}…"]
    if outline := _outline(document.outline, min(room // 4, OUTLINE_TOKENS)):
        lines += ["Outline, with pages:" if paged else "Outline:", outline]
    return "\n".join(lines)


def ranges(numbers: Iterable[int]) -> str:
    """Such as "2, 5–9"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return some_of(["–".join(map(str, run)) for run in runs], 12)


def some_of(names: Sequence[str], most: int = 5) -> str:
    return ", ".join([*names[:most], *["…"] * (len(names) > most)])


def _outline(headings: Sequence[Heading], room: int) -> str:
    """As many headings as fit: the upper levels, and of the last level those that open the longest sections."""
    places = [(heading.page or 0, heading.start) for heading in headings]
    ends = [*places[1:], *places[-1:]]
    spans = [(end[0] - start[0], end[1] - start[1]) for start, end in zip(places, ends, strict=True)]
    shown = {}
    for index in sorted(range(len(headings)), key=lambda at: (headings[at].level, -spans[at][0], -spans[at][1])):
        heading = headings[index]
        line = " " * (heading.level - 1) + heading.title[:70] + (f" ({heading.page})" if heading.page else "")
        if (room := room - tokens_in(line)) < 0:
            break
        shown[index] = line
    left_out = [f"[and {len(headings) - len(shown):,} more headings]"] if 0 < len(shown) < len(headings) else []
    return "\n".join([shown[index] for index in sorted(shown)] + left_out)
