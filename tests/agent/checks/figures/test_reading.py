from fractions import Fraction

import pytest

from agent.answers.moments import Moment
from agent.checks.figures import agrees, figures_in, rewritten, values_in


def one(text):
    (figure,) = values_in(text)
    return figure


@pytest.mark.parametrize(
    ("text", "written", "value", "unit"),
    [
        ("The net is **$1,198.50**.", "$1,198.50", "1198.5", "$"),
        ("We raised $1.2M last year", "$1.2M", 1_200_000, "$"),
        ("It cost EUR 3.4 billion", "EUR 3.4 billion", 3_400_000_000, "€"),
        ("Brutto 1.438,20 €", "1.438,20 €", "1438.2", "€"),
        ("It sold for $400 000.", "$400 000", 400_000, "$"),
        ("It sold for £12 500, net", "£12 500", 12_500, "£"),
        ("soit 1\u202f250\u202f400,50\xa0€", "1\u202f250\u202f400,50\xa0€", "1250400.5", "€"),
        ("a load of 25 000 kg", "25 000 kg", 25_000, "kg"),
        ("预算是3.5万元。", "3.5万元", 35_000, "¥"),
        ("共1亿2000万元", "1亿2000万元", 120_000_000, "¥"),
        ("合计三万五千元", "三万五千元", 35_000, "¥"),
        ("打85折", "85折", 85, "%"),
        ("增长了１２．５％", "１２．５％", "12.5", "%"),
        ("a loss of $(370)", "$(370)", -370, "$"),
        ("Working capital = -$1,561 million", "-$1,561 million", -1_561_000_000, "$"),
        ("It was −4 °C", "−4 °C", -4, "°C"),
        ("Allow 1 h 30 min.", "1 h 30 min", 90, "min"),
        ("需要2小时15分钟", "2小时15分钟", 135, "min"),
        ("at 180 km/h", "180 km/h", 180, "km/h"),
        ("an area of 12.5 m²", "12.5 m²", "12.5", "m²"),
        ("seats at $45 a month", "$45 a month", 45, "$/month"),
        ("a 30-day trial", "30-day", 30, "day"),
        ("There are 12 in the box", "12", 12, ""),
        ("Add 1 1/2 cups", "1 1/2", "3/2", ""),
        (r"so $\frac{3}{4}$ of them", r"\frac{3}{4}", "3/4", ""),
        (r"\[ \boxed{\$1{,}438.20} \]", r"\$1{,}438.20", "1438.2", "$"),
        (r"$v = 25 \text{ m/s}$", r"25 \text{ m/s}", 25, "m/s"),
        (r"about $6.02 \times 10^{23}$ atoms", r"6.02 \times 10^{23}", 602 * 10**21, ""),
        ("Please order 500 units", "500", 500, ""),
    ],
)
def test_a_figure_is_read_with_its_scale_and_unit(text, written, value, unit):
    (figure,) = figures_in(text)

    assert (figure.text, figure.value, figure.unit) == (written, Fraction(value), unit)
    assert text[figure.start : figure.end] == written


@pytest.mark.parametrize(
    "text",
    [
        "1. Open it\n2) Close it\n\n### 3. Done\n**Step 4:** rest\n1、打开",
        "Upgrade Python 3.11 to v3.12.1, or nginx 1.25.3 on 10.0.0.12:8080.",
        "It returns 404, then HTTP 503, then 502 Bad Gateway and exit code 137.",
        "See page 12, pp. 14-15, Table 3 and section 4.2 [1][2], or 第3页.",
        "Invoice INV-2041, ticket #8812 and order 77123 are in the Q3 FY2024 10-K.",
        "Read https://example.com/2024/05?id=7 or [this](/a/12), and mail bob42@example.com.",
        "Set `timeout=30`:\n```python\nx = 5 * 12\n```",
        "COVID-19, GPT-4, SHA-256, H2O, 5G, the 3rd try, UTC+2, 24/7, commit 3f9a2c1d.",
        "Call +44 20 7946 0958 or 415-555-0100.",
        "One day we may meet on Monday. 这十分重要，一块去吧。",
    ],
)
def test_a_number_that_names_something_is_no_claim(text):
    assert figures_in(text) == []


def test_dates_times_and_the_weekdays_beside_them_are_figures():
    figures = figures_in("Wednesday, 17 March 2027 at 2:30 pm, or 2027年3月18日（周四）下午3点")

    assert [figure.value for figure in figures] == [
        Moment(None, None, None, 2, None),
        Moment(2027, 3, 17, None, None),
        Moment(None, None, None, None, 14 * 3600 + 1800),
        Moment(2027, 3, 18, None, None),
        Moment(None, None, None, 3, None),
        Moment(None, None, None, None, 15 * 3600),
    ]


