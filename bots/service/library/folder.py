"""Keeping the library that everyone sees in step with a folder."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path

from agent.errors import MulloverError
from agent.materials.names import free_name
from agent.materials.unreadable import Unreadable
from bots.service.library.adding import add
from storage.documents import EVERYONE, Documents

_HIDDEN = (".", "~$")  # the second is Office's mark on a file that is open


def files_under(root: Path) -> dict[str, Path]:
    """By their names in the library, such as `hr/leave.pdf`. Raises OSError rather than leave a folder out."""

    def fail(error: OSError) -> None:
        raise error

    found = {}
    for folder, folders, names in os.walk(root, onerror=fail):
        folders[:] = sorted(name for name in folders if not name.startswith(_HIDDEN))
        for path in (Path(folder, name) for name in sorted(names) if not name.startswith(_HIDDEN)):
            if path.is_file():
                found["/".join(free_name(part, ()) for part in path.relative_to(root).parts)] = path
    return found


class Mirror:
    def __init__(self, root: Path, documents: Documents, announce: Callable[[str], None]) -> None:
        self._root = root.expanduser()
        self._documents = documents
        self._announce = announce
        self._seen: dict[str, tuple[int, int]] = {}  # each file's size and time when it was last read

    async def catch_up(self) -> None:
        """Raises MulloverError if the folder is not there, as when it is not mounted, and then removes nothing."""
        try:
            found = await asyncio.to_thread(self._look)
        except OSError as error:
            raise MulloverError(
                f"{error.filename} cannot be read ({error.strerror}). Check MULLOVER_LIBRARY_DIR."
            ) from None
        for document in await self._documents.in_scope(EVERYONE):
            if document.in_folder and document.name not in found:
                await self._documents.remove(document.id)
        self._seen = {name: state for name, state in self._seen.items() if name in found}
        for name, (path, state) in found.items():
            if self._seen.get(name) != state:
                await self._read(name, path)
                self._seen[name] = state

    async def path_of(self, name: str) -> Path:
        """Raises OSError."""
        if path := (await asyncio.to_thread(files_under, self._root)).get(name):
            return path
        raise FileNotFoundError(name)

    def _look(self) -> dict[str, tuple[Path, tuple[int, int]]]:
        states = ((name, path, path.stat()) for name, path in files_under(self._root).items())
        return {name: (path, (state.st_size, state.st_ctime_ns)) for name, path, state in states}

    async def _read(self, name: str, path: Path) -> None:
        try:
            await add(self._documents, EVERYONE, name, path, in_folder=True)
        except (Unreadable, OSError) as error:
            self._announce(f"{name} is left out of the library: {getattr(error, 'strerror', error)}")
            if (outdated := await self._documents.named(EVERYONE, name)) and outdated.in_folder:
                await self._documents.remove(outdated.id)
