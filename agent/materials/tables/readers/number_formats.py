"""What a cell's number format says that its value does not."""

import re
from dataclasses import dataclass
from datetime import timedelta
from functools import cache

from agent.materials.tables.sheet import Cell, Sheet

BUILT_IN = {9: "0%", 10: "0.00%"} | dict.fromkeys((5, 6, 7, 8, 42, 44), "$0")

_PIECE = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|([$€£¥￥₹元])|\[[^\]]*\]|[_*].')


@dataclass(frozen=True, slots=True)
class Format:
    unit: str = ""
    scale: int = 1
    digits: int = 0  # to which a code is filled with zeros


@cache
def format_of(code: str) -> Format | None:
    """None if it says nothing."""
    positive = code.partition(";")[0]
    words = "".join("".join(piece) for piece in _PIECE.findall(positive)).strip(" ()-+,.\xa0")
    pattern = _PIECE.sub("", positive).strip()
    if "%" in pattern:
        return Format("%")
    if commas := re.search(r"[0#](,+)(?![,0#])", pattern):  # its words name the scale, which the value does not have
        return Format(
            re.sub(r"(?i)\b(?:k|m+n?|bn?)\b|[千万百亿]|thousands?|millions?", "", words).strip(), 1000 ** len(commas[1])
        )
    if re.fullmatch("0{3,}", positive):
        return Format(digits=len(positive))
    if words and re.search("[0#]", pattern):
        return Format("percent" if words == "%" else words)  # a sign in quotes multiplies nothing
    return None


def apply(shown: Format, cell: Cell, value: object, sheet: Sheet) -> None:
    if not isinstance(value, int | float) or isinstance(value, bool):
        return
    if shown.digits and value == int(value):
        sheet.put(cell, str(int(value)).zfill(shown.digits))
    if shown.unit:
        sheet.units[cell] = shown.unit
    if shown.scale > 1:
        sheet.scales[cell[1]] = shown.scale


def durations_as_hours(sheet: Sheet) -> None:
    """So that a timesheet adds up."""
    for row, values in sheet.rows.items():
        for place, value in enumerate(values):
            if isinstance(value, timedelta):
                values[place], sheet.units[row, sheet.columns[place]] = value / timedelta(hours=1), "hours"
