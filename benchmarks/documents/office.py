"""Documents in OpenDocument's flat XML, for LibreOffice to save as an office would."""

import base64
import io
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

_OASIS = {name: name for name in ("office", "text", "table", "style", "chart", "presentation")}
_OASIS |= {"draw": "drawing", "fo": "xsl-fo-compatible", "svg": "svg-compatible"}
_SPACES = " ".join(f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for key, name in _OASIS.items())
_SPACES += ' xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:ooow="http://openoffice.org/2004/writer"'
_LOOKS = {
    "raised": 'style:text-position="super 58%"',
    "struck": 'style:text-line-through-style="solid" style:text-line-through-type="single"',
    "bold": 'fo:font-weight="bold"',
}
_STYLES = "".join(
    f'<style:style style:name="{name}" style:family="text"><style:text-properties {look}/></style:style>'
    for name, look in _LOOKS.items()
) + (
    '<style:style style:name="right" style:family="paragraph"><style:paragraph-properties fo:text-align="end"/>'
    '</style:style><style:style style:name="ruled" style:family="table-cell">'
    '<style:table-cell-properties fo:border="0.5pt solid #000000" fo:padding="0.1cm"/></style:style>'
    '<style:style style:name="open" style:family="table-cell"><style:table-cell-properties fo:padding="0.2cm"/>'
    '</style:style><style:page-layout style:name="page"><style:page-layout-properties fo:margin="2cm"/>'
    "</style:page-layout>"
)


def saved(sources: Mapping[str, str | bytes], form: str) -> dict[str, bytes]:
    """By their new names. It needs `soffice`, with Writer, Impress and Math."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in sources.items():
            Path(scratch, name).write_bytes(content.encode() if isinstance(content, str) else content)
        command = ["soffice", f"-env:UserInstallation=file://{scratch}/profile", "--headless", "--convert-to", form]
        subprocess.run([*command, *sources], cwd=scratch, check=True, capture_output=True)
        return {(path := Path(scratch, name).with_suffix(f".{form}")).name: path.read_bytes() for name in sources}


def _document(kind: str, body: str, masters: str = "") -> str:
    return (
        f'<office:document {_SPACES} office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.{kind}">'
        f"<office:automatic-styles>{_STYLES}</office:automatic-styles><office:master-styles>{masters}"
        f"</office:master-styles><office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"
    )


def letter(*blocks: str, header: str = "", changes: str = "") -> str:
    master = (
        '<style:master-page style:name="Standard" style:page-layout-name="page">'
        f"<style:header>{paragraph(header)}</style:header></style:master-page>"
    )
    body = f"<text:tracked-changes>{changes}</text:tracked-changes>{''.join(blocks)}"
    return '<?xml version="1.0" encoding="UTF-8"?>' + _document("text", body, master)


def deck(*slides: Sequence[str]) -> str:
    """A slide is its frames' contents, from the top down."""

    def slide(contents: Sequence[str]) -> str:
        place = 'svg:x="2cm" svg:y="{}cm" svg:width="22cm" svg:height="5cm"'
        frames = (f"<draw:frame {place.format(1 + 6 * at)}>{each}</draw:frame>" for at, each in enumerate(contents))
        return f"<draw:page>{''.join(frames)}</draw:page>"

    return '<?xml version="1.0" encoding="UTF-8"?>' + _document("presentation", "".join(map(slide, slides)))


def paragraph(text: str) -> str:
    return f"<text:p>{text}</text:p>"


def heading(text: str) -> str:
    return f'<text:h text:outline-level="1">{styled("bold", text)}</text:h>'


def styled(look: str, text: str) -> str:
    return f'<text:span text:style-name="{look}">{text}</text:span>'


def footnote(text: str) -> str:
    return f'<text:note text:note-class="footnote"><text:note-body>{paragraph(text)}</text:note-body></text:note>'


