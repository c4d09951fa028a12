"""Cells that start like a formula stay text, so that a spreadsheet runs nothing when it opens a program's CSV."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

_FORMULA = re.compile(r"\s*+(?![-+][$€£¥]?[\d.,]*+(?:[eE][-+]?\d++)?%?\s*+\Z)[-+=@]")


def among(files: Iterable[Path]) -> list[Path]:
    return [path for path in files if path.suffix.lower() in (".csv", ".tsv")]


def defuse(tables: Iterable[Path]) -> str | None:
    """Why that could not be done, if it could not."""
    for path in tables:
        try:
            _defuse_text(path)
        except Exception as error:
            return f"ValueError: {path.name} cannot be sent, since it does not read as a table ({type(error).__name__})"
    return None


def _defuse_text(path: Path) -> None:
    csv.field_size_limit(path.stat().st_size + 1)
    with path.open("rb") as raw:
        start = raw.readline(1 << 16)
    # Any other encoding keeps its bytes, by way of the surrogates.
    encoding = {b"\xef\xbb": "utf-8-sig", b"\xff\xfe": "utf-16"}.get(start[:2], "utf-8")
    delimiter = "\t" if path.suffix.lower() == ".tsv" else chr(max(b",;\t", key=start.count))

    def rows() -> Iterable[list[str]]:
        with path.open(encoding=encoding, errors="surrogateescape", newline="") as file:
            yield from csv.reader(file, delimiter=delimiter)

    if not any(any(map(_FORMULA.match, row)) for row in rows()):
        return
    safe = path.with_name(".defused")
    with safe.open("w", encoding=encoding, errors="surrogateescape", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter)
        writer.writerows([f"'{cell}" if _FORMULA.match(cell) else cell for cell in row] for row in rows())
    safe.replace(path)
