"""Where the bytes behind an attachment's id are kept."""

import asyncio
import errno
import hashlib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from agent.materials.unreadable import DISK_FULL, Unreadable


class Files(Protocol):
    async def keep(self, content: bytes) -> str:
        """Store this once, and return its id."""
        ...

    async def path(self, file_id: str) -> Path:
        """A local copy, for reading only. Raises FileNotFoundError if it has been erased."""
        ...


def id_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Folder:
    """Files that need not outlast the process: by default in a temporary folder, made when it is first needed."""

    def __init__(self, root: Path | None = None) -> None:
        self._root = root
        self._temporary: TemporaryDirectory[str] | None = None
        self._writing = asyncio.Lock()

    @property
    def root(self) -> Path:
        if self._root is None:
            self._temporary = TemporaryDirectory(prefix="mullover-files-")
            self._root = Path(self._temporary.name)
        return self._root

    async def keep(self, content: bytes) -> str:
        file_id = await asyncio.to_thread(id_of, content)
        async with self._writing:  # or a second keeper would return while the file is half written
            if not (self.root / file_id).exists():
                await asyncio.to_thread(write_whole, self.root / file_id, content)
        return file_id

    async def path(self, file_id: str) -> Path:
        return (self.root / file_id).resolve(strict=True)

    async def aclose(self) -> None:
        if self._temporary:
            self._temporary.cleanup()


def write_whole(path: Path, content: bytes) -> None:
    """On a full disk it leaves nothing, and raises Unreadable."""
    try:
        path.write_bytes(content)
    except OSError as error:
        path.unlink(missing_ok=True)
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise Unreadable(DISK_FULL) from error
        raise
