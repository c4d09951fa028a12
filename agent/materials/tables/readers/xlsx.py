"""What an .xlsx file says beyond its values. Its sheets can be large, so they are scanned and never made a tree."""

import html
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator, Mapping
from functools import cached_property
from xml.etree import ElementTree

from agent.materials.archive import Archive
from agent.materials.tables.readers import number_formats
from agent.materials.tables.sheet import Cell, CellFormula, Sheet, SheetLimits, column_of, letters_of

SPARSE = 1_000_000  # cells of a rectangle, beyond which its empty rows and columns are closed up for reading

_CELL = rb'[<:]c (?=[^<>]{0,200}?\br="([A-Z]{1,3})(\d{1,9})")'
_FILLED_CELL = re.compile(_CELL + rb"[^<>]{0,300}(?<!/)>")
_STYLED_CELL = re.compile(_CELL + rb'[^<>]{0,200}?\bs="(\d{1,9})"[^<>]{0,200}(?<!/)>')
_FORMULA = rb"\s*<(?:\w+:)?f\b([^<>]{0,300}?)(?:/>|>([^<]*)</(?:\w+:)?f>)"
_VALUE = rb"\s*<(?:\w+:)?v>([^<>]*)"
_FORMULA_CELL = re.compile(_CELL + rb"([^<>]{0,300})>" + _FORMULA + rb"(?:" + _VALUE + rb")?")
_ERROR_CELL = re.compile(_CELL + rb'[^<>]{0,200}?\bt="e"[^<>]{0,200}>(?:' + _FORMULA + rb")?" + _VALUE)
_ADDRESS = re.compile(rb'(?<= r=")([A-Z]{1,3})(\d{1,9})(?=")')
_SHARED_TEXT_USE = re.compile(rb't="s"[^<>]{0,200}>' + _VALUE)
_SHARED_TEXT_END = re.compile(rb"</(?:\w+:)?si>|<si/>")
_HIDDEN = rb'(?=[^<>]{0,300}?hidden="(?:1|true)")'
_HIDDEN_ROW = re.compile(rb"[<:]row " + _HIDDEN + rb'[^<>]{0,300}?\br="(\d{1,9})"')
_HIDDEN_COLUMNS = re.compile(rb"[<:]col " + _HIDDEN + rb'(?=[^<>]*?min="(\d{1,5})")[^<>]*?max="(\d{1,5})"')
_REFERENCE = re.compile(r"(?<![\w.])\$?([A-Z]{1,3})\$?(\d+)(?::\$?([A-Z]{1,3})\$?(\d+))?(?![\w(])")
_ONLY_ADDING = re.compile(r"(?:SUM\(|SUBTOTAL\((?:10)?9,|ROUND\(|,\d\)|[-+,() ])*")


