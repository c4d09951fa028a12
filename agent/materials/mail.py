"""Email, as `.eml` or as Outlook's `.msg`: its text, and the files that came with it."""

import email
import email.policy
import mimetypes
import re
from collections.abc import Iterator
from dataclasses import dataclass
from email.message import EmailMessage
from pathlib import Path

from agent.materials.documents.html import markdown_of
from agent.materials.kinds import OLD_OFFICE
from agent.materials.unreadable import decode

HEADERS = ("From", "To", "Cc", "Date", "Subject")
LOGO_BYTES = 20_000  # a smaller picture within the text is part of a signature

# Spaces that a relay may add to a line, where they would keep Python from decoding a part.
_PADDED = re.compile(rb"(=|^content-transfer-encoding: *[\w-]+)[ \t]+(?=\r?$)", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Mail:
    headers: dict[str, object]
    body: str
    files: list[tuple[str, bytes | None]]  # None for one that the message only refers to

    @property
    def text(self) -> str:
        shown = {**self.headers, "Attached": ", ".join(name for name, _ in self.files)}
        head = "\n".join(f"{name}: {value}" for name, value in shown.items() if value)
        return f"{head}\n\n{self.body}".replace("\r\n", "\n").replace("\0", "").strip()


def read_mail(path: Path) -> Mail:
    if (content := path.read_bytes()).startswith(OLD_OFFICE):
        return _outlook(content)
    message = parsed(content)
    return Mail({name: message[name] for name in HEADERS}, body_of(message), list(_files(message)))


def parsed(content: bytes) -> EmailMessage:
    content = content if b"\n" in content else content.replace(b"\r", b"\n")
    return email.message_from_bytes(
        _PADDED.sub(rb"\1", content.removeprefix(b"\xef\xbb\xbf")), policy=email.policy.default
    )


def body_of(part: EmailMessage) -> str:
    """Of two versions the richer, which has the tables and what is struck out."""
    if part.get_content_type() == "multipart/alternative":
        texts = [each for each in part.iter_parts() if each.get_content_type() != "text/calendar"]
        return next(filter(None, map(body_of, reversed(texts))), "")
    if part.get_content_maintype() == "multipart":
        return "\n\n".join(filter(None, map(body_of, part.iter_parts())))  # type: ignore[arg-type]
    if not _is_body(part):
        return ""
    content, charset = _content(part), part.get_content_charset() or ""
    try:
        text = content.decode("gb18030" if charset in ("gb2312", "gbk") else charset)  # as mail programs mean it
    except (LookupError, UnicodeError):
        text = decode(content)
    return markdown_of(text) if part.get_content_subtype() == "html" else text.strip()


def _is_body(part: EmailMessage) -> bool:
    return part.get_content_type() in ("text/plain", "text/html") and not (part.is_attachment() or part.get_filename())


def _content(part: EmailMessage) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b"".join(map(bytes, part.get_payload()))  # type: ignore[arg-type]


def _files(part: EmailMessage) -> Iterator[tuple[str, bytes]]:
    if part.get_content_maintype() == "multipart":
        yield from (file for each in part.iter_parts() for file in _files(each))  # type: ignore[arg-type]
    elif not _is_body(part) and not part.get_content_subtype().endswith("-signature"):
        content = _content(part)
        if not _is_logo(part.get_content_type(), part["Content-ID"] and not part.is_attachment(), content):
            yield part.get_filename() or f"attached{mimetypes.guess_extension(part.get_content_type()) or ''}", content


def _is_logo(content_type: str, inline: object, content: bytes) -> bool:
    return content_type.startswith("image/") and bool(inline) and len(content) < LOGO_BYTES


def _outlook(content: bytes) -> Mail:
    from oxmsg import Message

    message = Message.load(content)
    to = ", ".join(f"{each.name} <{each.email_address}>" for each in message.recipients)
    headers = {"From": message.sender, "To": to, "Date": message.sent_date, "Subject": message.subject}
    files = [
        (each.file_name or "attached message", each.file_bytes)
        for each in message.attachments
        if not _is_logo(each.mime_type or "", each.properties.str_prop_value(0x3712), each.file_bytes or b"")  # its id
    ]
    body = markdown_of(message.html_body) if message.html_body else message.body
    return Mail(dict(headers), "[not read: the message's text]" if body is None else body, files)
