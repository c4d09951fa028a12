"""A folder, a zip or several attachments: the files that a dataset lies among."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Protocol

from agent.errors import DatasetError
from agent.evals.datasets.limits import check_size
from agent.materials.files import id_of
from agent.types import Attachment

MOST_FILES = 50_000
DEEPEST = 3  # folders


class FileSet(Protocol):
    @property
    def names(self) -> Sequence[str]:
        """Relative paths, with forward slashes."""
        ...

    def read(self, name: str) -> bytes: ...


class Directory:
    """A folder's own files. A link that leads out of it is not one of them."""

    def __init__(self, root: Path) -> None:
        self._root = root.resolve()

    @cached_property
    def names(self) -> list[str]:
        inside = (path for path in islice(self._walk(), MOST_FILES) if self._holds(path))
        return sorted(path.relative_to(self._root).as_posix() for path in inside)

    def read(self, name: str) -> bytes:
        return read_path(self._root / name)

    def _walk(self) -> Iterator[Path]:
        for folder, folders, files in os.walk(self._root):
            deeper = len(Path(folder).parts) - len(self._root.parts) < DEEPEST
            folders[:] = sorted(name for name in folders if deeper and not is_hidden(name))
            yield from (Path(folder, name) for name in files)

    def _holds(self, path: Path) -> bool:
        return path.is_file() and (not path.is_symlink() or path.resolve().is_relative_to(self._root))


class CompanionFiles:
    """Finds the files that a dataset's rows name, and remembers which were taken."""

    def __init__(self, files: FileSet | None = None) -> None:
        self._files = files
        self.taken: dict[str, Attachment] = {}  # by path
        self.unstored: dict[str, Callable[[], bytes]] = {}  # by id

    def find(self, wanted: str) -> Attachment | None:
        """The one file whose path ends so, with or without its suffix; the shallowest, if there are several."""
        ending = PurePosixPath(wanted.removeprefix("file://").replace("\\", "/"))
        paths = self._by_name.get(ending.name, [])
        paths = [path for path in paths if f"/{path}".endswith(f"/{ending}")] or paths
        if not (self._files and paths):
            return None
        path, *others = sorted(paths, key=lambda path: path.count("/"))
        if others and others[0].count("/") == path.count("/"):
            raise DatasetError(f"{wanted!r} could be {path!r} or {others[0]!r}. Write its path in the dataset.")
        if path not in self.taken:
            self.taken[path] = Attachment(PurePosixPath(path).name, id=id_of(self._files.read(path)))
            self.unstored[self.taken[path].id] = partial(self._files.read, path)
        return self.taken[path]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in visible(self._files) if self._files else ():
            for name in {PurePosixPath(path).name, PurePosixPath(path).stem}:
                paths[name].append(path)
        return paths


def visible(files: FileSet) -> list[str]:
    return sorted(name for name in files.names if not name.endswith("/") and not any(map(is_hidden, name.split("/"))))


def is_hidden(name: str) -> bool:
    """Also macOS's twin of each zipped file, and the lock that Excel leaves beside an open workbook."""
    return name.startswith((".", "__MACOSX", "~$"))


def read_path(path: Path) -> bytes:
    try:
        check_size(size=path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise DatasetError(f"{path.name} cannot be opened: {error.strerror}.") from error
