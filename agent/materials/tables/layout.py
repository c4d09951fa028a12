"""From a sheet's cells to its tables. Every cell that holds something gets one role."""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from agent.materials.tables.columns import frame_of, names_of
from agent.materials.tables.grid import Grid, blocks_of
from agent.materials.tables.header import GRAND_TOTAL, SAMPLE, TOP, find_header
from agent.materials.tables.notation import Numbers, read_numbers
from agent.materials.tables.sheet import Sheet, address, text_of
from agent.materials.tables.table import Array, CellRange, CellRole, Table, clip, some
from agent.materials.tables.totals import Totals, TotalsFinder
from agent.text.language import Language, Phrase

MOST_SETTINGS = 12  # rows such as "Account | 4471" above a table

UNTIED = Phrase(
    "the total in {cell} is {stated}, but {cells} adds up to {summed}",
    "{cell} 的合计是 {stated}，但 {cells} 之和是 {summed}",
)
MORE_UNTIED = Phrase("; {cells} differ too", "；{cells} 也不相符")
STALE = Phrase(
    'in the sheet "{sheet}", the saved results of {cells} were out of date, so I recalculated them.',
    "工作表“{sheet}”中 {cells} 保存的结果已过时，我已重新计算。",
)
ONLY_VALUES = Phrase(
    "of this kind of file I read only the values, and not the currencies, errors, comments or what is hidden. "
    "If those matter, send it as .xlsx.",
    "这种文件我只读取数值，不读取货币格式、错误值、批注和隐藏状态。如有需要，请改发 .xlsx 文件。",
)

_NOTE = re.compile(
    r"[#*©]|\W+$|(?:sources?|notes?|generated|exported|printed)\b|注|备注|数据来源|制表|.{40}", re.IGNORECASE
)


def tables_on(grid: Grid, sheet: Sheet, language: Language, *, continental: bool | None = None) -> list[Table]:
    tables: list[Table] = []
    waiting: list[CellRange] = []  # text that belongs to the next table
    blocks, merged = list(blocks_of(grid)), {top for (top, left), (_, right) in sheet.merges if right > left}
    for block in blocks:
        header, start = find_header(block.as_rows(slice(SAMPLE)), merged)
        if block is not blocks[-1] and (len(block) == 1 or (not tables and _is_settings(block, header))):
            waiting += block.parts(CellRole.TITLE, slice(None))
            continue
        first, *others = _BlockParts(block, header, start, sheet, language, continental).tables()
        first.parts[:0], waiting = waiting, []
        tables += [first, *others]
    if tables:
        _tell_of_sheet(tables, sheet)
    return tables


def _is_settings(block: Grid, header: list[int]) -> bool:
    """A few pairs of a name and a value. In a table of two columns, the values under the header are of one kind."""
    if len(block) > MOST_SETTINGS or block.counts.max() > 2:
        return False
    has_figures = block.figures[(block.rows > max(header, default=-1)) & (block.counts == 2)].any(axis=1)
    return (
        not header
        or not len(has_figures)
        or (not has_figures.all() and bool(block.figures.any()) and has_figures.mean() < 0.8)
    )


