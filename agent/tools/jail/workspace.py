"""The folder of one program: what goes in, and what may come out."""

import fcntl
import json
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path
from typing import Any

from agent.materials.names import free_name
from agent.tools.execution import MAX_OUTPUT, Execution
from agent.tools.jail.limits import Limits

MAX_FILES = 10
MAX_FILE_BYTES = 45 << 20  # all together; Telegram takes 50 MB
MAX_ERROR = 1000
BUNDLE = ".tables-{}.bundle"  # among its files, by number


@dataclass(frozen=True, slots=True)
class RunRequest:
    code: str
    limits: Limits
    now: str | None  # ISO 8601
    zone: str | None  # its IANA name, if it has one
    given: dict[str, Any]  # names that it starts with


class Workspace:
    """A program can reach only `work` and `scratch`. It holds `output` and `error` open, but cannot open them."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.work, self.scratch = root / "work", root / "scratch"
        self.output, self.error = root / "output", root / "error"

    @classmethod
    def new(cls) -> "Workspace":
        return cls(Path(tempfile.mkdtemp(prefix="mullover-jail-")).resolve())

    def prepare(self, request: RunRequest, files: Mapping[str, Path]) -> None:
        self.work.mkdir()
        self.scratch.mkdir()
        self.output.touch()
        self.error.touch()
        (self.root / "request").write_text(json.dumps(asdict(request)))
        for name, path in files.items():
            copy = shutil.copyfile(path, self.work / free_name(name, ()))
            os.utime(copy, (0, 0))  # which is how `made` knows it

    def request(self) -> RunRequest:
        fields = json.loads((self.root / "request").read_text())
        return RunRequest(**fields | {"limits": Limits(**fields["limits"])})

    def entries(self) -> Iterator[Path]:
        """Whatever the program has made so far. Raises OSError at a folder that cannot be seen into."""
        folders = [self.work, self.scratch]
        while folders:
            with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folders.pop()) as listing:
                for entry in listing:
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(Path(entry.path))
                    with suppress(FileNotFoundError):
                        if entry.stat(follow_symlinks=False).st_mtime:
                            yield Path(entry.path)

    def made(self) -> list[Path]:
        """The plain files that it left for the asker."""
        return sorted(path for path in self.entries() if self._is_for_asker(path))

    def execution(self, breach: str) -> Execution:
        """Once the program has ended. One that failed hands nothing over, since its files may be half written."""
        output = _text(self.output, MAX_OUTPUT)
        if error := breach or _text(self.error, 4 * MAX_ERROR):
            return Execution(output, error)
        made = self.made()
        if len(made) > MAX_FILES or sum(path.stat().st_size for path in made) > MAX_FILE_BYTES:
            most = f"{MAX_FILES} files and {MAX_FILE_BYTES >> 20} MB"
            return Execution(output, f"OSError: the program left more than can be sent, which is {most}")
        files: dict[str, bytes] = {}
        for path in made:
            files[free_name(path.name, files)] = path.read_bytes()
        return Execution(output, files=files)

    def remove(self) -> None:
        """Unlike `rmtree`, this copes with folders of any depth and any mode, by lifting each to the top."""
        with suppress(OSError):
            lock = os.open(self.root, os.O_RDONLY)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX)  # the client and the supervisor may both be at it
                folders, numbers = [self.root], count()
                for folder in folders:
                    for path in list(folder.iterdir()):
                        if stat.S_ISDIR(path.lstat().st_mode):
                            path.chmod(0o700)
                            folders.append(path.rename(self.root / str(next(numbers))))
                        else:
                            path.unlink()
                for folder in reversed(folders):
                    folder.rmdir()
            finally:
                os.close(lock)

    def _is_for_asker(self, path: Path) -> bool:
        if not path.is_relative_to(self.work) or any(part[0] == "." for part in path.relative_to(self.work).parts):
            return False
        status = path.lstat()
        return stat.S_ISREG(status.st_mode) and status.st_size > 0


def _text(path: Path, size: int) -> str:
    with path.open("rb") as file:
        return file.read(size).decode(errors="replace").replace("\0", "")
