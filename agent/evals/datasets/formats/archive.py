"""Zip files, which workbooks are too, opened without letting them unpack past the limit."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from agent.errors import DatasetError
from agent.evals.datasets.limits import check_size

UNREADABLE = "The file is damaged, locked with a password or not what its suffix says. Save it again."


class Archive:
    def __init__(self, content: bytes) -> None:
        with _readable():
            self._zip = zipfile.ZipFile(io.BytesIO(content))
        check_size(size=sum(member.file_size for member in self._zip.infolist()))
        self.names = self._zip.namelist()

    def read(self, name: str) -> bytes:
        member = self._zip.getinfo(name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # others unpack without bound
            raise DatasetError("The file is packed by an unusual method. Unpack it, and pass what is inside.")
        with _readable(), self._zip.open(member) as file:
            return file.read(member.file_size + 1)  # the stated size may be a lie


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise DatasetError(UNREADABLE) from error
