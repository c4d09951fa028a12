"""Excel workbooks. Calamine reads the values; their sizes and percent signs are only in the XML."""

import io
import re
from typing import TYPE_CHECKING, Any
from xml.etree import ElementTree

from agent.errors import DatasetError
from agent.evals.datasets.columns import Columns
from agent.evals.datasets.formats.archive import UNREADABLE, Archive
from agent.evals.datasets.grid import find_header, rows_of, table_of
from agent.evals.datasets.limits import check_size
from agent.evals.datasets.table import Table, quoted, quoted_list, text_of

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_FILLED_CELL = re.compile(rb'[<:]c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*(?<!/)>')
_STYLED_CELL = re.compile(rb'[<:]c r="([A-Z]{1,3})(\d{1,9})"[^>]*? s="(\d{1,9})"')
_SHARED_TEXT_USE = re.compile(rb't="s"[^>]*>\s*<(?:\w+:)?v>(\d{1,9})')
_SHARED_TEXT_END = re.compile(rb"</(?:\w+:)?si>|<si/>")
_BUILT_IN_PERCENT_FORMATS = {"9", "10"}


def read_workbook(content: bytes, columns: Columns) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    archive = Archive(content)
    try:
        parts = _sheet_parts(archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        percent_styles = _percent_styles(archive)
        sheets = {}
        for name in (sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible):
            xml = archive.read(parts[name])
            _check_sheet(xml, archive)
            if rows := rows_of(_as_shown(book.get_sheet_by_name(name), xml, percent_styles)):
                sheets[name] = rows
            check_size(cells=sum(len(row.cells) for rows in sheets.values() for row in rows))
    except (CalamineError, ElementTree.ParseError, LookupError) as error:
        raise DatasetError(UNREADABLE) from error
    if not sheets:
        return Table([], [])
    chosen = max(sheets, key=lambda name: find_header(sheets[name], columns) is not None)
    table = table_of(sheets[chosen], columns)
    if len(sheets) > 1:
        table.notes.append(f"Of the sheets {quoted_list(sheets)}, read only {quoted(chosen)}.")
    return table


def _sheet_parts(archive: Archive) -> dict[str, str]:
    """Each sheet's file in the archive, by the sheet's name."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.attrib["Id"]: link.attrib["Target"].removeprefix("/xl/") for link in links}
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet")
    return {
        sheet.attrib["name"]: f"xl/{targets[link]}"
        for sheet in sheets
        for attribute, link in sheet.attrib.items()
        if attribute.endswith("}id")
    }


def _check_sheet(xml: bytes, archive: Archive) -> None:
    """Calamine builds the whole rectangle and copies shared text into each cell. Out of memory, it aborts."""
    if cells := _FILLED_CELL.findall(xml):
        width = max(map(_column_number, {letters for letters, _ in cells}))
        check_size(cells=width * max(int(row) for _, row in cells))
    if "xl/sharedStrings.xml" in archive.names:
        lengths = dict(enumerate(map(len, _SHARED_TEXT_END.split(archive.read("xl/sharedStrings.xml")))))
        check_size(size=sum(lengths[int(use)] for use in _SHARED_TEXT_USE.findall(xml)))


def _percent_styles(archive: Archive) -> set[int]:
    if "xl/styles.xml" not in archive.names:
        return set()
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    custom = styles.iterfind("{*}numFmts/{*}numFmt")
    formats = _BUILT_IN_PERCENT_FORMATS | {
        form.attrib["numFmtId"] for form in custom if form.attrib["formatCode"].endswith(("0%", "#%"))
    }
    cell_styles = styles.iterfind("{*}cellXfs/{*}xf")
    return {number for number, style in enumerate(cell_styles) if style.get("numFmtId") in formats}


def _as_shown(sheet: "CalamineSheet", xml: bytes, percent_styles: set[int]) -> list[list[Any]]:
    grid: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for letters, number, style in _STYLED_CELL.findall(xml) if percent_styles else ():
        row, column = int(number) - 1, _column_number(letters) - 1
        is_inside = row < len(grid) and column < len(grid[row])
        if int(style) in percent_styles and is_inside and type(grid[row][column]) in (int, float):
            grid[row][column] = f"{text_of(grid[row][column] * 100)}%"
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():  # a cell merged downwards speaks for each row
        for cells in grid[top + 1 : bottom + 1]:
            if left < len(cells) and any(cell != "" for cell in cells):
                cells[left] = grid[top][left]
    return grid


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number
