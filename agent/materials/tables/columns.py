"""A table's columns: their names, and their cells as numbers, dates or text."""

from itertools import count

import numpy as np
import pandas as pd

from agent.materials.tables.grid import Grid
from agent.materials.tables.header import BLANKS, is_unit
from agent.materials.tables.notation import Numbers, read_texts
from agent.materials.tables.sheet import UNCALCULATED, Sheet, address, letters_of
from agent.materials.tables.table import NAMED_CELLS, Array, Column, Frame, Table, clip, some
from agent.notation import conversion
from agent.notation.units import symbol_of
from agent.text.language import Phrase

ERRORS = Phrase("errors count as blank: {cells}", "错误值按空白处理：{cells}")
NO_RESULTS = Phrase(
    "formulas that I could not recalculate count as blank: {cells}. Save the file again in a spreadsheet program",
    "无法重新计算的公式按空白处理：{cells}。请用表格软件重新保存",
)


def names_of(header: Grid, sheet: Sheet, table: Table) -> list[str]:
    """A header of several rows is read downwards, as in "Actual Q2". A column without a name goes by its letter."""
    rows, columns = header.as_rows(slice(None)), header.columns.tolist()
    levels = [dict(row) for row in rows.values()]
    units = (
        levels.pop() if len(levels) > 1 and all(text in BLANKS or is_unit(text) for text in levels[-1].values()) else {}
    )
    for number, level, below in zip(rows, levels, levels[1:], strict=False):
        ends = {left: right for (top, left), (_, right) in sheet.merges if top == number and right > left}
        is_grouped = len(set(below.values())) < len(below)  # without a merge, only repeated names show a group
        for start in list(level):
            following = min((column for column in rows[number] if column > start), default=columns[-1] + 1)
            end = ends.get(start, following - 1 if is_grouped and start in below else start)
            level |= {column: level[start] for column in columns if start < column <= end}
    names: list[str] = []
    for column in columns:
        name = " ".join(" ".join(dict.fromkeys(level[column] for level in levels if column in level)).split())
        names.append(_unused(name or letters_of(column), names))
        if units.get(column, "") not in BLANKS:
            table.units[names[-1]] = f"in {units[column]}"
    if not rows:
        table.remarks.append("It has no header, so its columns go by their letters.")
    return names


def _unused(name: str, taken: list[str]) -> str:
    return next(each for n in count(1) if (each := f"{name} ({n})" if n > 1 else name) not in taken)


def frame_of(
    body: Grid,
    rows: Array,
    names: list[str],
    numbers: dict[int, Numbers],
    sheet: Sheet,
    table: Table,
    continental: bool,
) -> Frame:
    data = body.take(rows) if len(rows) < len(body) else body
    columns: dict[str, Column] = {}
    texts: dict[str, Column] = {}
    for place, name in enumerate(names):
        cells = data.texts.iloc[:, place].reset_index(drop=True)
        if place in numbers and (found := _as_numbers(data, place, name, numbers[place].values[rows], table)):
            columns |= found | _units(data, place, name, numbers[place], rows, sheet, table)
        elif data.filled[:, place].any() or name != letters_of(data.columns[place]):
            columns[name] = texts[name] = _filled_down(cells, data, place, sheet)
        if data.columns[place] in sheet.hidden_columns:
            table.units[name] = f"{table.units.get(name, '')} and hidden by its owner".removeprefix(" and ")
    _tell_of_errors(body, table)
    return pd.DataFrame(columns | read_texts(texts, table, continental=continental))


def _as_numbers(data: Grid, place: int, name: str, values: Array, table: Table) -> dict[str, Column]:
    """Words among numbers get a column of their own. With a digit they may be amounts, so then all stays text."""
    cells, is_blank = data.texts.iloc[:, place], np.isnan(values)
    is_odd = is_blank & (data.words[:, place] | data.figures[:, place])
    if len(unread := cells[is_odd].loc[lambda odd: odd.str.contains(r"\d")]):
        examples = [f"{clip(text, 30)!r} in row {row + 1}" for row, text in unread.head(3).items()]
        table.remarks.append(f"{name!r} is text, as it mixes numbers with {some(examples)}. Look at such rows first.")
        return {}
    is_whole = not is_blank.any() and (values == values.round()).all() and (abs(values) < 2**53).all()
    columns = {name: pd.Series(values.astype(np.int64) if is_whole else values)}
    if is_odd.any():
        columns[f"{name} (text)"] = cells.where(is_odd).reset_index(drop=True)
    return columns


def _units(
    data: Grid, place: int, name: str, numbers: Numbers, rows: Array, sheet: Sheet, table: Table
) -> dict[str, Column]:
    """One unit is noted. Several get a column of their own."""
    column = int(data.columns[place])
    units = pd.Series([""] * len(rows) if sheet.units else [], dtype=str)
    if numbers.signs is not None:
        units = numbers.signs.iloc[rows].reset_index(drop=True).replace("%", "percent")
    if sheet.units:
        formatted = pd.Series([sheet.units.get((row, column), "") for row in data.rows.tolist()], dtype=str)
        units = formatted.where(formatted != "", units).replace("%", "fractions shown as percent (0.25 is 25%)")
    used = [unit for unit in units[numbers.values[rows][: len(units)] != 0].unique() if unit]
    if used:
        table.units[name] = f"in {some(used)}"
    if scale := sheet.scales.get(column):
        table.remarks.append(f"The sheet shows {name!r} divided by {scale:,}. Here it has its full values.")
    if all(conversion(symbol_of(unit) or unit, symbol_of(used[0]) or used[0]) == 1 for unit in used[1:]):
        return {}
    table.remarks.append(f"{name!r} mixes units, which must not be added together. {f'{name} (unit)'!r} gives each.")
    return {f"{name} (unit)": units.where(units != "")}


def _filled_down(cells: Column, data: Grid, place: int, sheet: Sheet) -> Column:
    """A label that is merged downwards speaks for each of its rows."""
    spans = [(top, bottom) for (top, left), (bottom, _) in sheet.merges if left == data.columns[place] and bottom > top]
    if not spans:
        return cells
    texts = cells.to_numpy(object, copy=True)
    for top, bottom in spans:
        start, end = np.searchsorted(data.rows, [top, bottom + 1])
        if start < end and data.rows[start] == top:
            texts[start:end] = texts[start]
    return pd.Series(texts, dtype=str)


def _tell_of_errors(body: Grid, table: Table) -> None:
    places = np.argwhere(body.errors).tolist()
    shown = [(address(body.cell(row, column)), body.texts.iat[row, column]) for row, column in places[:NAMED_CELLS]]
    if shown:
        is_ours = shown[0][1] == UNCALCULATED
        cells = [cell if is_ours else f"{cell} {error}" for cell, error in shown] + [""] * (len(places) - len(shown))
        table.faults.append((NO_RESULTS if is_ours else ERRORS)(table.language, cells=some(cells)))
