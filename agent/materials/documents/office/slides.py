"""PowerPoint: a page for each slide, with its tables, the figures behind its charts, and the speaker's notes."""

from collections.abc import Iterator
from pathlib import Path

from agent.materials.documents.markdown import table
from agent.materials.documents.marks import HIDDEN, HIDDEN_SLIDE, LOWERED, RAISED, STRUCK, MarkedText, marked, written
from agent.materials.documents.office.elements import Element, children, name_of
from agent.materials.documents.office.equations import equation
from agent.materials.documents.office.package import OfficePackage
from agent.materials.documents.types import Document, Gap, Heading, Page, check_pages

DECK = "ppt/presentation.xml"

_TITLES = ("title", "ctrTitle")
_TRUE, _FALSE = ("1", "true"), ("0", "false")


def read_slides(path: Path) -> Document:
    package = OfficePackage(path)
    parts = [package.target(DECK, slide) for slide in package.xml(DECK).iterfind("{*}sldIdLst/{*}sldId")]
    check_pages(len(parts))
    pages, outline, unread = [], [], []
    for number, part in enumerate(parts, 1):
        title, text = _Slide(package, part, number).read()
        pages.append(Page(number, text))
        outline += [Heading(title, 1, number)] if title else []
        unread += [number] if _is_only_gaps(text.removeprefix(f"# {title}"), package.gaps) else []
    return Document(tuple(pages), tuple(outline), tuple(unread), tuple(package.gaps), unit="slide")


def _is_only_gaps(text: str, gaps: list[Gap]) -> bool:
    return {gap.stand_in for gap in gaps}.issuperset(text.partition("\n\nNotes: ")[0].strip().split("\n\n"))


class _Slide:
    def __init__(self, package: OfficePackage, part: str, number: int) -> None:
        self._package, self._part, self._number = package, part, number

    def read(self) -> tuple[str, str]:
        """Its title, and all its text."""
        slide = self._package.xml(self._part)
        layout = self._related(self._part, "slideLayouts")
        shapes = list(_shapes(slide, self._package.xml(layout)))
        heading = next((shape for shape in shapes if _role(shape) in _TITLES), None)
        title = "" if heading is None else " ".join(self._shape(heading).split())
        notes = _shapes(self._package.xml(self._related(self._part, "notesSlides")))
        spoken = "\n".join(_text(shape) for shape in notes if _role(shape) == "body").strip()
        parts = [
            HIDDEN_SLIDE if slide.get("show") in _FALSE else "",
            f"# {title}" if title else "",
            *(self._shape(shape) for shape in shapes if shape is not heading and _role(shape) != "sldNum"),
            *self._backdrop(slide, layout),
            f"Notes: {spoken}" if spoken else "",
        ]
        return title, "\n\n".join(part for part in parts if part.strip())

    def _related(self, part: str, folder: str) -> str:
        return next((target for target in self._package.links(part).values() if f"/{folder}/" in target), "")

    def _backdrop(self, slide: Element, layout: str) -> Iterator[str]:
        """Words that the layout and the master put on it, such as "All amounts in thousands"."""
        for part in (layout, self._related(layout, "slideMasters")):
            if slide.get("showMasterSp") in _FALSE:
                return
            slide = self._package.xml(part)
            yield from (_text(shape) for shape in _shapes(slide) if _role(shape) is None)

    def _shape(self, shape: Element) -> str:
        package, data = self._package, shape.find(".//{*}graphicData")
        if name_of(shape) == "pic":
            text = package.picture(self._part, shape, shape.find(".//{*}xfrm/{*}ext"), self._number)
        elif data is None:
            text = _text(shape)
        elif (grid := data.find("{*}tbl")) is not None:
            text = table(list(_rows(grid)))
        else:
            text = package.graphic(self._part, data, self._number)
        holders = (shape, *shape.iterancestors("{*}grpSp"))
        is_hidden = any(each.get("hidden") in _TRUE for holder in holders for each in holder.iterfind("*/{*}cNvPr"))
        return marked(text, HIDDEN * is_hidden)


def _shapes(slide: Element, layout: Element | None = None) -> Iterator[Element]:
    """From the top down. A placeholder that was not moved stands where its layout has it."""
    inherited = {} if layout is None else {_slot(shape): shape for shape in layout.iter("{*}sp") if _slot(shape)}

    def place(shape: Element) -> tuple[int, int]:
        corners = (each.find(".//{*}off") for each in (shape, inherited.get(_slot(shape), shape)))
        return next(((int(at.get("y")), int(at.get("x"))) for at in corners if at is not None), (0, 0))

    def within(group: Element) -> Iterator[Element]:
        for shape in sorted((each for each in children(group) if not name_of(each).endswith("Pr")), key=place):
            yield from within(shape) if name_of(shape) == "grpSp" else [shape]

    for tree in slide.iterfind("{*}cSld/{*}spTree"):
        yield from within(tree)


def _role(shape: Element) -> str | None:
    """None unless it is a placeholder."""
    return next((each.get("type", "") for each in shape.iterfind("*/*/{*}ph")), None)


def _slot(shape: Element) -> str | None:
    return next((each.get("idx", "0") for each in shape.iterfind("*/*/{*}ph")), None)


def _rows(grid: Element) -> Iterator[list[str]]:
    above: list[str] = []
    for row in grid.iterfind("{*}tr"):
        cells = enumerate(row.iterfind("{*}tc"))
        above = ["".join(above[at : at + 1]) if cell.get("vMerge") in _TRUE else _text(cell) for at, cell in cells]
        yield above


def _text(holder: Element) -> str:
    lines, counts = [], list[int]()  # of the numbered paragraphs at each level
    for paragraph in holder.iterfind("{*}txBody/{*}p"):
        line = written(_spans(paragraph)).replace("\xa0", " ")
        depth = min(next((int(each.get("lvl", 0)) for each in paragraph.iterfind("{*}pPr")), 0), 8)
        counts = [*counts, *[0] * depth, 0][: depth + 1]
        if line.strip() and (numbered := paragraph.find("{*}pPr/{*}buAutoNum")) is not None:
            counts[depth] = counts[depth] + 1 if counts[depth] else int(numbered.get("startAt", 1))
            is_lettered = numbered.get("type", "").startswith("alpha")
            line = f"{chr(ord('a') + (counts[depth] - 1) % 26) if is_lettered else counts[depth]}. {line}"
        elif line.strip():
            counts[depth] = 0
        lines.append(line)
    return "\n".join(lines)


def _spans(paragraph: Element) -> Iterator[MarkedText]:
    for element in children(paragraph):
        look = element.find("{*}rPr")
        if name_of(element) == "br":
            yield MarkedText("\n")
        elif name_of(element) == "m":
            yield MarkedText("".join(map(equation, element)))
        else:
            yield MarkedText(element.findtext("{*}t") or "", "" if look is None else _effect(look))


def _effect(look: Element) -> str:
    if look.get("strike", "noStrike") != "noStrike":
        return STRUCK
    lift = float(look.get("baseline", "0").removesuffix("%"))
    return RAISED if lift > 0 else LOWERED if lift < 0 else ""
