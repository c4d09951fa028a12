"""From a link to an attachment, as if the page or file behind it had been sent."""

import asyncio
import mimetypes
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from agent.materials.bounded import bounded
from agent.materials.documents import MARKUP
from agent.materials.files import Files
from agent.materials.kinds import suffix_of
from agent.materials.links.fetching import Download, Fetcher
from agent.materials.links.finding import shown, without_login
from agent.materials.names import free_name
from agent.materials.reading import ReadFiles, Recipient, read_file
from agent.materials.unreadable import Unreadable
from agent.text.language import Phrase

MOST_LINKS = 5

NOT_OPENED = Phrase("🔗 {link} was not read: {reason}", "🔗 未读取 {link}：{reason}")
TOO_MANY = Phrase(
    f"🔗 I open the first {MOST_LINKS} links of a message, and left the rest.",
    f"🔗 每条消息我只打开前 {MOST_LINKS} 个链接。",
)
NO_WORDS = Phrase(
    "the page has no text until a browser runs its scripts. Paste the text.",
    "该页面需要浏览器运行脚本才有内容，请粘贴文字。",
)

_PAGES = ("text/html", "application/xhtml+xml")
_TOLD_BY_NAME = ("text/csv", "text/tab-separated-values", "text/markdown", "application/json")


async def read_links(
    links: Sequence[str], fetcher: Fetcher, files: Files, recipient: Recipient, taken: Collection[str] = ()
) -> ReadFiles:
    """With a note for each that could not be read."""

    async def download(link: str) -> Download | Unreadable:
        try:
            return await fetcher.fetch(link)
        except Unreadable as refusal:
            return refusal

    read = ReadFiles(notes=(TOO_MANY(recipient.language),) if len(links) > MOST_LINKS else ())
    downloads = await asyncio.gather(*map(download, links[:MOST_LINKS]))
    for place, (link, found) in enumerate(zip(links, downloads, strict=False)):
        share = recipient.share(len(downloads) - place, read.tokens)
        try:
            if isinstance(found, Unreadable):
                raise found
            read += await read_download(link, found, files, share, [*taken, *read.names])
        except Unreadable as refusal:
            reason = refusal.reason(recipient.language)
            read += ReadFiles(notes=(NOT_OPENED(recipient.language, link=shown(link), reason=reason),))
    return read


async def read_download(
    link: str, found: Download, files: Files, recipient: Recipient, taken: Collection[str]
) -> ReadFiles:
    """Raises Unreadable."""
    if found.media_type in _PAGES and not found.content.startswith((b"%PDF-", b"PK\x03\x04")):
        title, text = await bounded(_title_and_text, found.content, found.charset, bounds=MARKUP)
        if not text:
            raise Unreadable(NO_WORDS)
        name, content = f"{title.strip()[:80] or found.url.host}.md", text.encode(errors="replace")
    else:
        name, content = _name_of(found), _as_utf8(found)
    read = await read_file(free_name(name, taken), content, files, recipient, taken)
    return replace(read, attachments=tuple(replace(each, url=without_login(link)) for each in read.attachments))


def _title_and_text(html: bytes, charset: str | None) -> tuple[str, str]:
    from agent.materials.links.page import title_and_text

    return title_and_text(html, charset)


def _name_of(found: Download) -> str:
    name = found.file_name or PurePosixPath(found.url.path).name or found.url.host
    ending = mimetypes.guess_extension(found.media_type) if found.media_type in _TOLD_BY_NAME else None
    return name + ending if ending and not suffix_of(name).startswith(ending) else name


def _as_utf8(found: Download) -> bytes:
    if found.charset and found.media_type.startswith("text/"):
        with suppress(LookupError, UnicodeError):
            return found.content.decode(found.charset).encode()
    return found.content
