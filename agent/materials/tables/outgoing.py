"""A workbook that a program made, on its way to the asker. This runs in a bounded process."""

import html
import io
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from agent.materials.archive import Archive
from agent.materials.tables.bundles import Tables
from agent.materials.tables.readers.recalculating import recalculated
from agent.materials.tables.readers.xlsx import XlsxPackage
from agent.materials.tables.sheet import LIMITS
from agent.materials.tables.table import some
from agent.materials.unreadable import Unreadable
from agent.text.language import Language, Phrase

SUFFIXES = (".xlsx", ".xlsm", ".xltx", ".xltm")

LOST = Phrase("Saving {name} lost {parts} that the original had.", "保存 {name} 时丢失了原文件中的{parts}。")
AS_TEXT = Phrase(
    "In {name}, {cells} stayed text, since it came from the data or would reach outside the workbook.",
    "{name} 中的 {cells} 保留为文本，因为它来自数据或会访问工作簿之外的内容。",
)
NOT_RECALCULATED = Phrase(
    "Some formulas in {name} show their results only once a spreadsheet program opens it.",
    "{name} 中的部分公式需用表格软件打开后才会显示结果。",
)
REACHES_OUT = Phrase("a name, rule or link in it reaches outside the workbook", "其中的名称、规则或链接指向工作簿之外")

_PARTS = {
    Phrase("charts", "图表"): r"xl/charts/chart(?:Ex)?\d+\.xml",
    Phrase("pivot tables", "数据透视表"): r"xl/pivotTables/[^/]+\.xml",
    Phrase("macros", "宏"): r"xl/vbaProject\.bin",
    Phrase("pictures", "图片"): r"xl/media/.+",
    Phrase("slicers", "切片器"): r"xl/slicers/[^/]+\.xml",
}
_SHAPES = Phrase("shapes and text boxes", "形状和文本框")
_TEXTS = re.compile(r'"(?:[^"]|"")*"')
_OUTWARD = re.compile(
    r"(?i)(?<![\w])(?:WEBSERVICE|HYPERLINK|IMPORT\w*|IMAGE|RTD|DDE\w*|CALL|REGISTER[.\w]*|EXEC\w*|INDIRECT|EVALUATE|PY"
    r"|STOCKHISTORY|COPILOT|AI|GOOGLE\w+|TRANSLATE|DETECTLANGUAGE|CUBE\w+|SQL\.\w+|INFO|_xll\.[.\w]+)\s*\("
    r"|\||\[[^\]]*\][^!()+*/,&=<>]*!|\[\d+\]|[\\/][^'!]*'[!#]|\.(?:xl\w+|ods|csv)'?[!#]"
)
_FORMULA_TAG = re.compile(r"f|formula\d?|definedName|calculatedColumnFormula|totalsRowFormula")
_OUTSIDE_PART = re.compile(
    r"xl/(?:externalLinks|macrosheets|queryTables|embeddings)/[^/]+|xl/(?:connections|vbaProject)\.\w+"
)


@dataclass(frozen=True, slots=True)
class Returned:
    content: bytes
    notes: tuple[str, ...] = ()  # for the asker


def prepared(
    name: str, content: bytes, given: Mapping[str, Path], bundles: Sequence[Path], language: Language
) -> Returned:
    """`given` are the workbooks that the program had, and `bundles` its tables. Raises Unreadable."""
    sources = {each: XlsxPackage(path.read_bytes(), LIMITS) for each, path in given.items() if zipfile.is_zipfile(path)}
    made = XlsxPackage(content, LIMITS)
    notes = [*_losses(name, made, sources, language)]
    known = {formula for source in sources.values() for formula in _formulas(source.archive)}
    if new := _formulas(made.archive) - known:
        data = {*_texts_of_tables(bundles), *(text for source in sources.values() for text in _texts_of(source))}
        if unsafe := {formula for formula in new if _reaches_out(formula) or formula.strip() in data}:
            content, cells = _as_text(content, unsafe)
            notes += [AS_TEXT(language, name=name, cells=some(cells))] if cells else []
            made = XlsxPackage(content, LIMITS)
    had = {part for source in sources.values() for part in _outside_parts(source.archive)}
    if any(map(_reaches_out, _formulas(made.archive) - known)) or _outside_parts(made.archive) - had:
        raise Unreadable(REACHES_OUT)
    if made.results:
        content, is_complete = recalculated(content) or (content, False)
        notes += [] if is_complete else [NOT_RECALCULATED(language, name=name)]
    return Returned(content, tuple(notes))


