"""Files as people send them, made in memory."""

import io
import zipfile

from pypdf import PdfWriter
from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    NameObject,
    NumberObject,
    RectangleObject,
    StreamObject,
    TextStringObject,
)

SCAN = object()  # a page that is one picture


def pdf(*pages, bookmarks=(), fields=None, password=None, drawing=b""):
    """A page is SCAN or text, in which a line that starts with "# " is set large and bold."""
    writer = PdfWriter()
    fonts = {
        name: _entries(Type="/Font", Subtype="/Type1", BaseFont=font)
        for name, font in (("Plain", "/Helvetica"), ("Bold", "/Helvetica-Bold"))
    }
    for text in pages:
        page = writer.add_blank_page(600, 800)
        page[NameObject("/Resources")] = _entries(Font=_entries(**fonts))
        content = StreamObject()
        content.set_data(drawing + (_PICTURE if text is SCAN else _typeset(text)))
        page.replace_contents(content.flate_encode())
    for title, number in bookmarks:
        writer.add_outline_item(title=title, page_number=number - 1)
    if fields:
        widgets = [writer.add_annotation(0, _field(name, value)).indirect_reference for name, value in fields.items()]
        writer.root_object[NameObject("/AcroForm")] = _entries(Fields=ArrayObject(widgets))
    if password is not None:
        writer.encrypt(password, "the owner's", algorithm="AES-128")
    return _saved(writer.write)


_PICTURE = b"q 600 0 0 800 0 0 cm BI /W 2 /H 1 /BPC 8 /CS /G ID \x40\xf0 EI Q"


def _typeset(text):
    lines = (
        f"/Bold 16 Tf ({line[2:]}) '" if line.startswith("# ") else f"/Plain 10 Tf ({line}) '"
        for line in text.splitlines()
    )
    return f"BT 18 TL 20 780 Td {' '.join(lines)} ET".encode()


def _field(name, value):
    kind, value = ("/Btn", "/Yes" if value else "/Off") if isinstance(value, bool) else ("/Tx", TextStringObject(value))
    place = RectangleObject((20, 20, 200, 40))
    return _entries(
        Subtype="/Widget", FT=kind, T=TextStringObject(name), V=value, AS=value, Rect=place, F=NumberObject(4)
    )


def _entries(**values):
    return DictionaryObject(
        {NameObject(f"/{key}"): NameObject(value) if type(value) is str else value for key, value in values.items()}
    )


def word(body, **parts):
    """`body` and any further parts, such as `numbering`, are WordprocessingML without their root element."""
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    parts = {"document": f"<w:body>{body}</w:body>", "styles": "", **parts}
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as package:
        for name, xml in parts.items():
            package.writestr(f"word/{name}.xml", f"<w:{name} {space}>{xml}</w:{name}>")
    return saved.getvalue()


def packed(**members):
    """A zip. In a member's name, `__` stands for the dot."""
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in members.items():
            package.writestr(name.replace("__", "."), content)
    return saved.getvalue()


def scan(*lines, form="PNG", pages=1):
    """A small picture of these lines, in which a tab moves on to the next column."""
    from PIL import Image, ImageDraw, ImageFont

    image = Image.new("RGB", (640, 60 * len(lines) + 40), "white")
    for row, line in enumerate(lines):
        for column, words in enumerate(line.split("\t")):
            ImageDraw.Draw(image).text((20 + 210 * column, 20 + 60 * row), words, "black", ImageFont.load_default(30))
    return _saved(lambda file: image.save(file, form, append_images=[image] * (pages - 1)))


def paragraph(text, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"


def workbook(adjust=lambda book: None, **sheets):
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    adjust(book)
    return _saved(book.save)


def picture(size=(40, 30), form="JPEG", mode="RGB", colour="navy", **options):
    from PIL import Image

    return _saved(lambda file: Image.new(mode, size, colour).save(file, form, **options))


def _saved(write):
    write(file := io.BytesIO())
    return file.getvalue()
