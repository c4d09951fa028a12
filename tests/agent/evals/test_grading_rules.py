"""Grading by more than one gold: alternatives, tolerances, assertions, rubrics and tests."""

import json
from contextlib import aclosing

import pytest
import pytest_asyncio

from agent.answers.compare import Comparer
from agent.evals.grading import grade
from agent.evals.types import AnswerKind, Assertion, CodeTests, Item, Tolerance
from agent.models.catalog import Models
from agent.tools.sandbox import Sandbox
from tests.fakes.model import FakeModel

pytestmark = pytest.mark.asyncio(loop_scope="module")

NAMED = Item("1", "Mean?", "@mean[5.50] @trend[not normal]", kind=AnswerKind.NAMED)
IN_MILLIONS = Item("1", "What was the capex (in USD millions)?", "$1577.00")
DOUBLE = Item("1", "", "", tests=CodeTests('import math\ndef double(n):\n    """Twice n."""', "assert double(2) == 4"))


def item(answer="", **fields):
    return Item("1", "What is it?", answer, **fields)


def asserting(kind, *values, negated=False):
    return item(assertions=(Assertion(kind, values, negated),))


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def comparer():
    async with aclosing(Comparer(deadline=60)) as comparer:
        yield comparer


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def sandbox():
    async with aclosing(Sandbox()) as sandbox:
        if (await sandbox.confinement()).kind != "jail":
            pytest.skip("The jail does not hold here.")
        yield sandbox


@pytest.mark.parametrize(
    ("asked", "reply", "correct"),
    [
        (item("Paris", alternatives=("Lutetia",)), "Answer: lutetia", True),
        (item("4", alternatives=("5",)), "Answer: 6", False),
        (item("4", alternatives=("a quartet",)), "Answer: a foursome", None),
        (item("A", options=("2", "3", "4"), alternatives=("C",)), "Answer: C", True),
        (item("A", options=("2", "3", "4"), alternatives=("C",)), "Answer: B", False),
        (item("3.5", alternatives=("3,5",)), "Answer: 3,5", True),
        (item("0.3", tolerance=Tolerance(0.1)), "Answer: 0.4", True),
        (item("0.3", tolerance=Tolerance(0.1)), "Answer: 0.41", False),
        (item("-200", tolerance=Tolerance(0.02, relative=True)), "It is about -$196.", True),
        (item("-200", tolerance=Tolerance(0.02, relative=True)), "Answer: 200", False),
        (item("0.25", tolerance=Tolerance(0.01)), "Answer: 25.5%", True),
        (item("25%", tolerance=Tolerance(1)), "Answer: 24.2%", True),
        (item("5 kg", tolerance=Tolerance(1)), "Answer: 5.5 km", None),
        (IN_MILLIONS, "The final answer is $1,577 million", None),
        (IN_MILLIONS, "The final answer is $1.577 billion", None),
        (IN_MILLIONS, "The final answer is $1,577 billion", None),
        (item("1577"), "The final answer is 1,577 million", None),
        (NAMED, "@mean[4]? No: @mean[5.5], @trend['Not Normal']", True),
        (IN_MILLIONS, "The final answer is $1,755 million", False),
        (NAMED, "@mean[5.5] @trend[normal]", None),
        (NAMED, "@mean[5.6] @trend[normal]", False),
        (NAMED, "@mean[5.5]", False),
        (asserting("contains", "Paris"), "It is Paris, I think.", True),
        (asserting("contains", "Paris"), "<think>Paris?</think>paris", False),
        (asserting("icontains-all", "paris", "FRANCE"), "Paris, France", True),
        (asserting("contains-any", "Lyon", "Nice", negated=True), "Nice", False),
        (asserting("contains", "Lyon", negated=True), "", False),
        (asserting("starts-with", "Yes"), "Let me see.\nThe final answer is Yes, it is", True),
        (asserting("is-json"), '```json\n{"a": 1}\n```\nThe final answer is above', True),
        (asserting("is-json"), 'Here: {"a": 1}', False),
        (asserting("contains-json"), 'Here {is} it: {"a": 1}.', True),
        (asserting("regex", r"\d{4}$"), "In 1999", True),
        (asserting("regex", "("), "In 1999", None),
        (item("7", assertions=(Assertion("contains", ("because",)),)), "Answer: 7", False),
        (DOUBLE, "def double(n): return 2 * n", None),
    ],
)
async def test_without_a_judge_or_a_jail(comparer, asked, reply, correct):
    assert (await grade(asked, reply, comparer, None)).correct is correct


@pytest.mark.parametrize(
    ("reply", "correct"),
    [
        ("Here:\n```python\ndef double(n):\n    return math.floor(2 * n)\n```\nUse:\n```\ndouble(input())\n```", True),
        ("    return n + n\n", True),
        ("```python\ndef double(n):\n    return 2 * n\nif __name__ == '__main__':\n    input()\n```", True),
        ("def double(n):\n    print('x' * 10**6)\n    return 2 * n\n\nThe final answer is double", True),
        ("```python\ndef double(n):\n    return n\n```", False),
        ("```python\nimport sys\nsys.exit(0)\n```", False),
        ("I would multiply it by two.", False),
    ],
)
async def test_code_is_graded_by_running_its_tests(comparer, sandbox, reply, correct):
    assert (await grade(DOUBLE, reply, comparer, None, sandbox)).correct is correct


@pytest.mark.parametrize(
    ("asked", "case"),
    [
        (item("a novelist", alternatives=("a writer",)), {"reference": "a novelist", "also_accepted": ["a writer"]}),
        (item(rubric="Names her pen name"), {"rubric": "Names her pen name"}),
    ],
)
async def test_the_judge_sees_the_whole_reply(comparer, asked, case):
    reply = "She wrote books as George Eliot.\nThe final answer is see above"
    async with (
        FakeModel(["Reason: Yes.\nVerdict: correct"]) as fake,
        aclosing(Models(fake.settings, None, {})) as models,
    ):
        assert (await grade(asked, reply, comparer, await models.open())).correct is True
    assert (
        json.loads(fake.requests[0]["messages"][-1]["content"]) == {"question": "What is it?", "answer": reply} | case
    )
