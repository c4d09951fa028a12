"""Where a dataset comes from: a name, a file or an attachment."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PureWindowsPath

from agent.errors import DatasetError
from agent.evals import builtin
from agent.evals.datasets import hub
from agent.evals.datasets.columns import Columns
from agent.evals.datasets.file_sets import CompanionFiles, Directory, is_hidden, read_path
from agent.evals.datasets.formats.by_suffix import is_dataset, read_tables, suffix_of
from agent.evals.datasets.limits import check_size
from agent.evals.datasets.merging import read_file_set
from agent.evals.datasets.rows.items import dataset_of
from agent.evals.datasets.sampling import sample
from agent.evals.datasets.table import DatasetTable, key_of, quoted, quoted_list
from agent.evals.types import Dataset
from agent.materials.archive import Archive
from agent.materials.unreadable import Unreadable
from agent.text.language import Phrase

KNOWN = {
    "builtin": Phrase("generated puzzles, in English and Chinese", "自动生成的中英文推理题"),
    **{name: dataset.about for name, dataset in hub.DATASETS.items()},
}
BUILTIN_COUNT = 24  # each category at each difficulty
NO_FLAGS = Columns()


def load(
    source: str,
    *,
    seed: int = 0,
    limit: int | None = None,
    columns: Columns = NO_FLAGS,
    folder: Path | None = None,
    anywhere: bool = False,
) -> Dataset:
    """A known name, or a file or folder in `folder`. Only with `anywhere` may it be any path."""
    name = next((name for name in KNOWN if key_of(name) == key_of(source) and "/" not in source), None)
    if name == "builtin":
        return Dataset(name, tuple(builtin.generate(limit or BUILTIN_COUNT, seed)))
    if name:
        return sample(_from_hub(name, columns), limit, seed)
    path = _locate(source, folder, anywhere)
    with _blaming(path.resolve().name if path.is_dir() else path.name):
        return sample(_from_path(path, None if anywhere else folder, columns), limit, seed)


def read_uploads(uploads: Mapping[str, bytes], columns: Columns = NO_FLAGS) -> Dataset:
    """Several are read as a folder is."""
    contents = {PureWindowsPath(name).name: content for name, content in uploads.items()}  # split at either slash
    name = next((name for name in contents if is_dataset(name)), next(iter(contents)))
    with _blaming(name):
        check_size(size=sum(map(len, contents.values())))
        if len(contents) == 1 and suffix_of(name) == ".zip":
            return read_file_set(name, Archive(contents[name]), columns)
        return read_file_set(name, _Uploads(contents), columns, only=[name] if len(contents) == 1 else [])


@dataclass(frozen=True)
class _Uploads:
    contents: Mapping[str, bytes]

    @property
    def names(self) -> list[str]:
        return list(self.contents)

    def read(self, name: str) -> bytes:
        return self.contents[name]


def _from_path(path: Path, fence: Path | None, columns: Columns) -> Dataset:
    """A file's rows may name files in its folder, or around it if that is called `data`, but none beyond the fence."""
    if path.is_dir():
        return read_file_set(path.resolve().name, Directory(path), columns)
    if suffix_of(path.name) == ".zip":
        return read_file_set(path.name, Archive(read_path(path)), columns)
    folder = path.parent.resolve()
    root = folder.parent if folder.name == "data" and not (fence and folder == fence.resolve()) else folder
    companions = (folder / path.name.replace("questions", word) for word in ("labels", "answers"))
    files = dict.fromkeys(
        [folder / path.name, *(file for file in companions if file.is_file() and not file.is_symlink())]
    )
    return read_file_set(path.name, Directory(root), columns, [file.relative_to(root).as_posix() for file in files])


def _from_hub(name: str, columns: Columns) -> Dataset:
    with _blaming(name):
        tables = chain.from_iterable(read_tables(file.name, read_path(file), columns) for file in hub.fetch(name))
        records = (fields for table in tables for _, fields in table.records())
        return dataset_of(name, DatasetTable.of_records(enumerate(records, 1)), columns, CompanionFiles())


def _locate(source: str, folder: Path | None, anywhere: bool) -> Path:
    with suppress(OSError, ValueError, RuntimeError):  # not every text can be a path
        if anywhere and source and _is_readable(path := Path(source).expanduser()):
            return path
        if folder and is_inside(folder, source):
            return folder / source
    choices = [f"one of {', '.join(KNOWN)}"]
    if folder and (files := files_in(folder)):
        choices.append(f"a file in the dataset folder ({quoted_list(files)})")
    choices.append("the path of a file or folder" if anywhere else "a file attached to /eval")
    raise DatasetError(f"There is no dataset {quoted(source)}. Give {', or '.join(choices)}.")


def is_inside(folder: Path, name: str) -> bool:
    if Path(name).is_absolute() or ".." in Path(name).parts:
        return False
    path = folder / name
    return _is_readable(path) and folder.resolve() in path.resolve().parents


def _is_readable(path: Path) -> bool:
    return path.is_file() or path.is_dir()


def files_in(folder: Path) -> list[str]:
    paths = (path for path in folder.glob("*") if not is_hidden(path.name) and is_inside(folder, path.name))
    return sorted(path.name for path in paths if path.is_dir() or is_dataset(path.name))


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except DatasetError as error:
        raise DatasetError(f"Cannot read {quoted(name)}. {error}") from error
    except Unreadable as error:
        raise DatasetError(f"Cannot read {quoted(name)}: {error}") from error
