"""The files inside a zip, a gzip or an email, and inside those in turn, within one limit for them all."""

import io
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from agent.materials.archive import Archive, check_unpacked, gunzip
from agent.materials.bounded import Bounds, bounded
from agent.materials.kinds import PACKED, Kind, kind_of
from agent.materials.unreadable import Unreadable
from agent.text.language import Phrase

MOST_FILES = 30
DEEPEST = 3  # as a zip in an email that was forwarded in another

TOO_MANY = Phrase(
    f"it holds over {MOST_FILES} files. Send those that matter.",
    f"其中的文件超过 {MOST_FILES} 个，请只发送相关的文件。",
)
TOO_DEEP = Phrase("it is packed inside too many others. Send it by itself.", "它的嵌套层数太多，请单独发送。")
NOT_INSIDE = Phrase("the email does not hold it as a file. Send it by itself.", "邮件中没有这个文件本身，请单独发送。")

_LITTER = ("__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", "._", "~$")


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    content: bytes | Unreadable


async def members_of(name: str, kind: Kind, path: Path) -> list[Member]:
    """An email among them is followed by its own files. Raises Unreadable."""
    return await bounded(_all_members, name, kind, path, bounds=Bounds(megabytes=1000))


def _all_members(name: str, kind: Kind, path: Path) -> list[Member]:
    found: list[Member] = []
    unpacked = 0
    for member, is_wanted in _walk(name, kind, path, 1):
        check_unpacked(unpacked := unpacked + (len(member.content) if isinstance(member.content, bytes) else 0))
        found += [member] * is_wanted
        if len(found) > MOST_FILES:
            raise Unreadable(TOO_MANY)
    return found


def _walk(name: str, kind: Kind, path: Path, depth: int) -> Iterator[tuple[Member, bool]]:
    """Each member, and whether it is more than a wrapping."""
    with TemporaryDirectory(prefix="mullover-") as folder:
        for member in _inside(name, kind, path):
            if any(part.startswith(_LITTER) for part in PurePosixPath(member.name).parts):
                continue
            try:
                if isinstance(member.content, Unreadable):
                    raise member.content
                (copy := Path(folder, "member")).write_bytes(member.content)
                if (inner := kind_of(member.name, copy)) in PACKED and depth == DEEPEST:
                    raise Unreadable(TOO_DEEP)
                yield member, inner not in (Kind.ZIP, Kind.GZIP)
                yield from _walk(member.name, inner, copy, depth + 1) if inner in PACKED else ()
            except Unreadable as refusal:
                yield Member(member.name, refusal), True


def _inside(name: str, kind: Kind, path: Path) -> Iterator[Member]:
    if kind is Kind.MAIL:
        from agent.materials.mail import read_mail

        for attached, content in read_mail(path).files:
            yield Member(attached, Unreadable(NOT_INSIDE) if content is None else content)
    elif kind is Kind.ZIP:
        archive = Archive(path.read_bytes())
        yield from (Member(archive.shown(each), archive.read(each)) for each in archive.names if each[-1:] != "/")
    elif (content := gunzip(path.read_bytes()))[257:262] == b"ustar":
        with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as tar:
            for entry in tar:
                if entry.isfile() and not entry.issparse() and (file := tar.extractfile(entry)):
                    yield Member(entry.name.removeprefix("./"), file.read())
    else:
        yield Member(PurePosixPath(name).stem if name.lower().endswith(".gz") else name, content)
