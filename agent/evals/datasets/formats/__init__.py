"""From a file's bytes to a table, by the file's suffix."""

from pathlib import PurePath

from agent.errors import DatasetError
from agent.evals.datasets.columns import Columns
from agent.evals.datasets.formats.archive import Archive
from agent.evals.datasets.formats.delimited import read_delimited
from agent.evals.datasets.formats.json_rows import read_json
from agent.evals.datasets.formats.parquet import read_parquet
from agent.evals.datasets.formats.workbook import read_workbook
from agent.evals.datasets.limits import check_size
from agent.evals.datasets.table import Table, quoted_list

PLAIN_SUFFIXES = (".parquet", ".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx")
SUFFIXES = (*PLAIN_SUFFIXES, ".zip")


def suffix_of(name: str) -> str:
    return PurePath(name).suffix.lower()


def read_table(name: str, content: bytes, columns: Columns) -> Table:
    check_size(size=len(content))
    match suffix_of(name):
        case ".json" | ".jsonl" | ".ndjson":
            return read_json(_decode(content), columns)
        case ".csv":
            return read_delimited(_decode(content), ",", columns)
        case ".tsv":
            return read_delimited(_decode(content), "\t", columns)
        case ".xlsx":
            return read_workbook(content, columns)
        case ".parquet":
            return read_parquet(content)
        case ".zip":
            return read_table(*_only_file(Archive(content)), columns)
        case _:
            raise DatasetError(f"This kind of file cannot be read. Save it as one of {', '.join(SUFFIXES)}.")


def _decode(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise DatasetError(
            'The file is not UTF-8 text. Save it again as UTF-8 (in Excel: Save As, "CSV UTF-8") or as .xlsx.'
        ) from error


def _only_file(archive: Archive) -> tuple[str, bytes]:
    # macOS adds a hidden twin of each file.
    files = [name for name in archive.names if suffix_of(name) in PLAIN_SUFFIXES and PurePath(name).name[0] != "."]
    if len(files) != 1:
        found = quoted_list(files) or "none"
        raise DatasetError(f"A zip must hold exactly one dataset file, and this holds {found}. Pass the file itself.")
    return files[0], archive.read(files[0])
