import subprocess
import sys
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.notation import Moment, Number, conversion, equations_in, figures_in, unit_named

seeded = settings(derandomize=True, max_examples=200, deadline=None, database=None)


def one(text):
    (figure,) = figures_in(text)
    return figure


def values(text):
    return [figure.numbers[0].value * figure.scale for figure in figures_in(text)]


@pytest.mark.parametrize(
    ("text", "written", "value", "unit"),
    [
        ("The net is **$1,198.50**.", "$1,198.50", "1198.5", "$"),
        ("We raised $1.2M last year", "$1.2M", 1_200_000, "$"),
        ("It cost EUR 3.4 billion", "EUR 3.4 billion", 3_400_000_000, "EUR"),
        ("It cost USD100", "USD100", 100, "USD"),
        ("or $5 CAD", "$5 CAD", 5, "CAD"),
        ("Brutto 1.438,20 €", "1.438,20 €", "1438.2", "EUR"),
        ("rund 1,5 Mio. €", "1,5 Mio. €", 1_500_000, "EUR"),
        ("about 45k€", "45k€", 45_000, "EUR"),
        ("It sold for £12 500, net", "£12 500", 12_500, "GBP"),
        ("soit 1\u202f250\u202f400,50\xa0€", "1\u202f250\u202f400,50\xa0€", "1250400.5", "EUR"),
        ("CHF 1'250.50", "CHF 1'250.50", "1250.5", "CHF"),
        ("₹12,34,567", "₹12,34,567", 1_234_567, "INR"),
        ("a load of 25 000 kg", "25 000 kg", 25_000, "kg"),
        ("预算是3.5万元。", "3.5万元", 35_000, "CNY"),
        ("共1亿2000万元", "1亿2000万元", 120_000_000, "CNY"),
        ("合计三万五千元", "三万五千元", 35_000, "CNY"),
        ("约两万人", "两万", 20_000, ""),
        ("增长百分之三十", "百分之三十", 30, "%"),
        ("打85折", "85折", 85, "%"),
        ("利润率为-12%", "-12%", -12, "%"),
        ("增长了１２．５％", "１２．５％", "12.5", "%"),
        ("共１，２００元", "１，２００元", 1200, "CNY"),
        ("a loss of $(370) million", "$(370) million", -370_000_000, "$"),
        ("Working capital = -$1,561 million", "-$1,561 million", -1_561_000_000, "$"),
        ("It was −4 °C", "−4 °C", -4, "°C"),
        ("Allow 1 h 30 min.", "1 h 30 min", 90, "min"),
        ("需要2小时15分", "2小时15分", 135, "min"),
        ("at 180 km/h", "180 km/h", 180, "km/h"),
        ("an area of 12.5 m²", "12.5 m²", "12.5", "m²"),
        ("seats at $45 a month", "$45", 45, "$"),
        ("a 30-day trial", "30-day", 30, "day"),
        ("There are 12 in the box", "12", 12, ""),
        ("Add 1 1/2 cups", "1 1/2", "3/2", ""),
        ("Add 1½ cups", "1½", "3/2", ""),
        ("twenty-five percent", "twenty-five percent", 25, "%"),
        ("two hundred and six thousand and one", "two hundred and six thousand and one", 206_001, ""),
        ("half a million", "half a million", 500_000, ""),
        ("two thirds of it", "two thirds", "2/3", ""),
        (r"so $\frac{3}{4}$ of them", r"\frac{3}{4}", "3/4", ""),
        (r"\[ \boxed{\$1{,}438.20} \]", r"\$1{,}438.20", "1438.2", "$"),
        (r"$12.5\%$", r"12.5\%", "12.5", "%"),
        (r"$v = 25 \text{ m/s}$", r"25 \text{ m/s}", 25, "m/s"),
        (r"about $6.02 \times 10^{23}$ atoms", r"6.02 \times 10^{23}", 602 * 10**21, ""),
        ("p=1e-05", "1e-05", "0.00001", ""),
        ("np.float64(2.5)", "2.5", "2.5", ""),
        ("{'net': -3.0}", "-3.0", -3, ""),
    ],
)
def test_a_figure_is_read_with_its_scale_and_unit(text, written, value, unit):
    figure = one(text)

    assert (figure.text, figure.numbers[0].value * figure.scale, figure.unit) == (written, Fraction(value), unit)


def test_a_number_keeps_its_precision_and_its_scale_apart():
    assert (one("$1.2M").numbers, one("$1.2M").scale) == ((Number(Fraction(6, 5), Fraction(1, 10)),), 10**6)
    assert one("2/3").numbers == (Number(Fraction(2, 3), Fraction(0)),)
    assert [figure.spelled for figure in figures_in("three, 3, 两, half")] == [True, False, True, True]


