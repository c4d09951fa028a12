"""Documents as pages of text with an outline. Each parser is imported only in the process that runs it."""

import asyncio
from collections import OrderedDict
from collections.abc import Sequence
from pathlib import Path

from agent.materials.bounded import Bounds, bounded
from agent.materials.documents.markdown import read_markdown, table
from agent.materials.documents.printed.scans import Scans, with_scans
from agent.materials.documents.types import MAX_CHARACTERS, Document, Heading, Page, check_pages
from agent.materials.files import Files
from agent.materials.images import pages_in
from agent.materials.kinds import Kind, kind_of
from agent.materials.unreadable import UNSUPPORTED, Unreadable, decode
from agent.text.language import Phrase
from agent.types import Attachment

__all__ = ["Document", "Heading", "Page", "Scans", "document_of", "pictures_of", "read_document", "remember"]

CACHED_CHARACTERS = 20_000_000
SHORT_TEXT = 200_000  # bytes that need no process of their own
MARKUP = Bounds(megabytes=1000)  # a tree of markup takes some fifty times its size

TOO_LONG = Phrase(
    f"it holds over {MAX_CHARACTERS:,} characters. Send a part of it.",
    f"文件超过 {MAX_CHARACTERS:,} 个字符，请只发送其中一部分。",
)

_recent: OrderedDict[tuple[str, str], Document] = OrderedDict()


async def read_document(name: str, path: Path, scans: Scans = Scans.PROMPT) -> Document:
    """Raises Unreadable."""
    kind = await asyncio.to_thread(kind_of, name, path)
    if kind in (Kind.TEXT, Kind.MARKDOWN, Kind.DELIMITED, Kind.JSON) and path.stat().st_size <= SHORT_TEXT:
        return await asyncio.to_thread(_read, kind, path)
    document = await bounded(_read, kind, path, bounds=Bounds() if kind is Kind.PDF else MARKUP)
    return await with_scans(document, kind, path, scans)


async def document_of(attachment: Attachment, files: Files) -> Document:
    """The same for a file that is kept, and from memory if it was read lately."""
    document = _recent.get((attachment.id, attachment.name))
    document = document or await read_document(attachment.name, await files.path(attachment.id))
    remember(attachment, document)
    return document


def remember(attachment: Attachment, document: Document) -> None:
    _recent[key := (attachment.id, attachment.name)] = document
    _recent.move_to_end(key)
    while len(_recent) > 100 or sum(kept.characters for kept in _recent.values()) > CACHED_CHARACTERS:
        _recent.popitem(last=False)


async def pictures_of(path: Path, pages: Sequence[int]) -> list[bytes]:
    """Pages of a PDF, as JPEG."""
    return await bounded(_render, path, pages)


def _render(path: Path, pages: Sequence[int]) -> list[bytes]:
    from agent.materials.documents.printed.pdf import render_pages

    return render_pages(path, pages)


def _read(kind: Kind, path: Path) -> Document:
    document = _parsed(kind, path)
    if document.characters > MAX_CHARACTERS:
        raise Unreadable(TOO_LONG)
    return document


def _parsed(kind: Kind, path: Path) -> Document:
    match kind:
        case Kind.PDF:
            from agent.materials.documents.printed.pdf import read_pdf

            return read_pdf(path)
        case Kind.WORD:
            from agent.materials.documents.office.word import read_word

            return read_word(path)
        case Kind.SLIDES:
            from agent.materials.documents.office.slides import read_slides

            return read_slides(path)
        case Kind.HTML:
            from agent.materials.documents.html import markdown_of

            return read_markdown(markdown_of(path.read_bytes()))
        case Kind.WORKBOOK:
            from agent.materials.tables.readers.workbook import sheets_of

            sheets = sheets_of(path.read_bytes())
            parts = (f"# {each.name}{' (hidden)' * each.hidden}\n\n{table(each.texts())}" for each in sheets)
            return read_markdown("\n\n".join(parts))
        case Kind.MAIL:
            from agent.materials.mail import read_mail

            return read_markdown(read_mail(path).text)
        case Kind.IMAGE:
            check_pages(pages := pages_in(path))
            numbers = tuple(range(1, pages + 1))
            return Document(tuple(Page(number, "") for number in numbers), unread=numbers)
        case Kind.PARQUET | Kind.ZIP | Kind.GZIP:
            raise Unreadable(UNSUPPORTED)
    text = decode(path.read_bytes()).replace("\r\n", "\n").replace("\0", "")
    return read_markdown(text) if kind is Kind.MARKDOWN else Document((Page(None, text),))
