"""The sheets of a workbook, of any kind. This belongs in a bounded process."""

import io
from collections.abc import Iterator, Mapping, Sequence
from xml.etree import ElementTree

from agent.materials.archive import BROKEN, Archive
from agent.materials.tables.readers import older_workbooks
from agent.materials.tables.readers.recalculating import up_to_date
from agent.materials.tables.readers.xlsx import XlsxPackage
from agent.materials.tables.sheet import UNCALCULATED, USUAL_LIMITS, Sheet, SheetLimits
from agent.materials.unreadable import LOCKED, Unreadable


def sheets_of(content: bytes, limits: SheetLimits = USUAL_LIMITS) -> list[Sheet]:
    """Those that hold something, hidden ones too."""
    from python_calamine import CalamineError, PasswordError

    try:
        if older_workbooks.XML_MARK in content[:4096] and not content.startswith(b"PK"):
            sheets = list(older_workbooks.xml_sheets(content, limits))
        elif content.startswith(b"PK") and "xl/workbook.xml" in Archive(content, limits.size).names:
            sheets = list(_xlsx_sheets(XlsxPackage(content, limits)))
        else:
            sheets = list(_values(content, limits, {}))
            older_workbooks.describe(sheets, content, limits)
    except PasswordError as error:
        raise Unreadable(LOCKED) from error
    except (CalamineError, ElementTree.ParseError, LookupError, ValueError) as error:
        raise Unreadable(BROKEN) from error
    return [sheet for sheet in sheets if sheet.rows]


def _xlsx_sheets(package: XlsxPackage) -> Iterator[Sheet]:
    content, kept = package.closed_up()  # which also measures it
    current = up_to_date(package)
    if current.package is not package:
        content, kept = current.package.closed_up()
    for sheet in _values(content, package.limits, kept):
        current.package.describe(sheet)
        sheet.stale = [cell for name, cell in current.stale if name == sheet.name]
        for cell in (cell for name, cell in current.unknown if name == sheet.name):
            sheet.units.pop(cell, None)
            sheet.put(cell, UNCALCULATED)
        yield sheet


def _values(
    content: bytes, limits: SheetLimits, kept: Mapping[str, tuple[Sequence[int], Sequence[int]]]
) -> Iterator[Sheet]:
    """`kept` has the rows and columns that a sheet's cells stand for, where those are not simply their places."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    book, cells = CalamineWorkbook.from_filelike(io.BytesIO(content)), 0
    for about in book.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = book.get_sheet_by_name(about.name)
        limits.check(cells=(cells := cells + sheet.height * sheet.width))
        grid = sheet.to_python(skip_empty_area=False)
        numbers, columns = kept.get(about.name) or (range(len(grid)), range(len(grid[0]) if grid else 0))
        rows = {number: row for number, row in zip(numbers, grid, strict=False) if row.count("") < len(row)}
        yield Sheet(
            about.name, rows, columns, about.visible != SheetVisibleEnum.Visible, sheet.merged_cell_ranges or ()
        )
