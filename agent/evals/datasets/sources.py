"""Where a dataset comes from: a name, a file or an attachment."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PureWindowsPath

from agent.errors import DatasetError
from agent.evals import builtin
from agent.evals.datasets import hub
from agent.evals.datasets.columns import Columns
from agent.evals.datasets.formats import SUFFIXES, read_table, suffix_of
from agent.evals.datasets.items import dataset_of
from agent.evals.datasets.limits import check_size
from agent.evals.datasets.sampling import check_limit, sample
from agent.evals.datasets.table import Table, key_of, quoted, quoted_list
from agent.evals.types import Dataset

KNOWN = ("builtin", *hub.REPOSITORIES)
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
    """A known name, or a file in `folder`. Only with `anywhere` may it be any path."""
    check_limit(limit)
    name = next((name for name in KNOWN if key_of(name) == key_of(source) and "/" not in source), None)
    if name == "builtin":
        return Dataset(name, tuple(builtin.generate(limit or BUILTIN_COUNT, seed)))
    if name:
        return sample(_from_hub(name, columns), limit, seed)
    path = _locate(source, folder, anywhere)
    with _blaming(path.name):
        content = _read(path)
    return sample(read_bytes(path.name, content, columns), limit, seed)


def read_bytes(name: str, content: bytes, columns: Columns = NO_FLAGS) -> Dataset:
    name = PureWindowsPath(name).name  # which splits at either slash
    with _blaming(name):
        return dataset_of(name, read_table(name, content, columns), columns)


def _from_hub(name: str, columns: Columns) -> Dataset:
    with _blaming(name):
        tables = [read_table(file.name, _read(file), columns) for file in hub.fetch(name)]
        records = (
            {table.names[column]: value for column, value in row.cells.items()}
            for table in tables
            for row in table.rows
        )
        return dataset_of(name, Table.of_records(enumerate(records, 1)), columns)


def _locate(source: str, folder: Path | None, anywhere: bool) -> Path:
    with suppress(OSError, ValueError, RuntimeError):  # not every text can be a path
        if anywhere and (path := Path(source).expanduser()).is_file():
            return path
        if folder and _is_inside(folder, source):
            return folder / source
    choices = [f"one of {', '.join(KNOWN)}"]
    if folder and (files := _files_in(folder)):
        choices.append(f"a file in the dataset folder ({quoted_list(files)})")
    choices.append("the path of a file" if anywhere else "a file attached to /eval")
    raise DatasetError(f"There is no dataset {quoted(source)}. Give {', or '.join(choices)}.")


def _is_inside(folder: Path, name: str) -> bool:
    if Path(name).is_absolute() or ".." in Path(name).parts:
        return False
    path = folder / name
    return path.is_file() and path.resolve().is_relative_to(folder.resolve())


def _files_in(folder: Path) -> list[str]:
    names = (path.name for path in folder.glob("*"))
    return sorted(name for name in names if suffix_of(name) in SUFFIXES and _is_inside(folder, name))


def _read(path: Path) -> bytes:
    try:
        check_size(size=path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise DatasetError(f"The file cannot be opened: {error.strerror}.") from error


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except DatasetError as error:
        raise DatasetError(f"Cannot read {quoted(name)}. {error}") from error
