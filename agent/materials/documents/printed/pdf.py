"""PDF: the text of each page, with what was filled in or typed onto it, and pictures of the pages that have none."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pypdfium2
from pypdfium2 import raw

from agent.materials.documents.marks import FROM_A_SCAN, PRINTED_AS
from agent.materials.documents.printed.layout import Box, PageLayout
from agent.materials.documents.printed.pdf_headings import Typography
from agent.materials.documents.printed.pdf_page import PageContent
from agent.materials.documents.types import Document, Gap, Heading, Page, check_pages, is_large
from agent.materials.images import LONGEST_SIDE, encoded
from agent.materials.unreadable import DAMAGED, LOCKED, Unreadable

if TYPE_CHECKING:
    from PIL.Image import Image

FEW_CHARACTERS = 200  # a scan may still carry a stamp or a page number as text
DRAWN_OBJECTS = 100  # so many on a page without text are letters saved as outlines, or a drawing
PAGES_AT_A_TIME = 200  # PDFium keeps all that it has parsed until the file is closed

_PLAINER = {"\r": "", "\0": "", "\ufffe": "-", "\x02": "-", "\xa0": " ", "ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff"}
_COMMENTS = (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_HIGHLIGHT)


def read_pdf(path: Path) -> Document:
    with closing(_open(path)) as pdf:
        check_pages(length := len(pdf))
        bookmarks = list(_bookmarks(pdf))
    typography, layout = Typography(), PageLayout()
    pages, unread, scanned, gaps = [], [], [], list[Gap]()
    for first in range(0, length, PAGES_AT_A_TIME):
        with closing(_open(path)) as pdf:
            for number in range(first + 1, min(first + PAGES_AT_A_TIME, length) + 1):
                with closing(pdf[number - 1]) as page, closing(page.get_textpage()) as letters:
                    printed = letters.get_text_range()
                    if len(bookmarks) < 2:
                        typography.observe(number, printed, letters)
                    content = PageContent(page, letters)
                    lines = [content.text(layout), *_annotations(pdf, page)]
                    if _is_picture(page, printed, content):
                        unread.append(number)
                    elif content.has_text_layer:
                        scanned.append(number)
                        lines.insert(0, FROM_A_SCAN)
                    else:
                        for box in _insets(content, letters):
                            gaps.append(Gap(f"picture {len(gaps) + 1}", number, area=box))
                            lines.append(gaps[-1].stand_in)
                if (label := pdf.get_page_label(number - 1)) not in ("", str(number)) and any(lines):
                    lines.append(PRINTED_AS.format(number=number, label=label))
                pages.append(Page(number, _plain("\n".join(lines))))
    found = bookmarks if len(bookmarks) > 1 else typography.headings()
    outline = (_placed(_plain(title), level, pages[number - 1]) for title, level, number in found)
    return Document(tuple(pages), tuple(outline), tuple(unread), tuple(gaps), tuple(scanned))


def render_pages(path: Path, numbers: Sequence[int]) -> list[bytes]:
    pictures = []
    with closing(_open(path)) as pdf:
        for number in numbers:
            with closing(pdf[number - 1]) as page:
                pictures.append(encoded(page.render(scale=LONGEST_SIDE / max(page.get_size())).to_pil(), "JPEG"))
    return pictures


def render(path: Path, number: int, area: Sequence[float], longest_side: int) -> "Image":
    """A page, or an area of it at the same scale."""
    with closing(_open(path)) as pdf, closing(pdf[number - 1]) as page:
        bitmap = page.render(scale=longest_side / max(page.get_size()))
        image: Image = bitmap.to_pil().convert("RGB")
        if not area:
            return image
        to_bitmap = bitmap.get_posconv(page).to_bitmap
        xs, ys = zip(to_bitmap(*area[:2]), to_bitmap(*area[2:]), strict=True)
        return image.crop((max(min(xs), 0), max(min(ys), 0), min(max(xs), image.width), min(max(ys), image.height)))


def _open(path: Path) -> Any:
    try:
        pdf = pypdfium2.PdfDocument(path)
    except pypdfium2.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        raise Unreadable(LOCKED if locked else DAMAGED) from error
    pdf.init_forms()
    return pdf


def _plain(text: str) -> str:
    for odd, usual in _PLAINER.items():
        text = text.replace(odd, usual)
    return text.strip()


def _bookmarks(pdf: Any) -> Iterator[tuple[str, int, int]]:
    for bookmark in pdf.get_toc():
        target = bookmark.get_dest()
        index = target.get_index() if target else None
        if index is not None and index < len(pdf) and (title := bookmark.get_title().strip()):
            yield title, bookmark.level + 1, index + 1


def _placed(title: str, level: int, page: Page) -> Heading:
    return Heading(" ".join(title.split())[:200], level, page.number, max(page.text.find(title), 0))


def _is_picture(page: Any, printed: str, content: PageContent) -> bool:
    visible = "".join(printed[:2000].split())
    if sum(map(str.isprintable, visible.replace("\ufffd", ""))) < len(visible) / 2:
        return True  # its font does not say which letters it draws
    if len(visible) > FEW_CHARACTERS or content.has_text_layer:
        return False
    if not visible and raw.FPDFPage_CountObjects(page) > DRAWN_OBJECTS:
        return True
    width, height = page.get_size()
    covered = sum((box.right - box.left) * box.height for box in content.pictures)
    return bool(covered > width * height * (0.3 if visible else 0.05))


def _insets(content: PageContent, letters: Any) -> list[Box]:
    """The pictures that may show figures. One with text on it is a background."""
    large = (box for box in dict.fromkeys(content.pictures) if is_large(box.right - box.left, box.height))
    return [box for box in large if len(letters.get_text_bounded(*box).strip()) < FEW_CHARACTERS]


def _annotations(pdf: Any, page: Any) -> Iterator[str]:
    seen = set()  # the buttons of one choice are one field
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        subtype = raw.FPDFAnnot_GetSubtype(annotation)
        line = ""
        if subtype == raw.FPDF_ANNOT_WIDGET:
            line = _field(pdf.formenv, annotation)
        elif subtype in _COMMENTS and (words := _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")):
            line = f"[written on the page] {words}"
        raw.FPDFPage_CloseAnnot(annotation)
        if line and line not in seen:
            seen.add(line)
            yield line.replace("\r", " ")


def _field(form: Any, widget: Any) -> str:
    if not form:  # some tools drop the form when they merge files, and leave its fields on the page
        name, value = (_string(raw.FPDFAnnot_GetStringValue, widget, key) for key in (b"T", b"V"))
        return f"[form field] {name}: {value}" if value else ""
    name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, widget)
    value = _string(raw.FPDFAnnot_GetFormFieldValue, form, widget)
    if raw.FPDFAnnot_GetFormFieldType(form, widget) == raw.FPDF_FORMFIELD_CHECKBOX:
        state = _string(raw.FPDFAnnot_GetStringValue, widget, b"AS") or value
        value = "not ticked" if state in ("", "Off") else f"ticked ({state})"
    return f"[form field] {name}: {value}" if value else ""


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(size := getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw[:-2].decode("utf-16-le", errors="replace").strip()
