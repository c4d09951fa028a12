"""No rule passes a spoiled answer, and none fails a respelled one, whatever the question says."""

from contextlib import aclosing
from datetime import date, timedelta
from decimal import Decimal

import pytest
import pytest_asyncio
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from agent.answers.compare import Comparer
from agent.evals.grading import grade
from agent.evals.types import Item

pytestmark = pytest.mark.asyncio(loop_scope="module")
seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)

QUESTIONS = st.sampled_from(
    [
        "What is it?",
        "Find all the values.",
        "Sort them in order.",
        "How much, in USD millions?",
        "What percent?",
        "多少万",
    ]
)
STATEMENTS = st.sampled_from(
    ["The final answer is {}.", "Let me see.\n\n**Answer:** {}", "So \\boxed{{{}}}", "答案是 {}。", "{}", "Answer: {}!"]
)
NUMBERS = st.builds(
    lambda digits, places: Decimal(digits).scaleb(-places), st.integers(-(10**9), 10**9), st.integers(0, 3)
)
MEMBERS = ["yes", "no", "unknown", "Ann", "Bob", "pear", "2", "90", "150", "-3", "0.5", "A", "B"]
LISTS = st.lists(st.sampled_from(MEMBERS), min_size=2, max_size=5)
DATES = st.dates(date(1950, 1, 1), date(2060, 1, 1))


def continental(number):
    return f"{number:,f}".translate(str.maketrans(",.", ".,"))


NUMBER_SPELLINGS = st.sampled_from(
    [
        "{:f}".format,
        "{:,f}".format,
        "{:.4f}".format,
        "{:e}".format,
        "${:,f}".format,
        "{:f} apples".format,
        "{:f}元".format,
        "about {:,f} km".format,
        "x = {:f}".format,
        "She has {:f} left".format,
        continental,
        lambda number: f"{continental(number)} €",
        lambda number: f"{number:,f}".replace(",", " "),
        lambda number: f"{number:,f}".replace(",", "'"),
        lambda number: f"{number:,f}".replace(",", "{,}").replace("-", "−"),
        lambda number: f"{number:f}".translate({code: code + 0xFEE0 for code in range(0x2D, 0x3A)}),
        lambda number: f"{number.scaleb(-3):f}k",
        lambda number: f"{number.scaleb(-4):f}万",
        lambda number: f"{number.scaleb(-6):f} million",
        lambda number: "{}/{}".format(*number.as_integer_ratio()),
        lambda number: f"{number:f} ({number - 1:f} + 1)",
    ]
)
LIST_SPELLINGS = st.sampled_from(
    [", ".join, ",".join, "; ".join, "、".join, " ".join, " and ".join, str, lambda members: f"({', '.join(members)})"]
)
DATE_SPELLINGS = st.sampled_from(
    ["%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%A, %B %d, %Y", "%d.%m.%Y", "%m/%d/%Y", "%Y年%m月%d日"]
)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def mark():
    async with aclosing(Comparer(deadline=60)) as comparer:

        async def mark(question, gold, reply):
            return (await grade(Item("1", question, gold), reply, comparer, None)).correct

        yield mark


@st.composite
def spoiled_numbers(draw):
    number = draw(NUMBERS)
    digit = Decimal(1).scaleb(draw(st.integers(number.as_tuple().exponent, max(0, number.adjusted()))))
    spoiled = draw(
        st.sampled_from([-number, number + digit, *(number.scaleb(by) for by in (-6, -3, -2, 1, 2, 3, 4, 6))])
    )
    assume(spoiled != number)
    return number, spoiled


@st.composite
def spoiled_lists(draw):
    members = draw(LISTS)
    at, other = draw(st.integers(0, len(members) - 1)), draw(st.sampled_from(MEMBERS))
    changed = [members[:at] + replaced + members[at + 1 :] for replaced in ([], [other], [members[at], other])]
    spoiled = draw(st.permutations(members) | st.sampled_from(changed))
    assume(spoiled != members)
    return members, spoiled


@seeded
@given(QUESTIONS, STATEMENTS, spoiled_numbers(), NUMBER_SPELLINGS)
async def test_no_rule_passes_another_sign_scale_or_digit(mark, question, statement, numbers, spell):
    gold, spoiled = numbers
    assume(spell(spoiled).strip(" €") not in (f"{gold:f}", f"{gold:,f}"))  # 1.250 spells two numbers

    assert await mark(question, f"{gold:f}", statement.format(spell(spoiled))) is not True


@seeded
@given(QUESTIONS, STATEMENTS, spoiled_lists(), LIST_SPELLINGS)
async def test_no_rule_passes_another_order_or_member(mark, question, statement, lists, spell):
    gold, spoiled = lists

    assert await mark(question, ", ".join(gold), statement.format(spell(spoiled))) is not True


@seeded
@given(QUESTIONS, STATEMENTS, DATES, st.sampled_from([1, -1, 7, 31, 365]), DATE_SPELLINGS)
async def test_no_rule_passes_another_date(mark, question, statement, gold, days, spelling):
    spoiled = gold + timedelta(days)

    assert await mark(question, gold.isoformat(), statement.format(spoiled.strftime(spelling))) is not True


@seeded
@given(QUESTIONS, STATEMENTS, NUMBERS, NUMBER_SPELLINGS)
async def test_no_rule_fails_a_respelled_number(mark, question, statement, gold, spell):
    assert await mark(question, f"{gold:f}", statement.format(spell(gold))) is not False


@seeded
@given(QUESTIONS, STATEMENTS, LISTS, LIST_SPELLINGS)
async def test_no_rule_fails_a_respelled_list(mark, question, statement, gold, spell):
    assert await mark(question, ", ".join(gold), statement.format(spell(gold))) is not False


@seeded
@given(QUESTIONS, STATEMENTS, DATES, DATE_SPELLINGS)
async def test_no_rule_fails_a_respelled_date(mark, question, statement, gold, spelling):
    assert await mark(question, gold.isoformat(), statement.format(gold.strftime(spelling))) is not False
