"""Workbooks that are not .xlsx: Excel 97, Excel 2003's XML, which many systems export, and OpenDocument."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, repeat
from xml.etree import ElementTree

from agent.materials.archive import Archive
from agent.materials.tables.header import SIGN
from agent.materials.tables.readers import number_formats
from agent.materials.tables.sheet import ERROR, Cell, Sheet, SheetLimits

XML_MARK = b"urn:schemas-microsoft-com:office:spreadsheet"

_SS = f"{{{XML_MARK.decode()}}}"
_TABLE, _OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{space}:1.0}}" for space in ("table", "office"))


def describe(sheets: Sequence[Sheet], content: bytes, limits: SheetLimits) -> None:
    """Adds what calamine leaves out."""
    if not content.startswith(b"PK"):
        _describe_xls(sheets, content)
    elif "content.xml" in (archive := Archive(content, limits.size)).names:
        tables = ElementTree.fromstring(archive.read("content.xml")).iter(f"{_TABLE}table")
        named = {table.get(f"{_TABLE}name"): table for table in tables}
        for sheet in sheets:
            _describe_ods(sheet, named[sheet.name])
    else:
        for sheet in sheets:
            sheet.plain = True


def _describe_ods(sheet: Sheet, table: ElementTree.Element) -> None:
    def repeated(elements: Iterable[ElementTree.Element], kind: str, end: int) -> dict[int, ElementTree.Element]:
        runs = (repeat(each, int(each.get(f"{_TABLE}number-{kind}-repeated", 1))) for each in elements)
        return dict(zip(range(end), chain.from_iterable(runs), strict=False))

    rows = repeated(table.iter(f"{_TABLE}table-row"), "rows", max(sheet.rows, default=0) + 2)
    columns = repeated(table.iter(f"{_TABLE}table-column"), "columns", len(sheet.columns))
    sheet.hidden_rows, sheet.hidden_columns = (
        {at for at, each in lines.items() if each.get(f"{_TABLE}visibility", "visible") != "visible"}
        for lines in (rows, columns)
    )
    sheet.merges = merges = list[tuple[Cell, Cell]]()
    for row, cells in rows.items():
        for column, cell in repeated(cells, "columns", len(sheet.columns)).items():
            shown = "".join(text for paragraph in cell.iterfind("{*}p") for text in paragraph.itertext())
            if ERROR.fullmatch(shown):
                sheet.put((row, column), shown)
            elif cell.get(f"{_OFFICE}value") and row in sheet.rows and (sign := re.search(SIGN, shown)):
                number_formats.apply(number_formats.Format(sign[0]), (row, column), sheet.rows[row][column], sheet)
            if paragraphs := cell.findall("{*}annotation/{*}p"):
                sheet.comments[row, column] = " ".join("".join(each.itertext()) for each in paragraphs)
            down, across = (int(cell.get(f"{_TABLE}number-{kind}-spanned", 1)) - 1 for kind in ("rows", "columns"))
            if down or across:
                merges.append(((row, column), (row + down, column + across)))


def _describe_xls(sheets: Sequence[Sheet], content: bytes) -> None:
    import xlrd

    book = xlrd.open_workbook(file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    shown = [number_formats.format_of(book.format_map[style.format_key].format_str or "") for style in book.xf_list]
    for sheet in sheets:
        old = book.sheet_by_name(sheet.name)
        sheet.hidden_rows = {number for number, row in old.rowinfo_map.items() if row.hidden}
        sheet.hidden_columns = {number for number, column in old.colinfo_map.items() if column.hidden}
        sheet.comments = {cell: " ".join(note.text.split()) for cell, note in old.cell_note_map.items()}
        for row in range(old.nrows):
            for column, cell in zip(sheet.columns, old.row(row), strict=False):
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    sheet.put((row, column), xlrd.error_text_from_code[cell.value])
                elif row in sheet.rows and (form := shown[cell.xf_index]):
                    number_formats.apply(form, (row, column), sheet.rows[row][column], sheet)


def xml_sheets(content: bytes, limits: SheetLimits) -> Iterator[Sheet]:
    book = ElementTree.fromstring(content.lstrip())
    codes = {
        style.get(f"{_SS}ID"): form.get(f"{_SS}Format", "").replace("Percent", "0%").replace("Euro Currency", "€0")
        for style in book.iter(f"{_SS}Style")
        for form in style.iter(f"{_SS}NumberFormat")
    }
    for worksheet in book.iter(f"{_SS}Worksheet"):
        rows = dict(_numbered(worksheet, "Row", "Span"))
        cells = {(row, at): cell for row in rows for at, cell in _numbered(rows[row], "Cell", "MergeAcross")}
        values = {place: value for place, cell in cells.items() if (value := _value(cell)) != ""}
        sheet = Sheet(worksheet.get(f"{_SS}Name", ""), columns=sorted({column for _, column in values}))
        limits.check(cells=len(rows) * len(sheet.columns))
        sheet.hidden_rows = {number for number, row in rows.items() if row.get(f"{_SS}Hidden") == "1"}
        sheet.hidden_columns = {
            at for at, each in _numbered(worksheet, "Column", "Span") if each.get(f"{_SS}Hidden") == "1"
        }
        sheet.merges = [(place, last) for place in values if (last := _last(place, cells[place])) != place]
        for place, value in values.items():
            sheet.put(place, value)
            if form := number_formats.format_of(codes.get(cells[place].get(f"{_SS}StyleID"), "")):
                number_formats.apply(form, place, value, sheet)
            if (comment := cells[place].find(f"{_SS}Comment")) is not None:
                sheet.comments[place] = " ".join("".join(comment.itertext()).split())
        yield sheet


def _numbered(parent: ElementTree.Element, tag: str, reach: str) -> Iterator[tuple[int, ElementTree.Element]]:
    place = 0
    for element in parent.iter(_SS + tag):
        place = int(element.get(f"{_SS}Index", place + 1)) - 1
        yield place, element
        place += 1 + int(element.get(_SS + reach, 0))


def _last(first: Cell, cell: ElementTree.Element) -> Cell:
    return first[0] + int(cell.get(f"{_SS}MergeDown", 0)), first[1] + int(cell.get(f"{_SS}MergeAcross", 0))


def _value(cell: ElementTree.Element) -> object:
    if (data := cell.find(f"{_SS}Data")) is None or not (text := "".join(data.itertext())):
        return ""
    match data.get(f"{_SS}Type"):
        case "Number":
            return float(text)
        case "DateTime":
            return datetime.fromisoformat(text)
        case "Boolean":
            return text == "1"
    return text
