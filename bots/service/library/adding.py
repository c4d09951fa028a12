"""Adding and replacing documents. One can be searched by its words as soon as it is added."""

import asyncio
import hashlib
from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from agent.materials.documents.overview import ranges, some_of
from agent.materials.documents.packed import read_with_members
from agent.materials.documents.printed.scans import Scans, can_read_scans
from agent.materials.documents.types import READER, Document
from agent.materials.passages.contents import Contents
from agent.materials.passages.cutting import contents_of
from agent.materials.passages.index import index_of
from agent.materials.reading import refusal_of_scans
from agent.materials.unreadable import EMPTY, TOO_LARGE, Unreadable
from agent.text.language import Language, Phrase
from storage.documents import Documents, NewDocument, StoredDocument

MEGABYTES = 200

ONLY_SCANS = Phrase("its pages are pictures, with no text to search.", "它的页面是图片，没有可检索的文字。")
FROM_THE_FOLDER = Phrase(
    "That name belongs to a file in MULLOVER_LIBRARY_DIR. Change or delete it there.",
    "这个名称属于 MULLOVER_LIBRARY_DIR 中的文件，请在那里修改或删除。",
)
PAGES = Phrase("{pages:,} pages", "{pages:,} 页")
SCANS = Phrase("scans not read: p. {pages}", "未读取扫描页：第 {pages} 页")
GAPS = Phrase("not read: {names}", "未读取：{names}")
SCANNING = Phrase("reading its scans, {done:,} of {count:,}", "正在识别扫描件，{done:,}/{count:,}")
OUTDATED = Phrase("read by an earlier version: add it again", "由旧版本读取，请重新添加")
INDEXING = Phrase("found by its words; indexing by meaning, {progress:.0%}", "已可按词检索；语义索引 {progress:.0%}")


class LibraryChange(StrEnum):
    ADDED = "added"
    REPLACED = "replaced"
    UNCHANGED = "unchanged"


async def add(
    documents: Documents, scope: str, name: str, path: Path, *, owner: str | None = None, in_folder: bool = False
) -> tuple[StoredDocument, LibraryChange]:
    """Raises Unreadable or OSError, and then any earlier file of that name stays."""
    digest = await asyncio.to_thread(_digest, path)
    earlier = await documents.named(scope, name)
    if earlier and (earlier.digest, earlier.in_folder) == (digest, in_folder) and not _lacks_original(earlier):
        return earlier, LibraryChange.UNCHANGED

    document = await read_with_members(name, path, Scans.FEW)
    if document.is_blank and not (document.waiting and can_read_scans()):
        raise refusal_of_scans(ONLY_SCANS) if document.waiting or document.unread else Unreadable(EMPTY)
    new = _as_read(document, scope, name, digest, owner, in_folder)
    stored = await documents.put(new, *await _indexed(name, document))
    if not in_folder:
        with suppress(Unreadable):  # on a full disk it still serves, as it was read
            await documents.keep_original(stored.id, await asyncio.to_thread(path.read_bytes))
    return stored, LibraryChange.REPLACED if earlier else LibraryChange.ADDED


async def read_again(documents: Documents, stored: StoredDocument, path: Path) -> None:
    """With all its scans. It serves as it is until that is done. Raises Unreadable or OSError."""
    if await asyncio.to_thread(_digest, path) != stored.digest:  # the folder's file has changed, and will be added
        raise FileNotFoundError(path)
    document = await read_with_members(stored.name, path, Scans.ALL)
    new = _as_read(document, stored.scope, stored.name, stored.digest, stored.owner, stored.in_folder)
    await documents.revise(stored.id, new, *await _indexed(stored.name, document))


def _as_read(document: Document, scope: str, name: str, digest: str, owner: str | None, in_folder: bool) -> NewDocument:
    pages, gaps = document.pages[-1].number, tuple(gap.label for gap in document.gaps)
    return NewDocument(
        scope, name, digest, owner, in_folder, pages, document.unread, reader=READER, gaps=gaps, scans=document.waiting
    )


async def _indexed(name: str, document: Document) -> tuple[Contents, bytes]:
    contents = await asyncio.to_thread(contents_of, document)
    return contents, (await asyncio.to_thread(index_of, 0, name, contents)).words_to_bytes()


def _lacks_original(document: StoredDocument) -> bool:
    """The first version kept only a document's text."""
    return document.reader == 0 and not document.in_folder


def _digest(path: Path) -> str:
    if path.stat().st_size > MEGABYTES * 1_000_000:
        raise Unreadable(TOO_LARGE, megabytes=MEGABYTES)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def called(name: str, among: Sequence[StoredDocument]) -> StoredDocument | None:
    """The one that a person means, who may have put its name in quotes, or left out its capitals or its ending."""
    wanted = name.strip().strip("\"'`“”").casefold()
    exact = [each for each in among if each.name == name]
    whole = [each for each in among if each.name.casefold() == wanted]
    fitting = exact or whole or [each for each in among if each.name.casefold().rpartition(".")[0] == wanted != ""]
    return fitting[0] if len({each.name for each in fitting}) == 1 else None


def described(document: StoredDocument, embedder: str, language: Language) -> str:
    """Its name, and in brackets what there is to know of it."""
    scanning = document.scans > 0 and can_read_scans()
    remarks = [
        PAGES(language, pages=document.pages) if (document.pages or 0) > 1 else "",
        SCANNING(language, done=document.scans_read, count=document.scans) if scanning else "",
        SCANS(language, pages=ranges(document.unread)) if document.unread and not scanning else "",
        GAPS(language, names=some_of(document.gaps)) if document.gaps and not scanning else "",
        OUTDATED(language) if _lacks_original(document) else "",
        INDEXING(language, progress=document.progress) if embedder not in ("", document.embedder) else "",
    ]
    return f"{document.name} ({'; '.join(filter(None, remarks))})" if any(remarks) else document.name
