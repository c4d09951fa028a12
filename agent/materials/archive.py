"""Packed files, which Office files are too, opened without letting them unpack past a limit."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from agent.materials.unreadable import Unreadable, decode
from agent.text.language import Phrase

MAX_BYTES = 100_000_000

BROKEN = Phrase(
    "it is damaged, locked with a password or not what its suffix says. Save it again.",
    "文件已损坏、设有密码，或与扩展名不符，请重新保存。",
)
UNPACKS_TOO_FAR = Phrase(
    "it is over the limit of {megabytes} MB once unpacked. Send a part of it.",
    "文件解压后超过 {megabytes} MB，请只发送其中一部分。",
)
UNUSUAL_METHOD = Phrase(
    "it is packed by an unusual method. Unpack it, and send what is inside.", "文件的压缩方式不常见，请解压后发送。"
)


class Archive:
    def __init__(self, content: bytes, limit: int = MAX_BYTES) -> None:
        with _readable():
            self._zip = zipfile.ZipFile(io.BytesIO(content))
        check_unpacked(sum(member.file_size for member in self._zip.infolist()), limit)
        self.names = self._zip.namelist()

    def shown(self, name: str) -> str:
        """Windows writes names in the encoding of its language, and does not say which."""
        return name if self._zip.getinfo(name).flag_bits & 0x800 else decode(name.encode("cp437", "replace"))

    def read(self, name: str) -> bytes:
        member = self._zip.getinfo(name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without bound
            raise Unreadable(UNUSUAL_METHOD)
        with _readable(), self._zip.open(member) as file:
            return file.read(member.file_size + 1)  # the stated size may be a lie


def gunzip(content: bytes) -> bytes:
    with _readable(), gzip.open(io.BytesIO(content)) as file:
        unpacked = file.read(MAX_BYTES + 1)
    check_unpacked(len(unpacked))
    return unpacked


def check_unpacked(size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise Unreadable(UNPACKS_TOO_FAR, megabytes=limit // 1_000_000)


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise Unreadable(BROKEN) from error