def tracked(name: str, old: str, new: str, author: str) -> tuple[str, str]:
    """What stands in the text, and what goes to `letter` among its `changes`."""
    when = "<dc:date>2026-06-10T09:00:00</dc:date>"
    who = f"<office:change-info><dc:creator>{author}</dc:creator>{when}</office:change-info>"
    return (
        f'<text:change text:change-id="{name}-out"/><text:change-start text:change-id="{name}-in"/>{new}'
        f'<text:change-end text:change-id="{name}-in"/>',
        f'<text:changed-region text:id="{name}-out"><text:deletion>{who}{paragraph(old)}</text:deletion>'
        f'</text:changed-region><text:changed-region text:id="{name}-in"><text:insertion>{who}</text:insertion>'
        "</text:changed-region>",
    )


def table(rows: Sequence[Sequence[str]], look: str = "ruled", figures_from: int = 1) -> str:
    def cell(column: int, text: str) -> str:
        setting = 'text:style-name="right"' * (column >= figures_from)
        return f'<table:table-cell table:style-name="{look}"><text:p {setting}>{text}</text:p></table:table-cell>'

    lines = (f"<table:table-row>{''.join(map(cell, range(len(row)), row))}</table:table-row>" for row in rows)
    return f"<table:table>{'<table:table-column/>' * len(rows[0])}{''.join(lines)}</table:table>"


def column_sum(count: int, total: str) -> str:
    """A field that adds up the second column, under its heading."""
    return f'<text:table-formula text:formula="ooow:sum &lt;B2:B{count + 1}&gt;">{total}</text:table-formula>'


def text_box(*blocks: str) -> str:
    return f"<draw:text-box>{''.join(blocks)}</draw:text-box>"


def framed(content: str, height: float = 5) -> str:
    return paragraph(
        f'<draw:frame text:anchor-type="as-char" svg:width="12cm" svg:height="{height}cm">{content}</draw:frame>'
    )


def fraction(above: str, below: str) -> str:
    math = f"<mfrac><mn>{above}</mn><mn>{below}</mn></mfrac>"
    source = f'<annotation encoding="StarMath 5.0">{{{above}}} over {{{below}}}</annotation>'
    return f'<draw:object><math xmlns="http://www.w3.org/1998/Math/MathML"><semantics>{math}{source}</semantics></math></draw:object>'


def chart(name: str, values: Mapping[str, int]) -> str:
    """Bars, each labelled with its value."""
    last = len(values) + 1
    rows = "".join(
        f'<table:table-row><table:table-cell office:value-type="string">{paragraph(label)}</table:table-cell>'
        f'<table:table-cell office:value-type="float" office:value="{value}"/></table:table-row>'
        for label, value in values.items()
    )
    body = (
        '<chart:chart chart:class="chart:bar" svg:width="12cm" svg:height="5cm"><chart:plot-area>'
        f'<chart:axis chart:dimension="x"><chart:categories table:cell-range-address="local-table.$A$2:.$A${last}"/>'
        '</chart:axis><chart:series chart:style-name="labelled" chart:label-cell-address="local-table.$B$1" '
        f'chart:values-cell-range-address="local-table.$B$2:.$B${last}"/></chart:plot-area>'
        '<table:table table:name="local-table"><table:table-header-columns><table:table-column/>'
        "</table:table-header-columns><table:table-columns><table:table-column/></table:table-columns>"
        '<table:table-header-rows><table:table-row><table:table-cell/><table:table-cell office:value-type="string">'
        f"{paragraph(name)}</table:table-cell></table:table-row></table:table-header-rows>"
        f"<table:table-rows>{rows}</table:table-rows></table:table></chart:chart>"
    )
    labelled = (
        '<style:style style:name="labelled" style:family="chart">'
        '<style:chart-properties chart:data-label-number="value"/></style:style>'
    )
    return f"<draw:object>{_document('chart', body).replace(_STYLES, labelled)}</draw:object>"


def screenshot(text: str) -> str:
    image = Image.new("RGB", (960, 400), "white")
    ImageDraw.Draw(image).text((40, 160), text, "black", ImageFont.load_default(48))
    image.save(png := io.BytesIO(), "PNG")
    return (
        f"<draw:image><office:binary-data>{base64.b64encode(png.getvalue()).decode()}</office:binary-data></draw:image>"
    )
