"""From a file to what a model is shown of it: all of a short one, and a profile or an outline of the rest."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from agent.errors import MulloverError
from agent.materials.bounded import Bounds, bounded
from agent.materials.documents import Document, Page, document_of, pictures_of, read_document, remember
from agent.materials.documents.overview import overview, ranges, some_of, whole_text
from agent.materials.documents.printed.scans import PROMPT_PAGES, can_read_scans
from agent.materials.files import Files, write_whole
from agent.materials.images import data_url, scaled_down
from agent.materials.kinds import PACKED, TABLES, Kind, kind_of
from agent.materials.names import free_name
from agent.materials.tables.profile import profile_of
from agent.materials.unpacking import Member, members_of
from agent.materials.unreadable import EMPTY, TOO_LARGE, Unreadable
from agent.text.language import Language, Phrase
from agent.text.tokens import tokens_in
from agent.types import Attachment, KeptTable

MAX_MEGABYTES = 50
WHOLE_TOKENS = 20_000  # every call pays for what is shown, so a model with tools looks the rest up
WHOLE_TABLE_TOKENS = 2500
SCANS_SHOWN = 10  # pages
SMALL_TABLE = 30_000  # characters. In a larger one, almost any figure stands somewhere.

NOT_READ = Phrase("📎 {name} was not read: {reason}", "📎 未读取 {name}：{reason}")
DOUBT = Phrase("📎 {name}: {doubt}", "📎 {name}：{doubt}")
PAGES_NOT_READ = Phrase(
    "📎 {name}: these pages are pictures, and were not read: {pages}.",
    "📎 {name}：以下页面是图片，未能读取：{pages}。",
)
PARTS_NOT_READ = Phrase(
    "📎 {name}: these pictures or embedded objects were not read: {parts}.",
    "📎 {name}：以下图片或嵌入对象未能读取：{parts}。",
)
SCANNED = Phrase(
    "📎 {name} was read from a scan, so a figure may be misread.", "📎 {name} 的文字是从扫描件识别的，数字可能有误。"
)
NO_VISION = Phrase("this model cannot see images.", "这个模型不能识别图片。")
ONLY_SCANS = Phrase("its pages are pictures, which this model cannot read.", "文件的页面都是图片，这个模型无法读取。")
GET_OCR = Phrase(
    " To read scans, whoever runs this can install the extra: `pip install '.[ocr]'`.",
    "如需识别扫描件，运行者可以安装扩展：`pip install '.[ocr]'`。",
)
LONG_SCAN = Phrase(
    f" I read {PROMPT_PAGES} scanned pages of an attachment, and all of them after `/library add`.",
    f"附件中的扫描页最多读取 {PROMPT_PAGES} 页；用 `/library add` 添加后会全部读取。",
)
TOO_LONG = Phrase(
    "it is too long to show this model whole. Use the verified strategy, or send only the part that matters.",
    "内容太长，无法完整提供给这个模型。请改用 verified 策略，或只发送相关部分。",
)
NO_ROOM = Phrase(
    "this model has no room left for it. Send it with a question of its own.",
    "这个模型已没有空间容纳它，请单独发送并提问。",
)


@dataclass(frozen=True, slots=True)
class Recipient:
    """The model that the files are for."""

    room: int  # tokens
    vision: bool = False
    tools: bool = True  # it can run programs on a table, and search a document
    language: Language = "en"  # of the notes

    def share(self, waiting: int, taken: int = 0) -> "Recipient":
        """What the next of several files may take, so that the last still has room for its outline."""
        room = self.room - taken
        return replace(self, room=max(room // waiting, room - 600 * (waiting - 1)))


@dataclass(frozen=True, slots=True)
class ReadFiles:
    attachments: tuple[Attachment, ...] = ()
    notes: tuple[str, ...] = ()  # on what went unread, so with any of them a question is incomplete
    doubts: tuple[str, ...] = ()  # what a file left to be guessed, such as whether 01/02 is in January

    def __add__(self, other: "ReadFiles") -> "ReadFiles":
        return ReadFiles(self.attachments + other.attachments, self.notes + other.notes, self.doubts + other.doubts)

    @property
    def tokens(self) -> int:
        return sum(tokens_in(attachment.text) for attachment in self.attachments)

    @property
    def shown(self) -> tuple[Attachment, ...]:
        """The model is told of what went unread too, lest it make up what that says."""
        told = (Attachment("what was not read", "\n".join(self.notes)),) if self.notes else ()
        return self.attachments + told

    @property
    def names(self) -> list[str]:
        return [attachment.name for attachment in self.attachments]


async def read_file(
    name: str, content: bytes, files: Files, recipient: Recipient, taken: Collection[str] = ()
) -> ReadFiles:
    """Keeps the file, unless it raises Unreadable. The name is one that `free_name` gave.

    The files inside an archive or an email are read too, under names that are not `taken`.
    """
    async with _on_disk(name, content) as (path, kind):
        if kind not in PACKED:
            return await _single(name, content, path, kind, files, recipient)
        members = await members_of(name, kind, path)
        read = ReadFiles()
        if kind is Kind.MAIL:
            read = await _document(name, content, path, kind, files, recipient.share(len(members) + 1))
    for position, member in enumerate(members):
        share = recipient.share(len(members) - position, read.tokens)
        read += await _member(member, name, [name, *taken, *read.names], files, share)
    if not read.attachments and not read.notes:
        raise Unreadable(EMPTY)
    return read


@asynccontextmanager
async def _on_disk(name: str, content: bytes) -> AsyncIterator[tuple[Path, Kind]]:
    if len(content) > MAX_MEGABYTES * 1_000_000:
        raise Unreadable(TOO_LARGE, megabytes=MAX_MEGABYTES)
    with TemporaryDirectory(prefix="mullover-") as folder:
        await asyncio.to_thread(write_whole, path := Path(folder, "copy"), content)
        yield path, await asyncio.to_thread(kind_of, name, path)


async def _member(member: Member, within: str, taken: Collection[str], files: Files, recipient: Recipient) -> ReadFiles:
    name = free_name(member.name, taken)
    try:
        if isinstance(member.content, Unreadable):
            raise member.content
        async with _on_disk(name, member.content) as (path, kind):
            return await _single(name, member.content, path, kind, files, recipient)
    except Unreadable as refusal:
        reason = refusal.reason(recipient.language)
        return ReadFiles(notes=(NOT_READ(recipient.language, name=f"{name} ({within})", reason=reason),))


async def _single(name: str, content: bytes, path: Path, kind: Kind, files: Files, recipient: Recipient) -> ReadFiles:
    if kind is Kind.IMAGE and recipient.vision:
        scaled = await bounded(scaled_down, path, bounds=Bounds(megabytes=1000))
        return ReadFiles((await _image(name, scaled, files),))
    if kind in TABLES and (read := await _table(name, content, path, kind, files, recipient)):
        return read
    return await _document(name, content, path, kind, files, recipient)


async def read_paths(paths: Sequence[Path], files: Files, recipient: Recipient) -> ReadFiles:
    """Files that someone named. One that cannot be read raises MulloverError."""
    read = ReadFiles()
    for position, path in enumerate(paths):
        share = recipient.share(len(paths) - position, read.tokens)
        try:
            content = await asyncio.to_thread(_opening, path)
            read += await read_file(free_name(path.name, read.names), content, files, share, read.names)
        except Unreadable as refusal:
            raise MulloverError(f"{path} was not read: {refusal}") from refusal
        except OSError as error:
            raise MulloverError(f"{path} cannot be read ({error.strerror}). Check the path.") from error
    return read


def unread_pages(file: Attachment, language: Language) -> tuple[str, ...]:
    if not file.unread:
        return ()
    advice = LONG_SCAN(language) if file.unread[-1] > PROMPT_PAGES else ""
    note = PAGES_NOT_READ(language, name=file.name, pages=ranges(file.unread))
    return (note + (advice if can_read_scans() else GET_OCR(language)),)


def remarks_on(name: str, document: Document, language: Language) -> tuple[str, ...]:
    """What the asker should know of how it was read. The model finds the same in the text."""
    parts = some_of([gap.label for gap in document.gaps])
    advice = GET_OCR(language) if document.waiting and not can_read_scans() else ""
    return (
        *([SCANNED(language, name=name)] if document.scanned else []),
        *([PARTS_NOT_READ(language, name=name, parts=parts) + advice] if parts else []),
    )


def refusal_of_scans(reason: Phrase) -> Unreadable:
    return Unreadable(reason if can_read_scans() else Phrase(reason.en + GET_OCR.en, reason.zh + GET_OCR.zh))


async def pages_of(attachment: Attachment, files: Files | None) -> tuple[Page, ...]:
    """The text in which a claim may be looked up: all of a document or a small table, and else what was shown."""
    if files and attachment.id and attachment.form in ("document", "table"):
        with suppress(Unreadable, FileNotFoundError):
            size = (await files.path(attachment.id)).stat().st_size
            if attachment.form == "document" or size <= SMALL_TABLE:
                document = await document_of(attachment, files)
                if attachment.form == "document" or document.characters <= SMALL_TABLE:
                    return document.pages
    return (Page(None, attachment.text),)


def _opening(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_MEGABYTES * 1_000_000 + 1)


async def _image(name: str, content: bytes, files: Files) -> Attachment:
    return Attachment(name, image=data_url(content), id=await files.keep(content), form="image")


async def _table(
    name: str, content: bytes, path: Path, kind: Kind, files: Files, recipient: Recipient
) -> ReadFiles | None:
    """None for a file that is better read as text."""
    whole_room = min(recipient.room // 8, WHOLE_TABLE_TOKENS) if recipient.tools else recipient.room
    if (not recipient.tools and kind is not Kind.PARQUET) or (kind is Kind.JSON and len(content) <= 3 * whole_room):
        return None
    if not (profile := await profile_of(name, path, kind, recipient.room, whole_room, recipient.language)):
        if kind is Kind.JSON:
            return None
        raise Unreadable(EMPTY)
    if not profile.whole and not recipient.tools:
        raise Unreadable(TOO_LONG)
    if tokens_in(profile.text) > recipient.room:
        raise Unreadable(NO_ROOM)
    file_id = await files.keep(content)
    bundle = await files.keep(profile.bundle)
    tables = tuple(KeptTable(table, bundle, faults) for table, faults in profile.faults.items())
    table = Attachment(name, profile.text, id=file_id, form="table", whole=profile.whole, tables=tables)
    return ReadFiles(
        (table,), doubts=tuple(DOUBT(recipient.language, name=name, doubt=each) for each in profile.doubts[:3])
    )


async def _document(name: str, content: bytes, path: Path, kind: Kind, files: Files, recipient: Recipient) -> ReadFiles:
    document = await read_document(name, path)
    shown = (*document.unread, *document.scanned)[:SCANS_SHOWN] if recipient.vision and kind is Kind.PDF else ()
    if not shown and document.is_blank:
        if not document.unread and not document.gaps:
            raise Unreadable(EMPTY)
        raise refusal_of_scans(NO_VISION if kind is Kind.IMAGE else ONLY_SCANS)
    text = whole_text(document)
    whole = tokens_in(text) <= (min(recipient.room, WHOLE_TOKENS) if recipient.tools else recipient.room)
    if not whole and not recipient.tools:
        raise Unreadable(TOO_LONG)
    if not whole and tokens_in(text := overview(document, recipient.room)) > recipient.room:
        raise Unreadable(NO_ROOM)
    pictures = zip(shown, await pictures_of(path, shown) if shown else (), strict=True)
    scans = [await _image(f"{name}, page {number}", picture, files) for number, picture in pictures]
    unread = document.unread[len(shown) :]
    attachment = Attachment(name, text, id=await files.keep(content), form="document", whole=whole, unread=unread)
    remember(attachment, document)
    remarks = remarks_on(name, document, recipient.language)
    return ReadFiles((attachment, *scans), unread_pages(attachment, recipient.language), remarks)