def _reaches_out(formula: str) -> bool:
    return bool(_OUTWARD.search(_TEXTS.sub('""', formula)))


def _formulas(archive: Archive) -> set[str]:
    """Of cells, names, rules and charts. The XML is parsed, since a program may have spelled it in any way."""
    found = set()
    for part in archive.names:
        with suppress(ElementTree.ParseError):  # such as a picture
            for _, element in ElementTree.iterparse(io.BytesIO(archive.read(part))):
                if element.text and _FORMULA_TAG.fullmatch(element.tag.rpartition("}")[2]):
                    found.add(element.text)
                element.clear()
    return found


def _outside_parts(archive: Archive) -> set[str]:
    return {re.sub(r"\d", "", part) for part in archive.names if _OUTSIDE_PART.fullmatch(part)}


def _texts_of(source: XlsxPackage) -> Iterator[str]:
    """The texts that begin like formulas, without the equals sign."""
    names = ("xl/sharedStrings.xml", *source.parts.values())
    for xml in (source.archive.read(part) for part in names if part in source.archive.names):
        yield from (html.unescape(text.decode()).strip() for text in re.findall(rb"[<:]t\b[^<>]*>\s*=([^<>]+)", xml))


def _texts_of_tables(bundles: Sequence[Path]) -> Iterator[str]:
    for frame in Tables.among(bundles).values():
        texts: list[Any] = list(frame.columns)
        for _, cells in frame.select_dtypes(["str", "object"]).items():
            texts += cells[cells.astype(str).str.match(r"\s*=", na=False)].tolist()
        yield from (text.strip()[1:].strip() for text in texts if text.strip().startswith("="))


def _as_text(content: bytes, formulas: set[str]) -> tuple[bytes, list[str]]:
    import openpyxl

    has_macros = "xl/vbaProject.bin" in Archive(content).names
    book, cells = openpyxl.load_workbook(io.BytesIO(content), keep_vba=has_macros, rich_text=True), []
    for cell in (cell for sheet in book.worksheets for cell in sheet._cells.values() if cell.data_type == "f"):
        text = getattr(cell.value, "text", cell.value)  # an array formula is an object
        if isinstance(text, str) and text[1:] in formulas:
            cell.value = text
            cell.data_type, cell.quotePrefix = "s", True
            cells.append(cell.coordinate)
    book.save(saved := io.BytesIO())
    return saved.getvalue(), cells


def _losses(name: str, made: XlsxPackage, sources: Mapping[str, XlsxPackage], language: Language) -> Iterator[str]:
    """Against the workbook that it is a copy of, which its name or the names of its sheets show."""
    for source, package in sources.items():
        if source == name or 2 * len(package.parts.keys() & made.parts.keys()) >= len(package.parts):
            before, after = _extras(package.archive), _extras(made.archive)
            if lost := [kind(language) for kind in before if after[kind] < before[kind]]:
                yield LOST(language, name=name, parts=("、" if language == "zh" else ", ").join(lost))
                return


def _extras(archive: Archive) -> dict[Phrase, int]:
    counts = {
        kind: sum(bool(re.fullmatch(pattern, part)) for part in archive.names) for kind, pattern in _PARTS.items()
    }
    drawings = (archive.read(part) for part in archive.names if re.fullmatch(r"xl/drawings/[^/]+\.xml", part))
    return counts | {_SHAPES: sum(len(re.findall(rb"[<:]sp[ >]", xml)) for xml in drawings)}