class _BlockParts:
    def __init__(
        self, block: Grid, header: list[int], start: int, sheet: Sheet, language: Language, continental: bool | None
    ) -> None:
        self._block, self._sheet, self._continental = block, sheet, continental
        self._table = table = Table(language, place=sheet.name)
        is_header = np.isin(block.rows, header)
        self._header = block.take(np.flatnonzero(is_header))
        if len(header) == 1 and len(block.columns) > 1:  # files that were joined, and pages, repeat their header
            is_header = (block.texts == self._header.texts.iloc[0]).all(axis=1).to_numpy()
        self._header_rows = block.rows[is_header]
        below = np.flatnonzero((block.rows >= start) & ~is_header)
        notes = below[len(below) - _count_notes(block.take(below)) :]
        table.parts += block.parts(CellRole.TITLE, (block.rows < start) & ~is_header)
        table.parts += block.parts(CellRole.HEADER, is_header) + block.parts(CellRole.NOTE, notes)
        rows = below[: len(below) - len(notes)]
        used = np.flatnonzero(block.filled[rows].any(axis=0) | self._header.filled.any(axis=0))
        self._header, self._body = self._header.take(slice(None), used), block.take(rows, used)

    def tables(self) -> Iterator[Table]:
        """One, and a second if rows follow the total of it all."""
        table, body = self._table, self._body
        names = names_of(self._header, self._sheet, table)
        numbers = read_numbers(body, names, table, continental=self._continental)
        totals = self._totals(numbers, names)
        is_data = np.ones(len(body), bool)
        is_data[list(totals.rows)] = False
        headings = _headings(body, is_data, has_totals=bool(totals.rows), has_numbers=bool(numbers))
        is_data &= ~headings
        table.parts += body.parts(CellRole.TOTAL, sorted(totals.rows)) + body.parts(CellRole.TITLE, headings)
        self._tell_of(totals)

        end = _end(body, is_data, totals)
        rest = Table(table.language, place=table.place, remarks=["These rows stand apart, below the table before."])
        for each, rows in ((table, np.flatnonzero(is_data[:end])), (rest, end + np.flatnonzero(is_data[end:]))):
            if each is table or len(rows):
                each.parts += _runs(body, rows, self._header_rows)
                each.frame = frame_of(body, rows, names, numbers, self._sheet, each, bool(self._continental))
                if each is table and headings.any() and "Section" not in each.frame:
                    each.frame["Section"] = _sections(body, headings, totals)[rows]
                each.parts.sort(key=lambda part: part.first)
                yield each

    def _totals(self, numbers: dict[int, Numbers], names: list[str]) -> Totals:
        body = self._body
        if not numbers or len(body) < 2:
            return Totals()
        in_percent = {
            column for (row, column), unit in self._sheet.units.items() if unit == "%" and row in body.texts.index
        }
        rates = [
            body.columns[place] in in_percent
            or "%" in names[place]
            or (each.signs is not None and (each.signs == "%").any())
            for place, each in numbers.items()
        ]
        values = np.column_stack([each.values for each in numbers.values()])
        return TotalsFinder(body, list(numbers), values, self._sheet.formulas, np.array(rates)).totals()

    def _tell_of(self, totals: Totals) -> None:
        table, body = self._table, self._body
        if totals.kept:
            example = clip(body.parts(CellRole.DATA, totals.kept[:1])[0].text, 60)
            table.remarks.append(
                f"It keeps {len(totals.kept)} row(s) like {example!r}. If they are totals, do not add them."
            )
        if totals.differences:
            first, *others = totals.differences
            fault = UNTIED(
                table.language,
                cell=address(body.cell(first.row, first.column)),
                cells=address(body.cell(first.first, first.column), body.cell(first.last, first.column)),
                stated=text_of(round(float(first.stated), 6)),
                summed=text_of(round(float(first.summed), 6)),
            )
            cells = some([address(body.cell(each.row, each.column)) for each in others])
            table.faults.append(fault + (MORE_UNTIED(table.language, cells=cells) if others else ""))
            table.untied = len({each.row for each in totals.differences})


def _count_notes(body: Grid) -> int:
    """Last rows of one cell, from where a gap, a total or their own words set them apart."""
    if len(body) < 2 or (np.median(body.counts) <= 1 and (body.counts > 1).sum() < 2):
        return 0
    count = 0
    for place in range(len(body) - 1, max(len(body) - TOP, 0), -1):
        column = int(body.filled[place].argmax())
        if body.counts[place] > 1 or (body.figures[place, column] and body.figures[:place, column].any()):
            break
        if body.after_gap[place] or body.says_total[place - 1] or _NOTE.match(body.texts.iat[place, column]):
            count = len(body) - place
    return count


