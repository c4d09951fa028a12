"""How tables are kept for programs: in a zip, each as Parquet or as JSON rows. The jail imports this too."""

import io
import json
import re
import zipfile
from collections import UserDict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MOST_PLAIN_CELLS = 500_000
MOST_UNCOMPRESSED = 50_000_000  # bytes

_LOOK_UP = re.compile(r"""\btables\[(["'])(.*?)\1\]""")

Rows = Sequence[Mapping[str, object]]


def look_ups(code: str) -> tuple[set[str], str]:
    """The tables that a program asks for by name, and the rest of its text."""
    return {name for _, name in _LOOK_UP.findall(code)}, _LOOK_UP.sub("", code)


def bundle_of_frames(frames: Mapping[str, Any]) -> bytes:
    return _bundle({name: _packed(frame) for name, frame in frames.items()})


def bundle_of_rows(tables: Mapping[str, Rows]) -> bytes:
    """This needs no pandas, so any process may call it."""
    return _bundle({name: json.dumps(list(rows), default=str).encode() for name, rows in tables.items()})


def _bundle(members: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(bundle := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)  # without a date, so the same tables are kept once
    return bundle.getvalue()


def _packed(frame: Any) -> bytes:
    """Parquet is quick to read, but JSON's cells can be lists, or of several types in one column."""
    frame = frame.rename(columns=str)
    if any(
        cells.dtype == object and cells.map(type).isin((list, dict, int, float)).any() for _, cells in frame.items()
    ):
        return json.dumps(frame.to_dict("records"), default=str).encode()
    is_large = frame.memory_usage().sum() > MOST_UNCOMPRESSED  # unpacking would double the time of every reading
    return bytes(frame.to_parquet(index=False, compression="snappy" if is_large else None))


@dataclass(frozen=True, slots=True)
class _Unread:
    bundle: Path


class Tables(UserDict[str, Any]):
    """The `tables` of a program. Each is read when it is first wanted."""

    @classmethod
    def among(cls, bundles: Iterable[Path]) -> "Tables":
        tables = cls()
        for bundle in bundles:
            with zipfile.ZipFile(bundle) as archive:
                tables.data |= dict.fromkeys(archive.namelist(), _Unread(bundle))
        return tables

    def __getitem__(self, name: str) -> Any:
        if name not in self.data:
            raise KeyError(f"{name}. The tables are {list(self)}")
        if isinstance(unread := self.data[name], _Unread):
            self.data[name] = _frame(unread.bundle, name)
        return self.data[name]

    def __repr__(self) -> str:
        return repr(dict(self))


def _frame(bundle: Path, name: str) -> Any:
    import pandas as pd
    import pyarrow.parquet

    with zipfile.ZipFile(bundle) as archive:
        content = archive.read(name)
    if not content.startswith(b"PAR1"):
        return pd.DataFrame(json.loads(content))
    table = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content)).read(use_threads=False)
    return table.to_pandas(use_threads=False)


def as_json(bundles: Sequence[Path]) -> bytes:
    """Each table as a list of dicts, for a program that has no pandas. This belongs in a bounded process."""
    tables = Tables.among(bundles)
    if sum(frame.size for frame in tables.values()) > MOST_PLAIN_CELLS:
        raise MemoryError
    rows = {name: frame.astype(object).where(frame.notna(), None).to_dict("records") for name, frame in tables.items()}
    return json.dumps(rows, default=lambda value: str(value).removesuffix(" 00:00:00")).encode()
