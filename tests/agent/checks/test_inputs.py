"""Which of a program's numbers come from its author's memory."""

import pytest

from agent.checks.figures import figures_in, values_in
from agent.checks.inputs import remembered_inputs


@pytest.mark.parametrize(
    ("formula", "remembered"),
    [
        ("4700 / 1024 ** 3", []),
        ("4700 / 2 ** 30", []),
        ("4700 * 10 ** -6", []),
        ("given ** 3 + given ** 0.5", []),
        ("given ** 8", ["8"]),
        ("given * 1.19 ** 2", ["1.19"]),
    ],
)
def test_the_powers_of_a_formula_are_no_inputs(formula, remembered):
    inputs = remembered_inputs(f"given = 4700\nprint({formula})", figures_in("It is 4,700."))
    assert [each.name for each in inputs] == remembered


@pytest.mark.parametrize(
    ("question", "formula", "remembered"),
    [
        ("Take 15% off 4,700.", "4700 * (100 - 15) / 100", []),
        ("4,700 元加 15% 的税", "4700 * (100.0 + 15) / 100", []),
        ("Take 15% off 4,700, and add postage.", "4700 * 0.85 + 100", ["100"]),
        ("What is my change from a note, on 15?", "100 - 15", ["100"]),
    ],
)
def test_a_hundred_per_cent_is_no_input(question, formula, remembered):
    assert [each.name for each in remembered_inputs(f"print({formula})", figures_in(question))] == remembered


@pytest.mark.parametrize(
    ("question", "formula"),
    [
        ("Take three quarters of 90, and then one-fifth of that.", "90 * 3 / 4 / 5"),
        ("90 的五分之三是多少？", "90 * 3 / 5"),
        ("It was 90, and has quadrupled.", "90 * 4"),
        ("It was 90, and is now a third off.", "90 - 90 / 3"),
        ("What do 90 kWh cost at 25 cents per kWh?", "90 * 0.25"),
        ("What is 3% of $400 000?", "400000 * 0.03"),
    ],
)
def test_a_value_is_given_however_the_question_words_it(question, formula):
    assert remembered_inputs(f"print({formula})", values_in(question)) == ()