@pytest.mark.parametrize(
    ("text", "readings"),
    [
        ("1.250", "1.25 1250"),
        ("1,250", "1250 1.25"),
        ("0.250", "0.25"),
        ("1.234,50", "1234.5"),
        ("1.234.567", "1234567"),
        ("2,5", "2.5"),
        ("(1,200)", "-1200 1200 -1.2 1.2"),
        ("up (12%)", "12 -12"),
        ("float(12)", "12"),
        ("12 500", "12500 12 500"),
        ("-12 500", "-12500 -12 500"),
        ("12 500 €", "12500"),
        ("chair,3,399.50", "3399.5 3 399.5"),
        ("a,b\n12,340", "12340 12.34 12 340"),
    ],
)
def test_every_reading_is_given_and_the_likeliest_first(text, readings):
    assert [number.value for number in one(text).numbers] == [Fraction(each) for each in readings.split()]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,12,340,5", [12, 340, 5]),
        ("a,1.5,-2.5,3", [1.5, -2.5, 3]),
        ("(.375,0)", [0.375, 0]),
        ("10-15", [10, 15]),
        ("10元-15元", [10, 15]),
        ("$1-2M", [10**6, 2 * 10**6]),
        ("from 2020 to 5 million", [2020, 5 * 10**6]),
        ("| 3 | -4 |\n| 5 | 6 |", [3, -4, 5, 6]),
        ("45/60 passed in 2025/26", [45, 60, 2025, 26]),
        ("between one and two", [1, 2]),
        ("$5 for tea, $6 for cake", [5, 6]),
        ("Q1 100 000", [100_000]),
    ],
)
def test_neighbours_are_kept_apart(text, expected):
    assert values(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "1. Open it\n2) Close it\n\n### 3. Done\n1、打开",
        "Upgrade to v3.12.1, or nginx 1.25.3 on 10.0.0.12.",
        "Invoice INV-2041 is in the Q3 FY2024 10-K, 2024_report.xlsx and sales-2026-01-03.csv.",
        "Read https://example.com/2024/05?id=7 or [this](/a/12), and mail 42@example.com.",
        "COVID-19, GPT-4, H2O, 5G, commit 3f9a2c1d.",
        "You may ask someone in March. 这十分重要，一定去四川，三四个。",
    ],
)
def test_digits_in_a_name_are_no_figure(text):
    assert figures_in(text) == []


@pytest.mark.parametrize(
    ("text", "moments"),
    [
        ("2026-01-03", [(2026, 1, 3)]),
        ("03/04/2026", [(2026, 3, 4), (2026, 4, 3)]),
        ("21.02.2026", [(2026, 2, 21)]),
        ("3 March", [(None, 3, 3)]),
        ("3. März 2026", [(2026, 3, 3)]),
        ("Jan. 3rd, 2026", [(2026, 1, 3)]),
        ("March 2026", [(2026, 3)]),
        ("2026年1月3日", [(2026, 1, 3)]),
        ("2026-01-03T14:30:05Z", [(2026, 1, 3, 14, 30, 5)]),
        ("14:30", [(None, None, None, 14, 30)]),
        ("20:0", [(None, None, None, 20, 0)]),
        ("2:30", [(None, None, None, 2, 30), (None, None, None, 14, 30)]),
        ("2:30 pm", [(None, None, None, 14, 30)]),
        ("9 AM", [(None, None, None, 9)]),
        ("下午3点", [(None, None, None, 15)]),
        ("晚上八点半", [(None, None, None, 20, 30)]),
    ],
)
def test_dates_and_times(text, moments):
    figure = one(f"Due: {text}, then.")

    assert (figure.text, figure.numbers, figure.moments) == (text, (), tuple(Moment(*parts) for parts in moments))


@pytest.mark.parametrize(
    ("label", "scale", "unit"),
    [
        ("USD millions", 10**6, "USD"),
        ("in thousands of euros", 1000, "EUR"),
        ("$m", 10**6, "$"),
        ("£'000", 1000, "GBP"),
        ("万元", 10**4, "CNY"),
        ("percent", 1, "%"),
        ("hours", 1, "h"),
        ("m", 1, "m"),
        ("EUR per month", 1, "EUR"),
        ("km/h", 1, "km/h"),
        ("customers", 1, ""),
        ("", 1, ""),
    ],
)
def test_a_label_names_a_scale_and_a_unit(label, scale, unit):
    assert unit_named(label) == (scale, unit)


@pytest.mark.parametrize(
    ("source", "target", "factor"),
    [
        ("$", "USD", 1),
        ("CNY", "¥", 1),
        ("h", "min", 60),
        ("m/s", "km/h", Fraction(18, 5)),
        ("", "%", 100),
        ("EUR", "CNY", None),
        ("USD", "CAD", None),
        ("kg", "h", None),
        ("month", "day", None),
    ],
)
def test_conversion(source, target, factor):
    assert conversion(source, target) == factor


@seeded
@given(
    cents=st.integers(-(10**13), 10**13),
    marks=st.sampled_from([",.", ".,", " ,", "\u202f,", "'.", ("", "."), ("{,}", ".")]),
    frame=st.sampled_from(["It is {}.", "**{}**", "| a | {} |", "共{}元", "{} €", "x = {}\n", "EUR {}"]),
)
def test_a_number_is_read_back_from_any_notation(cents, marks, frame):
    whole, rest = divmod(abs(cents), 100)
    written = "-" * (cents < 0) + f"{whole:,}".replace(",", marks[0]) + f"{marks[1]}{rest:02}"

    assert one(frame.format(written)).numbers[0] == Number(Fraction(cents, 100), Fraction(1, 100))


PIECES = [
    *"0129.,-+/^()$€%=×:{} \n万三点半月ехk",
    "000",
    "12",
    r"\frac",
    "one ",
    "May ",
    " h ",
    "e9",
    "½",
    "²",
    "٣",
    "ſ",
]


@settings(seeded, max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_gives_figures_that_stand_in_it_in_order(text):
    done = 0
    for figure in figures_in(text):
        assert figure.text == text[figure.start : figure.end] != ""
        assert bool(figure.numbers) != bool(figure.moments)
        assert figure.start >= done or "frac" in text or "½" in text  # one sign may hold two figures
        done = figure.start + 1
    assert all(equation.text == text[equation.start : equation.end] for equation in equations_in(text))


def test_it_imports_no_heavy_library():
    code = "import sys, agent.notation; sys.exit(bool({'pandas', 'sympy', 'numpy'} & set(sys.modules)))"

    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
