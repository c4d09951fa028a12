"""The results of formulas, which a file may store wrongly or not at all."""

import math
import re
from dataclasses import dataclass

from agent.materials.tables.readers.xlsx import XlsxPackage
from agent.materials.tables.sheet import Cell

MOST_RECHECKED = 30_000_000  # bytes of sheets. Beyond this, stored results are taken at their word.

_CHANGEABLE = re.compile(rb"(?:TODAY|NOW|RAND\w*|CELL|INFO)\(")


@dataclass(frozen=True, slots=True)
class Recalculated:
    package: XlsxPackage
    stale: tuple[tuple[str, Cell], ...] = ()  # each with its sheet
    unknown: tuple[tuple[str, Cell], ...] = ()  # that have no result to go by


def recalculated(content: bytes) -> tuple[bytes, bool] | None:
    """The workbook with fresh results, and whether all of its functions are known. None if it cannot be done."""
    import formualizer

    try:
        outcome = formualizer.recalculate_xlsx_bytes(content)
    except OSError:  # which stands for any feature that it lacks
        return None
    return outcome["bytes"], not outcome["summary"].get("unknown_functions")


def up_to_date(package: XlsxPackage) -> Recalculated:
    stored = package.results
    # Libraries that write workbooks store no result, or a zero, and leave the work to whoever opens the file.
    is_left_to_us = b'fullCalcOnLoad="1"' in package.archive.read("xl/workbook.xml") and not any(
        result not in (b"0", None) for result in stored.values()
    )
    missing = tuple(place for place, result in stored.items() if result is None or is_left_to_us)
    sheets = package.xml.values()
    if not missing and (not stored or sum(map(len, sheets)) > MOST_RECHECKED or any(map(_CHANGEABLE.search, sheets))):
        return Recalculated(package)
    if not (outcome := recalculated(package.content)):
        return Recalculated(package, unknown=missing)
    fresh, is_complete = XlsxPackage(outcome[0], package.limits), outcome[1]
    stale = tuple(place for place, old in stored.items() if old and not _same(old, fresh.results.get(place) or b""))
    # An error that only we get is more likely a gap in our engine than a fault of the workbook's.
    if not missing and (not is_complete or any((fresh.results.get(place) or b"").startswith(b"#") for place in stale)):
        return Recalculated(package)
    return Recalculated(fresh, () if is_left_to_us else stale)


def _same(stored: bytes, fresh: bytes) -> bool:
    try:
        return math.isclose(float(stored), float(fresh), rel_tol=1e-7, abs_tol=1e-7)
    except ValueError:
        return True if stored == fresh else not any(re.fullmatch(rb"[-\d.eE]+|#.*", each) for each in (stored, fresh))