def test_a_figure_is_labelled_by_its_clause_or_its_row_and_column():
    reply = (
        "Net $1,198.50, VAT $239.70.\n\n| # | Item | Mass (kg) |\n|---|---|---|\n| 1 | Desk | 30 |\n| 2 | Lid | (2) |"
    )

    assert [(figure.label, figure.value, figure.unit) for figure in figures_in(reply)] == [
        ("Net $1,198.50", Fraction("1198.5"), "$"),
        ("VAT $239.70", Fraction("239.7"), "$"),
        ("Desk, Mass (kg)", 30, "kg"),
        ("Lid, Mass (kg)", -2, "kg"),
    ]


def test_the_ends_of_a_range_share_their_unit_and_scale():
    assert [(figure.value, figure.unit) for figure in figures_in("$1.2–1.5M, or 10-15%")] == [
        (1_200_000, "$"),
        (1_500_000, "$"),
        (10, "%"),
        (15, "%"),
    ]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Units 120 135 150", [120, 135, 150]),
        ("Buy 2 500 ml bottles", [2, 500]),
        ("Revenue $ 370 245", [370, 245]),
        ("$45 120.5% $12 300,000", [45, Fraction("120.5"), 12, 300_000]),
        ("Row 3 120 € 45", [3, 120, 45]),
        ("Q1 100 000", [1, 100_000]),
    ],
)
def test_a_space_does_not_join_the_cells_of_a_row(text, values):
    assert [figure.value for figure in values_in(text)] == values


def test_multiples_and_parts_are_read_from_words():
    values = values_in("It tripled, then halved. A tenth of it, an eighth more, and a fifth person.")

    assert [figure.value for figure in values] == [3, Fraction(1, 2), Fraction(1, 10), Fraction(1, 8)]


def test_materials_are_read_liberally():
    values = values_in("A dozen eggs, three hens, half a loaf, 三个人, `x=1e-05`\nchair,3,399.50")

    assert [figure.value for figure in values] == [12, 3, Fraction(1, 2), 3, Fraction(1, 10**5), 3, Fraction("399.5")]


@pytest.mark.parametrize(
    ("figure", "exact", "expected"),
    [
        ("$239.70", "239.70000000000002", True),
        ("$239.70", "239.71", False),
        ("$1.2M", "1234567", True),
        ("$1.2M", "1.2", False),
        ("$1,577 million", "capex in millions: 1577", True),
        ("1,200", "1234", False),
        ("about 1,200", "1234", True),
        ("about 100", "140", False),
        ("0", "0.4", False),
        ("90 hours", "90 minutes", False),
        ("1.5 hours", "90 minutes", True),
        ("90 hours", "90", True),
        ("$45", "€45", False),
        ("20%", "0.2", True),
        ("0.2", "20%", True),
        ("68 °F", "20 °C", True),
        ("down 5%", "-5.04", True),
        ("up 5%", "-5.04", False),
        ("2:30 pm", "14:30:00", True),
        ("2:30 am", "14:30", False),
        ("May 1", "2027-05-01", True),
        ("1 May 2026", "2027-05-01", False),
        ("Saturday", "2027-05-01", True),
    ],
)
def test_a_figure_agrees_with_what_it_fairly_rounds(figure, exact, expected):
    assert agrees(one(figure), one(exact)) is expected


@pytest.mark.parametrize(
    ("figure", "exact", "expected"),
    [
        ("$293.70", "239.7", "$239.70"),
        ("$7,650", "7560.0", "$7,560"),
        ("$12 500", "13250", "$13 250"),
        ("1\xa0483,20 €", "1438.2", "1\xa0438,20 €"),
        ("1.483,20 €", "1438.2", "1.438,20 €"),
        ("$250", "239.7", "$239.70"),
        ("$1.4M", "1234567", "$1.2M"),
        ("3.8万元", "35000", "3.5万元"),
        ("33.1%", "0.3456", "34.6%"),
        ("90 hours", "90 minutes", "1.5 hours"),
        ("1 h 30 min", "2.25 hours", "2 h 15 min"),
        ("-$20", "35", "$35"),
        (r"\$1{,}483.20", "1438.2", r"\$1{,}438.20"),
        ("3:30 PM", "14:30", "2:30 PM"),
        ("April 30th, 2027", "2027-05-01", "May 1st, 2027"),
        ("2027年4月30日", "2027-05-01", "2027年5月1日"),
        ("周五", "2027-05-01", "周六"),
    ],
)
def test_a_value_is_rewritten_in_the_format_of_the_figure(figure, exact, expected):
    assert rewritten(one(figure), one(exact)) == expected


def test_a_number_in_the_bracket_of_a_field_is_a_value_and_no_citation():
    assert [figure.text for figure in figures_in("@late_orders[17], as the log shows[2].")] == ["17"]
