"""A stated answer against the checker's results."""

import pytest

from agent.answers.compare import Comparer
from agent.checks.stated import agrees, holds_in_order
from agent.tools.results import ProgramResult
from agent.types import Question


def one(value, unit="", label="it"):
    return ProgramResult(label, (value,), unit)


SAME = [
    ("$1,438.20", [one("1438.2", "USD")]),
    ("€4.000", [one("4000", "EUR")]),
    ("44.18", [one("44.176")]),
    ("3.8%", [one("0.038")]),
    ("3.80", [one("3.8", "%")]),
    ("$1.2 million", [one("1204000", "USD")]),
    ("1.2", [one("1.204", "USD millions")]),
    ("14.58 万元", [one("145800", "元")]),
    ("90 minutes", [one("1.5", "hours")]),
    ("706 units", [one("706 units")]),
    ("$400 under budget", [one("-400", "USD")]),
    ("2/3", [one("0.6666666666667")]),
    ("15 November 2027", [one("2027-11-15")]),
    ("9:30 pm", [one("21:30")]),
    ("Ann", [ProgramResult("order", ("Ann", "Dee", "Cal")), one("Ann")]),
    ("Ann, Dee, Cal", [ProgramResult("order", ("Ann", "Dee", "Cal"))]),
    ("90, 2", [one("90"), one("2")]),
    ("Y = 2, X = 90", [one("90", label="X"), one("2", label="Y")]),
    ("兔 12 只，鸡 23 只", [one("23", label="鸡的数量"), one("12", label="兔的数量")]),
    ("2√3", [one("3.464101615138")]),
    ("$120 (15%)", [one("120", "USD"), one("15", "%")]),
    ("Plan B, by $120", [one("Plan B"), one("120", "USD")]),
    ("(B)", [one("(B) right midfielder")]),
    ("Yes", [one("yes")]),
]
DIFFERENT = [
    ("44.170", [one("44.176")]),
    ("hens 12, rabbits 23", [one("23", label="hens"), one("12", label="rabbits")]),
    ("rabbits 23, hens 12", [one("23", label="hens"), one("12", label="rabbits")]),
    ("x = 5", [one("-5")]),
    ("Plan B by $30", [one("A"), one("30")]),
    ("$1,250", [one("1.25", "USD")]),
    ("√2", [one("2")]),
    ("9.11", [one("9.8")]),
    ("400", [one("-400")]),
    ("-$400 in all", [one("400")]),
    ("€806,154", [one("806154", "CNY")]),
    ("$1.2 billion", [one("1204000", "USD")]),
    ("90 minutes", [one("90", "hours")]),
    ("2, 90", [one("90"), one("2")]),
    ("Dee", [one("Ann")]),
    ("Ann or Dee", [one("Ann")]),
    ("Ann", [ProgramResult("order", ("Ann", "Dee", "Cal"))]),
    ("Ann, Cal, Dee", [ProgramResult("order", ("Ann", "Dee", "Cal"))]),
    ("1, 3", [ProgramResult("all", ("1", "2", "3"))]),
    ("Plan A, by $120", [one("Plan B"), one("120", "USD")]),
    ("11 or 12", [one("11")]),
    ("16 November 2027", [one("2027-11-15")]),
    ("No", [one("yes")]),
    ("the 15th of next month", [one("2027-11-15")]),
]


@pytest.mark.parametrize(
    ("stated", "results"), SAME + DIFFERENT, ids=lambda each: each if isinstance(each, str) else ""
)
async def test_it_agrees_only_where_every_part_is_a_result(stated, results):
    comparer = Comparer()
    try:
        assert await agrees(stated, results, Question("Work it out."), comparer) == ((stated, results) in SAME)
    finally:
        await comparer.aclose()


@pytest.mark.parametrize(
    ("stated", "results", "is_held"),
    [
        ("Ann takes 5, and Bob the other 3", [one("5", label="Ann"), one("3", label="Bob")], True),
        ("Bob 5, Ann 3", [one("5", label="Ann"), one("3", label="Bob")], False),
        ("Ann is a knave and Bob a knight", [one("knave", label="Bob"), one("knight", label="Ann")], False),
        ("Yes, at 1200", [one("no", label="affordable"), one("1200", label="cost")], False),
        ("17, not 15", [one("15")], False),
        ("First Ann, then Bob", [ProgramResult("order", ("Ann", "Bob"))], True),
        ("First Bob, then Ann", [ProgramResult("order", ("Ann", "Bob"))], False),
    ],
)
def test_a_reworded_answer_must_hold_every_value_in_its_place(stated, results, is_held):
    assert holds_in_order(stated, results) is is_held
