"""Filling a document's pictures in with the words that they show, if the `ocr` extra is installed."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from enum import Enum, auto
from importlib.util import find_spec
from pathlib import Path

from agent.materials.bounded import Bounds, bounded
from agent.materials.documents.marks import FROM_A_SCAN
from agent.materials.documents.types import Document, Gap
from agent.materials.kinds import Kind
from agent.materials.unreadable import Unreadable

AT_A_TIME = 3  # pictures to a process. Between two, others get their turn and progress is told.
BOUNDS = Bounds(seconds=600, megabytes=3000, usual_megabytes=700)
# What is read while somebody waits. The library reads the rest.
PROMPT_PAGES = 20
PROMPT_INSETS = 6
INSETS_UP_TO = 50  # pages

Watcher = Callable[[int, int], Awaitable[object]]  # is told how many pictures are done, and of how many

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Scans(Enum):
    """Which of a document's pictures to read."""

    FEW = auto()  # all if that is soon done, and else none
    PROMPT = auto()
    ALL = auto()


@contextmanager
def watching_scans(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def can_read_scans() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


def _pictures_in(document: Document, which: Scans) -> list[Gap]:
    """Those that are still to be read. A whole page is one without a name."""
    pages = [Gap("", page) for page in document.unread if document.unit == "page"]
    insets = [gap for gap in document.gaps if gap.part or gap.area]
    if which is Scans.PROMPT:
        return pages[:PROMPT_PAGES] + (insets[:PROMPT_INSETS] if len(document.pages) <= INSETS_UP_TO else [])
    is_soon_done = len(pages + insets) <= AT_A_TIME and len(document.pages) <= INSETS_UP_TO
    return pages + insets if which is Scans.ALL or is_soon_done else []


async def with_scans(document: Document, kind: Kind, path: Path, which: Scans) -> Document:
    if not (every := _pictures_in(document, Scans.ALL)):
        return document
    pictures = _pictures_in(document, which) if can_read_scans() else []
    document = replace(document, waiting=len(every) - len(pictures))
    for done in range(0, len(pictures), AT_A_TIME):
        if watch := _watcher.get():
            await watch(done, len(pictures))
        batch = pictures[done : done + AT_A_TIME]
        try:
            texts = await bounded(_texts_in, kind, path, batch, bounds=BOUNDS)
        except Unreadable:  # as for want of memory. They stay named as unread, and the rest of the document serves.
            continue
        for picture, text in zip(batch, texts, strict=True):
            if text is not None:
                document = _with_inset(document, picture, text) if picture.name else _with_page(document, picture, text)
    return document


def _texts_in(kind: Kind, path: Path, pictures: Sequence[Gap]) -> list[str | None]:
    from agent.materials.documents.printed.ocr import texts_in

    return texts_in(kind, path, pictures)


def _with_page(document: Document, picture: Gap, text: str) -> Document:
    """A page with no words to make out stays unread. What was typed on a scan stays, unless the scan shows it."""
    if not text or not picture.page:
        return document
    shown = "".join(text.replace("|", "").split())
    page = document.pages[picture.page - 1]
    typed = [line for line in page.text.splitlines() if line.isprintable() and "".join(line.split()) not in shown]
    read = replace(page, text="\n".join([FROM_A_SCAN, text, *typed]))
    return replace(
        document,
        pages=tuple(read if each is page else each for each in document.pages),
        unread=tuple(number for number in document.unread if number != picture.page),
        scanned=tuple(sorted({*document.scanned, picture.page})),
    )


def _with_inset(document: Document, picture: Gap, text: str) -> Document:
    shown = f"[{picture.name}, read from a scan:\n{text}\n]" if text else f"[{picture.name}, which has no words]"
    page = document.pages[(picture.page or 1) - 1]
    at, growth = page.text.find(picture.stand_in), len(shown) - len(picture.stand_in)
    read = replace(page, text=page.text.replace(picture.stand_in, shown, 1))
    return replace(
        document,
        pages=tuple(read if each is page else each for each in document.pages),
        outline=tuple(
            replace(each, start=each.start + growth) if each.page == page.number and each.start > at else each
            for each in document.outline
        ),
        unread=tuple(number for number in document.unread if not text or number != picture.page),
        gaps=tuple(gap for gap in document.gaps if gap != picture),
    )
