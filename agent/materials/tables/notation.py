"""How a table writes its values: decimal commas, currency signs, days before months, codes that look like numbers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from agent.materials.tables.grid import Grid
from agent.materials.tables.header import BLANKS, DATE, MINUS, SIGN
from agent.materials.tables.table import Array, Column, Table, clip
from agent.notation.digits import UNSIGNED
from agent.text.language import Phrase

UNCLEAR_NUMBER = Phrase(
    'in "{column}", {written} was read as {value}. If that is wrong, say so, or send the file as .xlsx.',
    "“{column}”列中的 {written} 按 {value} 读取。如有误，请告诉我，或改发 .xlsx 文件。",
)
DAY_FIRST = Phrase(
    'in "{column}", {written} was read with the day first. If that is wrong, say so.',
    "“{column}”列中的 {written} 按“日/月”顺序读取。如有误，请告诉我。",
)
MONTH_FIRST = Phrase(
    'in "{column}", {written} was read with the month first. If that is wrong, say so.',
    "“{column}”列中的 {written} 按“月/日”顺序读取。如有误，请告诉我。",
)

_ORNAMENT = rf"{SIGN}|[(){MINUS}]|^[-+]|-$"
_NUMBER = {mark: rf"-?(?:{unsigned})(?:[eE][-+]?\d+)?" for mark, unsigned in UNSIGNED.items()}
_YEAR_FIRST = r"\d{4}(?:-\d\d?-|/\d\d?/|\.\d\d?\.|年\d\d?月)\d\d?日?(?:[ T]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_MONTH_NAMED = rf"(?:\d\d?[ -]{_MONTH}[ -]|{_MONTH} \d\d?, )\d{{4}}"


@dataclass(frozen=True, slots=True)
class Numbers:
    """A column's cells as numbers."""

    values: Array  # NaN where a cell is none
    signs: Column  # the currency or percent sign written in each cell, or None if no cell has one


def read_numbers(body: Grid, names: list[str], table: Table, *, continental: bool | None) -> dict[int, Numbers]:
    """By place, the columns that hold mostly figures. `continental` is what the separator suggests, if it does."""
    numeric = np.flatnonzero(body.figures.sum(axis=0) >= np.maximum(body.words.sum(axis=0), 1)).tolist()
    is_written = body.figures & np.isnan(body.typed)
    written = {place: body.texts.iloc[:, place].where(is_written[:, place], "0") for place in numeric}
    bare = {place: _bare(cells) for place, cells in written.items() if not _is_code(cells)}
    fits = {place: {mark: cells.str.fullmatch(_NUMBER[mark]) for mark in ".,"} for place, cells in bare.items()}
    marks = {place: "".join(mark for mark in ".," if fit[mark].all()) for place, fit in fits.items()}
    decimal = _decimal_mark({names[place]: (bare[place], own) for place, own in marks.items()}, table, continental)

    columns = {}
    for place, cells in bare.items():
        mark = marks[place] if len(marks[place]) == 1 else decimal
        digits = cells.where(fits[place][mark], "nan").str.replace(rf"[^-\dnaeE{mark}]", "", regex=True)
        values = digits.str.replace(",", ".").astype(float).to_numpy()
        signs = None
        if cells is not written[place]:
            values = np.where(written[place].str.contains(rf"^[^\d]*[-({MINUS}]|-$"), -abs(values), values)
            signs = written[place].str.replace(rf"^.*?({SIGN}).*$|^.*$", r"\1", regex=True)
        columns[place] = Numbers(np.where(is_written[:, place], values, body.typed[:, place]), signs)
    return columns


def _bare(cells: Column) -> Column:
    is_plain = not cells.str.contains(r"[^\d.,-]|-$").any()
    return cells if is_plain else cells.str.replace(_ORNAMENT, "", regex=True).str.strip()


def _all(cells: Column, pattern: str) -> bool:
    return bool(len(cells) and cells.head(20).str.fullmatch(pattern).all() and cells.str.fullmatch(pattern).all())