class XlsxPackage:
    def __init__(self, content: bytes, limits: SheetLimits) -> None:
        self.content, self.limits = content, limits
        self.archive = Archive(content, limits.size)

    @cached_property
    def parts(self) -> dict[str, str]:
        """Each sheet's file, by the sheet's name."""
        targets = {link: target for link, _, target in self._links("xl/workbook.xml")}
        sheets = self._tree("xl/workbook.xml").iterfind("{*}sheets/{*}sheet")
        return {
            sheet.attrib["name"]: targets[link]
            for sheet in sheets
            for attribute, link in sheet.attrib.items()
            if attribute.endswith("}id") and link in targets
        }

    @cached_property
    def xml(self) -> dict[str, bytes]:
        return {name: self.archive.read(part) for name, part in self.parts.items()}

    @cached_property
    def results(self) -> dict[tuple[str, Cell], bytes | None]:
        """What is stored for each formula, by its sheet and cell."""
        return {
            (name, cell): found[6] or (b"" if b'"str"' in found[3] else None)
            for name, xml in self.xml.items()
            for cell, found in _formula_cells(xml)
        }

    def closed_up(self) -> tuple[bytes, dict[str, tuple[list[int], list[int]]]]:
        """A copy without far-flung cells, and the rows and columns that are left in each sheet that had some.

        Calamine builds a sheet's whole rectangle, and copies shared text into each cell. Out of memory, it aborts.
        """
        kept: dict[str, tuple[list[int], list[int]]] = {}
        changed: dict[str, bytes] = {}
        lengths = self._shared_lengths()
        for name, xml in self.xml.items():
            self.limits.check(size=sum(lengths[int(use)] for use in _SHARED_TEXT_USE.findall(xml) if use))
            cells = _FILLED_CELL.findall(xml)
            rows = sorted(int(row) - 1 for row in {row for _, row in cells})
            columns = sorted(map(column_of, {letters for letters, _ in cells}))
            self.limits.check(cells=len(rows) * len(columns))
            if cells and (rows[-1] + 1) * (columns[-1] + 1) > max(SPARSE, 2 * len(rows) * len(columns)):
                kept[name], changed[self.parts[name]] = (rows, columns), _renumbered(xml, rows, columns)
        return self._with(changed) if changed else self.content, kept

    def describe(self, sheet: Sheet) -> None:
        xml, places = self.xml[sheet.name], {column: place for place, column in enumerate(sheet.columns)}
        sheet.hidden_rows = {int(row) - 1 for row in _HIDDEN_ROW.findall(xml)}
        hidden = [(int(first) - 1, int(last)) for first, last in _HIDDEN_COLUMNS.findall(xml)]
        sheet.hidden_columns = {column for column in places if any(start <= column < end for start, end in hidden)}
        for found in _ERROR_CELL.finditer(xml) if b't="e"' in xml else ():
            if (cell := _cell(found))[1] in places:
                sheet.put(cell, found[5].decode())
        for found in _STYLED_CELL.finditer(xml) if self._formats else ():
            if (shown := self._formats.get(found[3])) and (cell := _cell(found))[0] in sheet.rows and cell[1] in places:
                number_formats.apply(shown, cell, sheet.rows[cell[0]][places[cell[1]]], sheet)
        sheet.formulas = dict(_down_their_columns(xml))
        sheet.comments = dict(self._comments(self.parts[sheet.name]))

    @cached_property
    def _formats(self) -> dict[bytes, number_formats.Format]:
        """By the number of a style."""
        styles = self._tree("xl/styles.xml")
        custom = styles.iterfind("{*}numFmts/{*}numFmt")
        codes = number_formats.BUILT_IN | {int(form.attrib["numFmtId"]): form.attrib["formatCode"] for form in custom}
        used = (codes.get(int(style.get("numFmtId", 0)), "") for style in styles.iterfind("{*}cellXfs/{*}xf"))
        return {b"%d" % number: shown for number, code in enumerate(used) if (shown := number_formats.format_of(code))}

    def _comments(self, part: str) -> Iterator[tuple[Cell, str]]:
        """Excel stores a threaded comment as a plain one too, under a notice of its own."""
        for target in (target for _, kind, target in self._links(part) if kind == "comments"):
            for comment in self._tree(target).iterfind(".//{*}comment"):
                text = "".join(run.text or "" for run in comment.iterfind(".//{*}t"))
                if found := re.match(rb"([A-Z]+)(\d+)", comment.get("ref", "").encode()):
                    yield _cell(found), " ".join(re.sub(r"(?s)^\[Threaded comment\].*?Comment:", "", text).split())

    def _links(self, part: str) -> Iterator[tuple[str, str, str]]:
        """The id, kind and file of each part that this one refers to."""
        folder, name = posixpath.split(part)
        for link in self._tree(f"{folder}/_rels/{name}.rels"):
            target = posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
            yield link.attrib["Id"], posixpath.basename(link.get("Type", "")), target

    def _tree(self, part: str) -> ElementTree.Element:
        return ElementTree.fromstring(self.archive.read(part) if part in self.archive.names else "<none/>")

    def _shared_lengths(self) -> list[int]:
        part = "xl/sharedStrings.xml"
        return list(map(len, _SHARED_TEXT_END.split(self.archive.read(part)))) if part in self.archive.names else []

    def _with(self, changed: Mapping[str, bytes]) -> bytes:
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as archive:
            for name in dict.fromkeys(self.archive.names):
                archive.writestr(name, changed.get(name) or self.archive.read(name))
        return copy.getvalue()


def _cell(found: re.Match[bytes]) -> Cell:
    return int(found[2]) - 1, column_of(found[1])


def _formula_cells(xml: bytes) -> Iterator[tuple[Cell, re.Match[bytes]]]:
    for found in _FORMULA_CELL.finditer(xml) if b"f>" in xml else ():
        yield _cell(found), found


def _renumbered(xml: bytes, rows: list[int], columns: list[int]) -> bytes:
    new_rows = {row: place for place, row in enumerate(rows)}
    new_columns = {column: place for place, column in enumerate(columns)}

    def moved(found: re.Match[bytes]) -> bytes:
        row, column = _cell(found)  # one that is not listed is empty, so it does not matter where it goes
        return f"{letters_of(new_columns.get(column, 0))}{new_rows.get(row, 0) + 1}".encode()

    return _ADDRESS.sub(moved, re.sub(rb"<(?:\w+:)?dimension [^<>]*/>", b"", xml))


def _down_their_columns(xml: bytes) -> Iterator[tuple[Cell, CellFormula]]:
    # A formula that was filled into many cells is written only in the first.
    shared: dict[bytes, CellFormula | None] = {}
    for cell, found in _formula_cells(xml):
        group = b"".join(re.findall(rb'\bsi="(\d+)"', found[4]))
        if found[5]:
            shared[group] = _down_its_column(html.unescape(found[5].decode()), cell)
        if formula := shared.get(group):
            yield cell, formula


def _down_its_column(text: str, cell: Cell) -> CellFormula | None:
    row, letters, references = cell[0] + 1, letters_of(cell[1]), _REFERENCE.findall(text)
    if "!" in text or any({first, last or first} != {letters} for first, _, last, _ in references):
        return None
    if len(references) < 2 and not any(last for *_, last in references):  # such as the row above, with a rate of growth
        return None
    spans = tuple((int(first) - row, int(last or first) - row) for _, first, _, last in references)
    rest = re.sub(r"[-+][\d.]+$", "", _REFERENCE.sub("", text))  # a sum with a typed-in correction is still to be tied
    return CellFormula(spans, "-" not in rest and bool(_ONLY_ADDING.fullmatch(rest)))
