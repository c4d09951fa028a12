import io
import sys
import time

import pytest
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from agent.materials.bounded import Bounds, bounded
from agent.materials.documents import read_document
from agent.materials.documents.printed.pdf import read_pdf
from agent.materials.unreadable import Unreadable
from tests.fakes.files import SCAN, paragraph, pdf, picture, word

PROSE = "The parties agree to what follows, and to nothing else."


@pytest.fixture
def read(tmp_path):
    async def read(name, content):
        (path := tmp_path / "kept").write_bytes(content)
        return await read_document(name, path)

    return read


def outline(document):
    return [(heading.title, heading.level, heading.page) for heading in document.outline]


async def test_a_pdf_gives_its_pages_bookmarks_and_scans(read):
    content = pdf("Eighteen jars", SCAN, "", "Nine lids", bookmarks=[("Jars", 1), ("Lids", 4)])
    document = await read("no suffix", content)

    assert [(page.number, page.text) for page in document.pages] == [
        *((1, "Eighteen jars"), (2, ""), (3, ""), (4, "Nine lids"))
    ]
    assert outline(document) == [("Jars", 1, 1), ("Lids", 1, 4)]
    assert document.unread == (2,)  # a blank page is no scan


async def test_without_bookmarks_the_outline_is_what_is_set_large(read):
    document = await read("a.pdf", pdf(f"# Terms\n{PROSE}", f"{PROSE}\n# Fees\n{PROSE}"))

    assert outline(document) == [("Terms", 1, 1), ("Fees", 1, 2)]
    assert document.pages[1].text[document.outline[1].start :].startswith("Fees")


async def test_a_form_locked_with_an_empty_password_gives_what_was_filled_in(read):
    content = pdf("Claim", fields={"Amount": "412.50", "Urgent": True, "Paid": False, "Remarks": ""}, password="")
    [page] = (await read("claim.pdf", content)).pages

    assert page.text.splitlines() == [
        "Claim",
        "[form field] Amount: 412.50",
        "[form field] Urgent: ticked (Yes)",
        "[form field] Paid: not ticked",
    ]


@pytest.mark.parametrize(
    ("name", "make", "reason"),
    [
        ("a.pdf", lambda: pdf("secret", password="pw"), "needs a password"),
        ("a.pdf", lambda: b"%PDF-1.4 and nothing more", "damaged"),
        ("a.pdf", lambda: pdf(*[""] * 2001), "2,001 pages, and I read 2,000 at most"),
        ("a.docx", lambda: word("<w:p>"), "damaged"),
        ("a.docx", lambda: word("")[:200], "damaged"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(100), "needs a password"),
        ("a.doc", lambda: b"\xd0\xcf\x11\xe0" + bytes(100), r"Word \(.docx\)"),
        ("a.txt", lambda: "北京".encode("utf-16")[:-1], "Save it again as UTF-8"),
    ],
)
async def test_a_refusal_gives_the_true_reason(read, name, make, reason):
    with pytest.raises(Unreadable, match=reason):
        await read(name, make())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux holds a process to its memory limit")
async def test_a_small_pdf_of_dense_drawings_is_not_called_damaged(tmp_path):
    (path := tmp_path / "plan.pdf").write_bytes(pdf("plan", drawing=b"0 0 m 9 9 l S\n" * 500_000))

    with pytest.raises(Unreadable, match="over 80 MB of memory"):
        await bounded(read_pdf, path, bounds=Bounds(megabytes=80))


async def test_a_parser_that_never_ends_is_ended():
    with pytest.raises(Unreadable, match="took over 1 s"):
        await bounded(time.sleep, 600, bounds=Bounds(seconds=1))