def _is_code(cells: Column) -> bool:
    """A postcode or an account, which would lose its zeros or its last digits."""
    return _all(cells, r"\+?\d+") and bool(cells.str.fullmatch(r"0\d\d+|\d{16,}|\+\d{10,}").any())


def _decimal_mark(columns: Mapping[str, tuple[Column, str]], table: Table, continental: bool | None) -> str:
    """1.234 alone could be either, so the other columns decide, and failing them the separator."""
    if certain := {marks for _, marks in columns.values()} & {".", ","}:
        return max(certain)
    decimal = "," if continental else "."
    for name, (cells, marks) in columns.items() if continental is not None else ():
        if marks and len(marked := cells[cells.str.contains(r"[.,]" if continental else ",")]):
            value = re.sub(rf"[^\d{decimal}-]", "", written := marked.iloc[0]).replace(",", ".")
            table.doubts.append(UNCLEAR_NUMBER(table.language, column=clip(name, 40), written=written, value=value))
            break
    return decimal


def read_texts(columns: Mapping[str, Column], table: Table, *, continental: bool) -> dict[str, Column]:
    """Each as dates, as truth values, or as it is. Only an empty cell is missing from text: "None" may be a plan."""
    read = {name: cells.where(cells != "") for name, cells in columns.items()}
    distinct = {name: cells.drop_duplicates() for name, cells in columns.items()}
    values = {name: cells[~cells.isin(BLANKS)] for name, cells in distinct.items()}
    # A workbook's column may hold real dates beside those that were typed as text.
    dates = {name: cells for name, cells in values.items() if _all(cells, f"{DATE}|{_YEAR_FIRST}|{_MONTH_NAMED}")}
    for name, day_first in _orders(dates, table, continental=continental).items():
        if (moments := _moments(dates[name], day_first=day_first)).notna().all():
            places = pd.Index(dates[name]).get_indexer(columns[name])
            read[name] = pd.Series(moments.array.take(places, allow_fill=True))
    for name in (name for name, cells in distinct.items() if _all(cells, "(?i)true|false")):
        read[name] = columns[name].str.lower() == "true"
    return read


def _orders(dates: Mapping[str, Column], table: Table, *, continental: bool) -> dict[str, bool]:
    """Whether the day comes first, in each column that keeps to one order."""
    loose = {name: found for name, cells in dates.items() if len(found := cells[cells.str.fullmatch(DATE)])}
    day_leads = [name for name, cells in loose.items() if cells.str.match(r"(?:1[3-9]|[23]\d)\D").any()]
    month_leads = [name for name, cells in loose.items() if cells.str.match(r"\d+\D(?:1[3-9]|[23]\d)\D").any()]
    unclear = [name for name in loose if name not in day_leads + month_leads]
    day_first = bool(day_leads)
    if unclear and bool(day_leads) == bool(month_leads):
        written = loose[unclear[0]].iloc[-1]
        day_first = continental or "." in written[:3]
        doubt = DAY_FIRST if day_first else MONTH_FIRST
        table.doubts.append(doubt(table.language, column=clip(unclear[0], 40), written=clip(written, 20)))
    if mixed := [name for name in day_leads if name in month_leads]:
        table.remarks.append(f"{mixed[0]!r} has dates both with the day first and with the month first.")
    return {name: name in day_leads or (name in unclear and day_first) for name in dates if name not in mixed}


def _moments(written: Column, *, day_first: bool) -> Column:
    """NaT for what is no date after all."""
    texts = written.str.replace(r"^(\d+)[./年-](\d+)[./月-](\d+)日?,?", r"\1-\2-\3", regex=True)
    for year, century in ((r"\d{4}", ""), (r"[0-6]\d", "20"), (r"[7-9]\d", "19")):
        order = r"\2-\1" if day_first else r"\1-\2"
        texts = texts.str.replace(rf"^(\d\d?)-(\d\d?)-({year})\b", rf"{century}\3-{order}", regex=True)
    is_plain = _all(texts, r"[-\d :.T]+")
    moments = pd.to_datetime(texts, format="ISO8601" if is_plain else "mixed", errors="coerce", utc=not is_plain)
    return moments.dt.tz_localize(None)
