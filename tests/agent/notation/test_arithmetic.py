from fractions import Fraction

import pytest

from agent.notation import equations_in, evaluate, operands


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("0.1 + 0.2", Fraction(3, 10)),
        ("-2 ** 2 + 7 // 2 - 7 % 4", -4),
        ("round(sum([1.25, 2.5, 1e1]) / 3, 2)", Fraction("4.58")),
        ("max(1, abs(-3)) * min([4, 5]) + floor(2.5) + ceil(2.5)", 17),
        ("sqrt(2.25)", Fraction(3, 2)),
        ("log(exp(2))", pytest.approx(2)),
        ("1.0001 ** 36500", pytest.approx(38.4676, rel=1e-4)),
    ],
)
def test_a_formula_is_evaluated_exactly_where_it_can_be(formula, value):
    assert evaluate(formula) == value


@pytest.mark.parametrize(
    "formula",
    [
        *("", "1 +", "x + 1", "N0 + 1", "1,200 + 3", "1 / 0", "sqrt(-1)", "(-8) ** 0.5", "9 ** 9 ** 9", "1e99999"),
        *("round(1, 10 ** 9)", "abs()", "open(1)", "(1).real", "'a' * 3", "[1] * 3", "0x10", "2 ^ 3", "1 if 2 else 3"),
        pytest.param("(" * 999 + "1" + ")" * 999, id="deep"),
        pytest.param("1+" * 9999 + "1", id="long"),
    ],
)
def test_anything_else_is_refused(formula):
    with pytest.raises(ValueError, match=r"formula|domain"):
        evaluate(formula)


def test_operands_are_unsigned_and_in_order():
    assert operands("-1.5 * (2 - 1e3)") == [Fraction(3, 2), 2, 1000]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("3 × €1.250 + €250 = €4.000", 4000),
        ("So 20% of $1,198.50 is $239.70.", "239.7"),
        ("- Total: **12 x $45 = $540** a month", 540),
        ("(120 - 100) / 100 = 20%", 20),
        ("40 / 200 × 100 = 20%", 20),
        ("$1.2M + $300k = $1.5M", "1.5"),
        ("1.2 + 3.4 = $4.6M", "4.6"),
        ("2 h + 30 min = 2.5 h", "2.5"),
        ("1,234 × 3 ≈ 3,700", 3702),
        ("33.3 × 30 = 1,000", 999),
        ("10 -3 = 7", 7),
        ("1/3 = 0.33", "1/3"),
        ("100/4 = 25", 25),
        ("500 + (1,200) = (700)", -700),
        ("$540 = 12 × $45", 540),
        ("1200乘以3等于3600元", 3600),
        (r"\[ \frac{1{,}200 - 200}{4} \times 2^{3} = 2{,}000 \]", 2000),
        ("Net = 5 × 3\n    = 15", 15),
    ],
)
def test_a_true_sum_holds(text, value):
    (equation,) = equations_in(text)

    assert (equation.holds, equation.value) == (True, Fraction(value))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("3 × €1.250 + €250 = €4.100", 4000),
        ("20% of $1,198.50 is $293.70.", "239.7"),
        ("We need 3 × 4 = 13 chairs", 12),
        ("$1.2M × 2 = $2.4B", "0.0024"),
        ("40 / 200 = 0.2%", 20),
        ("1.5 × 4 = 6.2", 6),
        ("3 - 5 = 2", -2),
    ],
)
def test_a_false_sum_does_not(text, value):
    (equation,) = equations_in(text)

    assert (equation.holds, equation.value) == (False, Fraction(value))


def test_the_reading_that_holds_comes_first():
    (equation,) = equations_in("Also: 3 × €1.250 + €250 = €4.000.")

    assert equation.text == "3 × €1.250 + €250 = €4.000"
    assert [figure.numbers[0].value for figure in (*equation.operands, equation.result)] == [3, 1250, 250, 4000]


def test_each_side_of_a_chain_is_held_to_its_result():
    assert [each.holds for each in equations_in("(6 + 4) / 5 = 11 / 5 = 2.0")] == [True, False]
    assert [each.value for each in equations_in("3 + 4 = 7 × 2 = 14")] == [7, 14]


@pytest.mark.parametrize(
    "text",
    [
        "x + 2 + 3 = 10",
        "2x + 3 + 4 = 10",
        "Revenue - 5 × 3 = 20",
        "3 seats × 4 × 5 = 60",
        "14 seats at $45 × 12 = $7,560",
        "2 + 2 = 2y",
        "2L + 8 = 22",
        "2/5 is equal to 12.8 hectares",
        "The value minus 12 is 8",
        "3 + 4 = 2(1 + r)",
        r"\sqrt[3]{64} = 4",
        "2 + 2 = 3 + y",
        "7 / 2 = 3 remainder 1",
        "10 / 3 = 4 buses, rounded up",
        "$100 + 20% = $120",
        "log 100 + 1 = 3",
        "Ages 10-15 = 30%",
        "Day 1 = 3 × 4",
        "3 + 4 is 2 more than 5",
        "14:30 + 2 = 16:30",
        "1 / 0 = 5",
        "Tea is $5 and cake $6, so $12 in all.",
    ],
)
def test_what_is_not_wholly_written_out_is_left_alone(text):
    assert equations_in(text) == []