async def test_word_keeps_headings_clause_numbers_tables_and_tracked_changes(read):
    def clause(text, depth):
        return paragraph(text, f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr>')

    def row(*cells):
        return f"<w:tr>{''.join(f'<w:tc>{paragraph(cell)}</w:tc>' for cell in cells)}</w:tr>"

    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{label}"/></w:lvl>'
        for depth, (form, label) in enumerate([("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")])
    )
    heading = '<w:pStyle w:val="Heading1"/>'
    body = [
        *(paragraph("Term", heading), clause("One year.", 1), paragraph("An aside."), clause("It renews.", 1)),
        *(paragraph("Fees", heading), clause("They are:", 1), clause("fixed;", 2), clause("in euros.", 2)),
        f"<w:tbl>{row('Plan', 'Price')}{row('A|B', '1,200')}</w:tbl>",
        "<w:p><w:del><w:r><w:delText>30</w:delText></w:r></w:del><w:ins><w:r><w:t>45 days</w:t></w:r></w:ins></w:p>",
    ]
    content = word(
        "".join(body),
        numbering=f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>',
        styles='<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/>'
        '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>',
        header1=paragraph("Contract 77"),
    )
    document = await read("contract.bin", content)

    assert list(filter(None, document.pages[0].text.splitlines())) == [
        *("[on each page: Contract 77]", "# 1. Term", "1.1 One year.", "An aside.", "1.2 It renews."),
        *("# 2. Fees", "2.1 They are:", "(a) fixed;", "(b) in euros."),
        *("| Plan | Price |", "| --- | --- |", r"| A\|B | 1,200 |", "[deleted: 30] [added: 45 days]"),
    ]
    assert outline(document) == [("1. Term", 1, None), ("2. Fees", 1, None)]


async def test_slides_are_pages_with_their_tables_charts_and_notes(read):
    deck = Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(2))
    first.shapes.title.text = "Results"
    cells = first.shapes.add_table(1, 2, 0, 10, 99, 99).table.rows[0].cells
    cells[0].text, cells[1].text = "Margin", "31%"
    figures = CategoryChartData()
    figures.categories = ["Q1", "Q2"]
    figures.add_series("Sales", [10, 12.5])
    first.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 20, 99, 99, figures)
    first.notes_slide.notes_text_frame.text = "Unaudited"
    second.shapes.add_picture(io.BytesIO(picture((400, 300))), 0, 0)
    deck.save(saved := io.BytesIO())
    document = await read("deck.pptx", saved.getvalue())

    assert all(part in document.pages[0].text for part in ("| Margin | 31% |", "| Q2 | 12.5 |", "Notes: Unaudited"))
    assert (outline(document), document.unread) == ([("Results", 1, 1)], (2,))


async def test_html_is_what_a_reader_sees_with_merged_cells_in_line(read):
    page = """<meta charset="gbk"><style>p {}</style><table><tr><td><h2>价格</h2><script>track()</script>
        <table><tr><th>Zone<th>Plan<th>Price<tr><td rowspan=2>EU<td><b>Basic</b><td>100<sup>1</sup>
        <tr><td>Pro<td>250<tr><td colspan=2>All<td>350</table></table>"""
    document = await read("prices.html", page.encode("gbk"))

    assert document.pages[0].text.splitlines() == [
        *("## 价格", "", "| Zone | Plan | Price |", "| --- | --- | --- |"),
        *("| EU | Basic | 100^1 |", "| EU | Pro | 250 |", "| All |  | 350 |"),
    ]


@pytest.mark.parametrize("encoding", ["gbk", "big5", "utf-16", "utf-8-sig"])
async def test_a_page_that_names_no_encoding_is_decoded_as_any_text_is(read, encoding):
    words = "每人每年有二十五天假期，不可以延到下一年。"
    assert (await read("leave.html", f"<p>{words}</p>".encode(encoding))).pages[0].text.strip() == words


async def test_a_slack_canvas_is_a_fragment_that_names_no_encoding(read):
    canvas = '<div class="quip-canvas-content"><h1>计划</h1><ul><li>Ship — Friday</li></ul></div>'

    assert (await read("Plan", canvas.encode())).pages[0].text == "# 计划\n\n- Ship — Friday"


async def test_markdown_headings_are_not_looked_for_in_code_or_front_matter(read):
    text = "---\ntitle: x\n---\nGuide\n=====\n```sh\n# a comment\n~~~\n```\n## Setup ##\n"

    assert outline(await read("a.md", text.encode())) == [("Guide", 1, None), ("Setup", 2, None)]
    assert outline(await read("a.py", text.encode())) == []
