"""What a person sees in a document is what the model is shown, or is named as unread."""

import datetime
import io
from pathlib import Path

import pytest
from pptx import Presentation
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from agent.materials.documents import _read
from agent.materials.documents.overview import whole_text
from agent.materials.documents.printed.layout import Box, PageLayout, Word
from agent.materials.kinds import kind_of
from tests.fakes.files import paragraph, pdf, word

SAMPLES = Path(__file__).parents[1] / "samples"
MATH = 'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'


@pytest.fixture
def shown(tmp_path):
    def shown(name, content):
        (path := tmp_path / name).write_bytes(content)
        return whole_text(_read(kind_of(name, path), path))

    return shown


def run(text, look=""):
    return f"<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>"


def at(x, y, text, size=10, before=""):
    return f"q {before} BT /Plain {size} Tf {x} {y} Td ({text}) Tj ET Q\n"


def drawn(*parts):
    return pdf("", drawing="".join(parts).encode())


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("struck.docx", "The deposit is [struck out: 500] 650 euros.\n\nNotice is [struck out: 30] 60 days."),
        ("tickboxes.docx", "Renews automatically: ☐ Yes ☒ No\n\nInsured: ☑ Yes ☐ No"),
        ("equation.docx", "fee=(balance×17)/365 and is billed monthly.\n\nThe rate is capped at 8.5% a year."),
        ("chart.docx", "|  | Returns |\n| --- | --- |\n| North | 317 |\n| South | 842 |"),
        ("altchunk.docx", "The renewal price is 4,870 euros."),
        ("Redline.docx", "[deleted by Landlord: three] [added by Landlord: six] months"),
        ("deck.pptx", "Team plan: [struck out: $59] $49 a seat\n\n[slide 2]\n[hidden slide"),
        ("statement.pdf", "| 02 Mar | Birch Ltd | 410.00 |  |\n| 05 Mar | Cobalt Ltd |  | 1,250.00 |"),
        ("labels.pdf", "140 euros a night.\n2\n[page 4 of the file is printed as page 2]"),
        ("quote-qp.eml", "the total will be 12,750 € with delivery."),
    ],
)
def test_a_sample(shown, name, wanted):
    assert wanted in shown(name, (SAMPLES / name).read_bytes())


@pytest.mark.parametrize(
    ("inside", "wanted"),
    [
        (run("$120") + run("1", '<w:vertAlign w:val="superscript"/>') + run("5 seats"), "$120^1 5 seats"),
        (run("the 2") + run("nd", '<w:vertAlign w:val="superscript"/>'), "the 2nd"),
        (run("30", "<w:vanish/>") + run("60") + run("0", '<w:strike w:val="0"/>'), "[hidden: 30] 600"),
        (run("30", '<w:rStyle w:val="Old"/>') + run("60"), "[struck out: 30] 60"),
        (
            f"{run('Pay $1,')}<w:del>{run('2')}</w:del><w:ins>{run('5')}</w:ins>{run('00.')}",
            "Pay [deleted: $1,200] [added: $1,500].",
        ),
        (f"{run('Pay 50')}<w:ins>{run('0')}</w:ins>", "Pay [deleted: 50] [added: 500]"),
        (f"{run('Pay ')}<w:ins>{run('50')}</w:ins>", "Pay [added: 50]"),
        (f'{run("Total: ")}<w:fldSimple w:instr="=SUM(ABOVE)">{run("850")}</w:fldSimple>', "Total: 850"),
        (f"<w:r><w:instrText>PAGEREF 7</w:instrText></w:r>{run('12')}", "12"),
        ("<w:r><w:fldChar><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData></w:fldChar></w:r>", "☒"),
        (
            f"<m:oMath {MATH}><m:t>2</m:t><m:f><m:num><m:t>1</m:t></m:num><m:den><m:t>2</m:t></m:den></m:f></m:oMath>",
            "2(1/2)",
        ),
        (f"<w:smartTag><w:unheardOf>{run('77')}</w:unheardOf></w:smartTag>", "77"),
        ("<w:r><w:object/></w:r>", "[not read: embedded object 1]"),
    ],
)
def test_a_paragraph_of_word(shown, inside, wanted):
    styles = '<w:style w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>'
    assert shown("a.docx", word(f"<w:p>{inside}</w:p>", styles=styles)) == wanted


def test_word_keeps_notes_and_a_row_that_starts_in_its_second_column(shown):
    def row(*cells, settings=""):
        return f"<w:tr><w:trPr>{settings}</w:trPr>{''.join(f'<w:tc>{paragraph(cell)}</w:tc>' for cell in cells)}</w:tr>"

    years = row("2025", "2026", settings='<w:gridBefore w:val="1"/>')
    noted = f'<w:p>{run("Fee 120")}<w:r><w:footnoteReference w:id="7"/></w:r></w:p>'
    notes = f'<w:footnote w:id="7">{paragraph("Before tax.")}</w:footnote>'

    assert shown("a.docx", word(f"<w:tbl>{years}{row('Rent', '10', '12')}</w:tbl>{noted}", footnotes=notes)) == (
        "|  | 2025 | 2026 |\n| --- | --- | --- |\n| Rent | 10 | 12 |\n\n"
        "Fee 120 [footnote 1]\n\n[footnote 1] Before tax."
    )


