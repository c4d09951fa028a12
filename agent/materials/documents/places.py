"""A document as a text to be checked, in which a line such as "[slide 4]" says where what follows it stands."""

import re
from itertools import pairwise
from typing import NamedTuple

from agent.materials.documents.marks import as_it_stands
from agent.materials.documents.types import Document, Gap, Page

_PLACE = re.compile(r"^\[((?:page|slide|paragraph) \d+|section “.+”)\]$", re.MULTILINE)
_NOT_READ = re.compile(r"\[not read: ([^\]\n]+)\]")


class DocumentPlace(NamedTuple):
    name: str  # "" in a text that has no places
    text: str
    unread: tuple[str, ...] = ()


def with_places(document: Document) -> str:
    first = document.pages[0] if document.pages else Page(None, "")
    if first.number:
        lacking = {page: Gap("a picture").stand_in for page in document.unread if document.unit == "page"}
        places = [(f"{document.unit} {p.number}", p.text + lacking.get(p.number or 0, "")) for p in document.pages]
    elif document.unit != "paragraph":
        return first.text
    else:
        starts = [*(heading.start for heading in document.outline), len(first.text)]
        paragraphs = filter(str.strip, first.text[: starts[0]].split("\n\n"))
        places = [(f"paragraph {number}", text) for number, text in enumerate(paragraphs, 1)]
        sections = zip(document.outline, pairwise(starts), strict=True)
        places += [(f"section “{heading.title}”", first.text[start:end]) for heading, (start, end) in sections]
    return "\n\n".join(f"[{name}]\n{text.strip()}" for name, text in places if text.strip())


def places_in(text: str) -> list[DocumentPlace]:
    """Each with what it claims, and so without what is struck out or was put in for a model's sake."""
    if not _PLACE.match(text):
        return [DocumentPlace("", text)]
    _, *pieces = _PLACE.split(text)
    return [
        DocumentPlace(name, as_it_stands(_NOT_READ.sub("", words)).strip(), tuple(_NOT_READ.findall(words)))
        for name, words in zip(pieces[::2], pieces[1::2], strict=True)
    ]