def _headings(body: Grid, is_data: Array, *, has_totals: bool, has_numbers: bool) -> Array:
    """Lone words that name the rows below them. In a plain list, such a row is an entry whose other cells are empty."""
    lone = (body.counts == 1) & body.words[:, :2].any(axis=1) & ~np.isin(np.arange(len(body)), len(body) - 1)
    opens = body.after_gap | np.roll(~is_data | lone, 1) | (np.arange(len(body)) == 0)
    if not has_numbers or len(body.columns) < 2 or not (has_totals or (lone.sum() > 1 and lone[0])):
        return np.zeros(len(body), bool)
    return lone & opens if has_totals else lone


def _sections(body: Grid, headings: Array, totals: Totals) -> Array:
    """For each row, the heading that it stands under."""
    names = np.full(len(body), None, object)
    places = np.flatnonzero(headings).tolist()
    for (start, end), part in zip(pairwise([*places, len(body)]), body.parts(CellRole.TITLE, places), strict=True):
        names[start : max((row for row in range(start, end) if row in totals.rows), default=end)] = part.text
    return names


def _end(body: Grid, is_data: Array, totals: Totals) -> int:
    """What follows the total of all the rows, or has another shape below a gap, must not be added to them."""
    last = totals.closing
    if last is not None and is_data[:last].sum() > max(1, is_data[last:].sum()):
        is_followed_by_sums = any(is_data[last:row].any() for row in totals.rows if row > last)
        if not is_followed_by_sums and body.texts.iloc[last].str.fullmatch(GRAND_TOTAL).any():
            return last
    gaps = np.flatnonzero(body.after_gap)
    if len(gaps) and (gap := int(gaps[-1])) > 2 and not any(row >= gap for row in totals.rows):
        always = body.filled[:gap][is_data[:gap]].all(axis=0)
        if 2 * (always & ~body.filled[gap:].any(axis=0)).sum() >= max(always.sum() - 1, 1):
            return gap
    return len(body)


def _runs(body: Grid, rows: Array, header_rows: Array) -> list[CellRange]:
    places = rows + np.searchsorted(header_rows, body.rows[rows])  # a repeated header ends a run too
    runs = np.split(rows, np.flatnonzero(np.diff(places) > 1) + 1) if len(rows) else []
    return [CellRange(CellRole.DATA, body.cell(run[0], 0), body.cell(run[-1], -1)) for run in runs]


def _tell_of_sheet(tables: list[Table], sheet: Sheet) -> None:
    first = tables[0]
    for table in tables:
        data = [part for part in table.parts if part.role is CellRole.DATA]
        span = range(data[0].first[0], data[-1].last[0] + 1) if data else ()
        if rows := [str(row + 1) for row in sorted(sheet.hidden_rows) if row in span and row in sheet.rows]:
            table.remarks.append(
                f"Rows that its owner has hidden or filtered out, and that it holds: {some(rows, 12)}."
            )
        if sheet.hidden:
            table.remarks.append("Its sheet is hidden.")
    for cell, comment in sheet.comments.items():
        near = next((table for table in tables if any(_holds(part, cell) for part in table.parts)), first)
        row = " | ".join(filter(None, map(text_of, sheet.rows.get(cell[0], ()))))
        near.remarks.append(f"A comment on {address(cell)} (in the row {clip(row, 40)!r}): {clip(comment, 300)}")
    if sheet.stale:
        first.doubts.append(STALE(first.language, sheet=sheet.name, cells=some(list(map(address, sheet.stale)))))
    if sheet.plain:
        first.doubts.append(ONLY_VALUES(first.language))


def _holds(part: CellRange, cell: tuple[int, int]) -> bool:
    return all(first <= place <= last for first, place, last in zip(part.first, cell, part.last, strict=True))