def test_a_slide_keeps_a_raised_mark_and_its_charts_dates_shares_and_x_values(shown):
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "$120"
    (mark := slide.shapes.title.text_frame.paragraphs[0].add_run()).text = "1"
    mark.font._element.set("baseline", "30000")
    dated, scattered = CategoryChartData(number_format="0%"), XyChartData()
    dated.categories = [datetime.date(2026, 1, 1)]
    dated.add_series("Margin", [0.315])
    scattered.add_series("Trials").add_data_point(2.5, 40)
    slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 10, 99, 99, dated)
    slide.shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, 0, 20, 99, 99, scattered)
    deck.save(saved := io.BytesIO())
    lines = shown("a.pptx", saved.getvalue()).splitlines()

    assert {"# $120^1", "| 2026-01-01 | 31.5% |", "| Trials X | Trials Y |", "| 2.5 | 40 |"} <= set(lines)


@pytest.mark.parametrize(
    ("parts", "wanted"),
    [
        ((at(20, 700, "$120"), at(42.2, 704, "1", 6), at(48, 700, " a seat")), "$120^1 a seat"),
        ((at(20, 700, "3060 days"), "20 703 m 31 703 l S\n"), "[struck out: 30] 60 days"),
        ((at(20, 700, "3060 days"), "20 698 m 31 698 l S\n"), "3060 days"),  # underlined
        (("0.9 g 20 703 11 1 re f 0 g\n", at(20, 700, "3060 days")), "3060 days"),  # on a pale ground
        ((at(20, 700, "30", before="1 g"), at(31.2, 700, "60 days")), "[hidden: 30] 60 days"),
        (("0 690 99 30 re f\n", at(20, 700, "30 days", before="1 g")), "30 days"),  # white on black
        ((at(20, 700, "30", before="3 Tr"), at(31.2, 700, "60 days")), "[hidden: 30] 60 days"),
    ],
)
def test_a_line_of_a_pdf(shown, parts, wanted):
    assert shown("a.pdf", drawn(*parts)) == wanted


CELLS = [
    *((20, 700, "Payee"), (200, 700, "Out"), (300, 700, "In")),
    *((20, 685, "Birch"), (240, 685, "410.00")),
    *((20, 670, "Cobalt"), (335, 670, "1,250.00")),
]


@pytest.mark.parametrize("turned", ["", "0 1 -1 0 720 0 cm\n"], ids=["upright", "sideways"])
@pytest.mark.parametrize("cells", [CELLS, sorted(CELLS, key=lambda c: (c[0] // 100, -c[1]))], ids=["rows", "columns"])
def test_a_table_without_rules_keeps_its_columns_however_it_is_drawn(shown, cells, turned):
    assert shown("a.pdf", drawn(turned, *(at(*cell) for cell in cells))).splitlines() == [
        *("| Payee | Out | In |", "| --- | --- | --- |", "| Birch | 410.00 |  |", "| Cobalt |  | 1,250.00 |")
    ]


def test_a_table_that_goes_on_keeps_the_column_that_is_empty_on_this_page():
    def words(*cells):
        return [Word(text, Box(x, y, x + 5 * len(text), y + 11)) for x, y, text in cells]

    layout = PageLayout()
    first = layout.text(words(*CELLS, (20, 650, "1"), (60, 650, "Before tax")))
    second = layout.text(words((20, 700, "Dune"), (335, 700, "75.00"), (20, 685, "Elm"), (335, 685, "20.00")))

    assert first.endswith("| Cobalt |  | 1,250.00 |\n1 Before tax")
    assert second.startswith("| Dune |  | 75.00 |")


def test_columns_that_take_turns_stay_apart_without_a_heading(shown):
    assert shown("a.pdf", drawn(*(at(*cell) for cell in CELLS[3:]))).startswith("| Birch | 410.00 |  |")


def test_a_wrapped_cell_stays_in_its_row(shown):
    cells = [(20, 700, "Cobalt Office"), (20, 688, "Supplies"), (200, 700, "75"), (20, 670, "Elm"), (200, 670, "62")]

    assert shown("a.pdf", drawn(*(at(*cell) for cell in cells))).startswith("| Cobalt Office Supplies | 75 |")


def test_two_columns_of_prose_are_read_one_after_the_other(shown):
    lines = [f"In the year {year} the firm sold more than before" for year in range(2020, 2026)]
    page = drawn(*(at(20 + 300 * (place // 3), 700 - 12 * (place % 3), line) for place, line in enumerate(lines)))

    assert shown("a.pdf", page).splitlines() == lines
