import json
from pathlib import Path

import pytest

from agent.evals.datasets.sampling import sample
from agent.evals.types import Dataset, Item
from benchmarks import checking
from tests.fakes.sums import Adder, sums
from tests.harness import mullover


def test_no_measured_row_was_tuned_on_or_lies_outside_the_range():
    Path("test.jsonl").write_text("".join(f"{row}\n" for row in range(1, 1320)))
    in_range = Dataset("gsm8k", tuple(Item(str(row), "", "") for row in range(101, 501)))
    tuned_on = {item.id for item in sample(in_range, 80, seed=0).items}

    measured = set(checking.fresh_rows(Path("test.jsonl")))

    assert len(measured) == 80
    assert measured <= {item.id for item in in_range.items} - tuned_on


async def test_runs_are_pooled_by_question_and_a_smaller_arm_is_compared_on_its_own_rows(world):
    Path("a.jsonl").write_bytes(sums(4))
    Path("b.jsonl").write_bytes(sums(2))
    world.model.script = Adder({0: "The final answer is 7."})
    for line in ("a.jsonl --strategy cot", "b.jsonl --strategy cot"):
        await mullover("eval", *line.split(), env=world.env)
    world.model.script = Adder()
    await mullover("eval", "a.jsonl", "--strategy", "vote", env=world.env)
    folders = [Path("eval-results", run) for run in "123"]

    pooled = checking.pool(folders)

    scores, differences = list(checking.scores(pooled)), list(checking.differences(pooled))
    assert scores[2].startswith("| All | `cot` | 4/6 | 66.7% | 30.0-90.3% | 0 | 1.0 |")
    assert [arm.strategy for arm in pooled["All"].arms] == ["cot"]
    assert differences[2].startswith("| a.jsonl | `vote` against `cot` | 4 to 3 of 4 | +25.0 |")
    assert list(checking.statuses(pooled))[2] == "| a.jsonl | `vote` | `agreed` | 4/4 | 4 (100.0%) | 51.0-100.0% |"
    assert checking.chart(pooled["All"]).startswith(b"\x89PNG")
    with pytest.raises(SystemExit, match="same question"):
        checking.pool([*folders, folders[0]])

    report = folders[0] / "results.json"
    report.write_text(json.dumps(json.loads(report.read_text()) | {"finished": False}))
    with pytest.raises(SystemExit, match="eval resume 1"):
        checking.pool(folders)
