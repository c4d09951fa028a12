"""Word documents, as Word shows them with all markup on. What is not known here is looked into, and never skipped."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from agent.materials.documents.markdown import read_markdown, table
from agent.materials.documents.marks import ADDED, DELETED, HIDDEN, LOWERED, RAISED, STRUCK, MarkedText, written
from agent.materials.documents.office.elements import Element, children, name_of, value_of
from agent.materials.documents.office.equations import equation
from agent.materials.documents.office.numbering import W, labels
from agent.materials.documents.office.package import OfficePackage
from agent.materials.documents.types import Document, is_large
from agent.materials.unreadable import DAMAGED, Unreadable, decode

MAX_SPAN = 63  # the columns that a table may have
NOTES = ("footnote", "endnote", "comment")

_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_CHANGES = {"del": DELETED, "moveFrom": DELETED, "ins": ADDED, "moveTo": ADDED}
_EFFECTS = {"vanish": HIDDEN, "strike": STRUCK, "dstrike": STRUCK}
_OFF = ("0", "false", "off")
# Fonts of pictures, whose letters stand for other signs.
_SYMBOLS = {
    "wingdings": dict(zip("\xfe\xfd\x78\xa8\x6f\x71\x72\xfc\xfb", "☑☒☒☐☐☐☐✓✗", strict=True)),
    "wingdings 2": dict(zip("\x52\x53\x54\xa3\x2a\x50\x4f", "☑☒☒☐☐✓✗", strict=True)),
    "symbol": dict(zip("\x2d\xb1\xb4\xb8\xa3\xb3\xb9\xbb\xb0\xb7\x6d\x44", "−±×÷≤≥≠≈°•μΔ", strict=True)),
}


def read_word(path: Path) -> Document:
    package = OfficePackage(path)
    return replace(read_markdown(_WordFile(package).text()), gaps=tuple(package.gaps), unit="paragraph")


class _WordFile:
    def __init__(self, package: OfficePackage) -> None:
        self._package = package
        self._part = min(name for name in package.archive.names if name.startswith("word/document"))
        self._body = package.xml(self._part)
        styles = package.xml("word/styles.xml")
        self._styles = {style.get(f"{W}styleId"): style for style in styles.iterfind(f"{W}style")}
        self._labels = dict(labels(self._body, package.xml("word/numbering.xml"), styles))
        self._cited: dict[str, dict[str, str]] = {kind: {} for kind in NOTES}  # each note's label, by its id
        self._lineage = cache(self._styles_behind)

    def text(self) -> str:
        if self._body.find(f"{W}body") is None:
            raise Unreadable(DAMAGED)
        body = list(self._blocks(self._body))
        return "\n\n".join([*self._margins(), *body, *self._notes()])

    def _margins(self) -> Iterator[str]:
        seen = set()
        for part in self._package.archive.names:
            if part.startswith(("word/header", "word/footer")):
                self._part = part
                words = " ".join(" ".join(self._blocks(self._package.xml(self._part))).split())
                if words not in seen and words and not re.fullmatch(r"\W*\d{1,3}\W*", words):  # not a page's number
                    seen.add(words)
                    yield f"[on each page: {words}]"

    def _notes(self) -> Iterator[str]:
        for kind in NOTES:
            self._part = f"word/{kind}s.xml"
            for note in self._package.xml(self._part):
                if label := self._cited[kind].get(note.get(f"{W}id")):
                    yield f"[{kind} {label}{_by(note)}] {' '.join(self._blocks(note))}"

    def _blocks(self, holder: Element, mark: str = "") -> Iterator[str]:
        for element in children(holder):
            match name_of(element):
                case "p":
                    yield from filter(None, [self._paragraph(element, mark)])
                case "tbl":
                    yield table(list(self._rows(element, mark)))
                case "altChunk":
                    yield self._chunk(self._package.target(self._part, element))
                case name:
                    yield from self._blocks(element, _CHANGES[name] + _by(element) if name in _CHANGES else mark)

    def _paragraph(self, paragraph: Element, mark: str) -> str:
        styles = self._lineage(value_of(paragraph, "pPr", "pStyle"))
        text = written(self._spans(paragraph, mark, styles)).replace("\xa0", " ").strip()
        if not text:
            return ""
        text = f"{self._labels[paragraph]} {text}" if self._labels.get(paragraph) else text
        level = _heading_level(paragraph, styles)
        return f"{'#' * min(level, 6)} {text}" if level else text

    def _rows(self, element: Element, mark: str) -> Iterator[list[str]]:
        above: list[str] = []
        for row in _within(element, "tr"):
            tracked = (each for each in row.iterfind(f"{W}trPr/*") if name_of(each) in _CHANGES)
            row_mark = next((_CHANGES[name_of(each)] + _by(each) for each in tracked), mark)
            cells = [""] * _count(value_of(row, "trPr", "gridBefore"))
            for cell in _within(row, "tc"):
                text = " ".join(self._blocks(cell, row_mark))
                if value_of(cell, "tcPr", "vMerge") in ("", "continue"):  # a cell merged downwards speaks for each row
                    text = text or "".join(above[len(cells) : len(cells) + 1])
                cells += [text, *[""] * (_count(value_of(cell, "tcPr", "gridSpan")) - 1)]
            yield (above := cells)

    def _spans(self, holder: Element, mark: str, styles: tuple[Element, ...]) -> Iterator[MarkedText]:
        for element in children(holder):
            match name := name_of(element):
                case "t" | "delText":
                    yield MarkedText(_in_font(element.text or "", holder.find(f"{W}rPr/{W}rFonts")), mark)
                case "r":
                    looks = (element, *self._lineage(value_of(element, "rPr", "rStyle")), *styles)
                    effect = _effect(looks)
                    if mark and effect in (RAISED, LOWERED):
                        yield MarkedText(effect, mark)
                    yield from self._spans(element, mark or effect, styles)
                case "ins" | "del" | "moveFrom" | "moveTo":
                    yield from self._spans(element, _CHANGES[name] + _by(element), styles)
                case "hyperlink" if (address := self._package.target(self._part, element)).startswith("http"):
                    spans = list(self._spans(element, mark, styles))
                    bare = written(spans).strip() in ("", address)
                    yield from spans if bare else (MarkedText("[", mark), *spans, MarkedText(f"]({address})", mark))
                case "footnoteReference" | "endnoteReference" | "commentReference":
                    cited = self._cited[kind := name.removesuffix("Reference")]
                    label = cited.setdefault(element.get(f"{W}id"), str(len(cited) + 1))
                    yield MarkedText(f" [{kind} {label}]")
                case _ if (shown := self._shown(element)) is not None:
                    yield MarkedText(shown, mark)
                case _ if not name.endswith("Pr"):
                    yield from self._spans(element, mark, styles)

    def _shown(self, element: Element) -> str | None:
        """For what shows something other than the text inside it."""
        match name := name_of(element):
            case "oMath" | "oMathPara":
                return equation(element)
            case "sym":
                return _in_font(chr(int(element.get(f"{W}char", "20"), 16) & 0xFF | 0xF000), element)
            case "checkBox":
                state = value_of(element, "checked")
                return "☐" if (value_of(element, "default") if state is None else state) in (None, *_OFF) else "☒"
            case "ddList":
                chosen = int(value_of(element, "result") or value_of(element, "default") or 0)
                return "".join(entry.get(f"{W}val") for entry in element.findall(f"{W}listEntry")[chosen : chosen + 1])
            case "drawing" | "pict" | "object":
                return "".join(f"\n\n{text}\n\n" for text in self._drawn(element) if text)
        return _SIGNS.get(name)

    def _drawn(self, holder: Element, size: Element | None = None) -> Iterator[str]:
        package, part = self._package, self._part
        if name_of(holder) == "object":
            yield package.gap("embedded object", None)
            return
        for element in children(holder):
            match name_of(element):
                case "extent":
                    size = element
                case "docPr" if element.get("descr"):
                    yield f"[picture: {' '.join(element.get('descr').split())}]"
                case "txbxContent":
                    yield from self._blocks(element)
                case "textpath":  # a watermark, or WordArt
                    yield element.get("string", "")
                case "pic":
                    yield package.picture(part, element, size, None) if self._is_in_body else ""
                case "imagedata" if self._is_in_body and _is_large_shape(holder):
                    yield package.gap("picture", None, package.target(part, element))
                case "graphicData" if any(name_of(each) in ("chart", "relIds") for each in element):
                    yield package.graphic(part, element, None)
                case _:
                    yield from self._drawn(element, size)

    @property
    def _is_in_body(self) -> bool:
        """A picture in the margins is a letterhead."""
        return self._part.startswith("word/document")

    def _chunk(self, part: str) -> str:
        """Another file, that Word shows as part of this one."""
        from agent.materials.documents.html import markdown_of
        from agent.materials.mail import body_of, parsed

        match part.rpartition(".")[2].lower() if part in self._package.archive.names else "":
            case "htm" | "html" | "xhtml":
                return markdown_of(self._package.archive.read(part))
            case "mht":
                return body_of(parsed(self._package.archive.read(part)))
            case "txt":
                return decode(self._package.archive.read(part))
        return self._package.gap("embedded document", None)

    def _styles_behind(self, style_id: str | None) -> tuple[Element, ...]:
        found: list[Element] = []
        while (style := self._styles.get(style_id)) is not None and style not in found:
            found.append(style)
            style_id = value_of(style, "basedOn")
        return tuple(found)


def _within(holder: Element, wanted: str) -> Iterator[Element]:
    """Rows and cells may be wrapped, as in a content control."""
    for element in children(holder):
        yield from [element] if name_of(element) == wanted else _within(element, wanted)


def _count(columns: str | None) -> int:
    return min(int(columns or 0), MAX_SPAN)


def _by(element: Element) -> str:
    return f" by {author}" if (author := element.get(f"{W}author")) else ""


def _heading_level(paragraph: Element, styles: tuple[Element, ...]) -> int:
    for holder in (paragraph, *styles):
        if named := re.fullmatch(r"title|heading (\d)", (value_of(holder, "name") or "").lower()):
            return int(named[1] or 1)
        if depth := value_of(holder, "pPr", "outlineLvl"):
            return (int(depth) + 1) % 10  # 9 is body text
    return 0


def _effect(looks: tuple[Element, ...]) -> str:
    """Of a run and then its styles, the first to mention a setting decides it."""
    settings = {
        name_of(each): each.get(f"{W}val", "") for holder in reversed(looks) for each in holder.iterfind(f"{W}rPr/*")
    }
    for name, mark in _EFFECTS.items():
        if settings.get(name, "0") not in _OFF:
            return mark
    lift = settings.get("position", "")
    if settings.get("vertAlign") == "superscript" or (lift.isdecimal() and int(lift) >= 6):  # in half points
        return RAISED
    return LOWERED if settings.get("vertAlign") == "subscript" else ""


def _in_font(text: str, font: Element | None) -> str:
    name = "" if font is None else font.get(f"{W}font") or font.get(f"{W}ascii") or ""
    if (signs := _SYMBOLS.get(name.lower())) is None:
        return text
    letters = (chr(ord(letter) - 0xF000) if "\uf000" <= letter <= "\uf0ff" else letter for letter in text)
    is_legible = name.lower() == "symbol"  # its digits and most of its signs are the usual ones
    return "".join(signs.get(each, each if is_legible or each.isspace() else "[symbol]") for each in letters)


def _is_large_shape(shape: Element) -> bool:
    sides = [re.search(rf"(?<!-){side}:([\d.]+)pt", shape.get("style", "")) for side in ("width", "height")]
    return not all(sides) or is_large(*(float(side[1]) for side in sides if side))
