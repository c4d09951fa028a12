import re
from pathlib import Path

import pytest

from agent.evals.datasets.sampling import sample
from agent.evals.types import Dataset, Item
from benchmarks.accuracy import everyday, report, rows
from benchmarks.accuracy.__main__ import stored_outcomes
from benchmarks.accuracy.outcomes import add_outcomes, read_outcomes
from tests.fakes.sums import Adder, sums
from tests.harness import mullover


def test_no_gsm8k_row_was_tuned_on_or_lies_outside_the_range():
    Path("test.jsonl").write_text("{}\n" * 1319)
    in_range = Dataset("gsm8k", tuple(Item(str(row), "", "") for row in range(101, 501)))
    tuned_on = {item.id for item in sample(in_range, 80, seed=0).items}

    measured = {str(row["id"]) for row in rows.gsm8k_rows(Path("test.jsonl"))}

    assert len(measured) == 80
    assert measured <= {item.id for item in in_range.items} - tuned_on


@pytest.mark.parametrize(
    ("gold", "right", "wrong"),
    [
        (2464, ["$2,464.", "2464.00 in all", "共2464元"], ["12,464", "2,464.50", "2,464,000", "0.2464"]),
        (287.7, ["287.7", "$287.70,"], ["287.75", "287", "1,287.70"]),
    ],
)
def test_a_figure_counts_only_where_it_stands_whole(gold, right, wrong):
    assert [text for text in right + wrong if re.search(rows.pattern_of(gold), text)] == right


@pytest.mark.parametrize("part", [0, 1])
async def test_every_everyday_question_is_read_and_no_gold_reaches_the_model(part):
    rows.write_by_category(Path("everyday"), rows.everyday_rows(part))

    items = (await mullover("dataset", "everyday", "--json")).json

    assert {item["question"] for item in items} == {question.text for question in everyday.PARTS[part]}


async def test_answers_are_recorded_with_the_fate_of_their_first_reply(world):
    Path("everyday.jsonl").write_bytes(sums(4))
    world.model.script = Adder({2: "2 + 1000 = 1,092. The final answer is 1,092."})
    await mullover("eval", "everyday.jsonl", "--strategy", "cot,verified", env=world.env)

    for _ in range(2):
        add_outcomes(Path("outcomes.csv"), await stored_outcomes(Path(world.env["MULLOVER_DATA_DIR"]), "abc1234"))

    outcomes = read_outcomes(Path("outcomes.csv"))
    assert list(report.scores(outcomes))[2].startswith("| everyday | `cot` | 3/4 | 75.0% | 30.1-95.4% | 0 | 1.0 |")
    assert next(report.differences(outcomes)).startswith("everyday: `verified` leads `cot` by +25.0 points")
    assert list(report.statuses(outcomes))[2] == "| `code` | 4/4 | 4/4 | 100.0% | 51.0-100.0% |"
    assert list(report.mending(outcomes))[2] == "| everyday | 3 | 0 | 1 | 1 |"
