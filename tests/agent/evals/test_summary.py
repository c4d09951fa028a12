import json
from dataclasses import replace

import pytest
from scipy import stats

from agent.errors import MulloverError
from agent.evals.comparison import compare_runs
from agent.evals.summary import Latency, Subscore
from agent.types import Status, Usage
from tests.fakes.results import COT, DIRECT, VOTE, Scripted, make_items


def test_errors_and_ungraded_answers_stay_in_the_denominator_and_are_counted_apart():
    (arm,) = Scripted({COT: "++++++-?!!"}).summary.arms
    assert (arm.total, arm.correct, arm.errors, arm.ungraded, arm.accuracy) == (10, 6, 2, 1, 0.6)
    assert arm.interval == pytest.approx(tuple(stats.binomtest(6, 10).proportion_ci(method="wilson")))


def test_the_json_has_the_promised_shape():
    printed = json.loads(json.dumps(Scripted({DIRECT: "+-!", COT: "+++"}).summary.as_json()))
    arm = printed["arms"][0]
    assert (printed["run"], printed["finished"]) == (7, True)
    assert list(arm) == [
        *("strategy", "model", "total", "correct", "errors", "ungraded", "accuracy", "interval", "usage", "latency"),
        *("by_category", "by_difficulty", "by_status", "spread", "instructions"),
    ]
    assert arm["usage"] == {
        "calls": 2,
        "input_tokens": 200,
        "output_tokens": 100,
        "cached_tokens": 0,
        "cost": None,
        "estimated": False,
        "partly_priced": False,
    }
    assert arm["by_status"] == {"unchecked": {"total": 2, "correct": 1}}
    assert arm["interval"][0] < arm["accuracy"] < arm["interval"][1]
    assert printed["pairs"][0]["second"] == {"strategy": "cot", "model": "small", "instructions": ""}
    assert printed["pairs"][0]["significant"] is False


def test_scores_are_broken_down():
    items = make_items(4, category=["甲", "甲", "乙", None], difficulty="easy")
    (arm,) = Scripted({COT: "+!++"}, items).change(0, status=Status.CODE).summary.arms
    assert arm.by_category == {"甲": Subscore(2, 1), "乙": Subscore(1, 1)}
    assert arm.by_difficulty == {"easy": Subscore(4, 3)}
    assert arm.by_status == {"code": Subscore(1, 1), "unchecked": Subscore(2, 2)}


def test_money_is_known_only_if_every_token_has_a_price():
    priced = Usage(1, 100, 50, cost=0.25)
    scripted = Scripted({COT: "++!"}).change(0, usage=priced)
    assert scripted.summary.arms[0].usage.cost is None
    assert scripted.change(1, usage=priced).summary.arms[0].usage.cost == 0.5


def test_latency_leaves_out_failed_requests():
    assert Scripted({COT: "+-!"}).summary.arms[0].latency == Latency(2.0, 2.0)
    assert Scripted({COT: "!!"}).summary.arms[0].latency is None


def test_variants_and_repeats_count_as_one_question():
    plain = Scripted({DIRECT: "+---", COT: "++++"}).summary
    repeated = Scripted({DIRECT: "+--- +--- +---", COT: "++++ ++++ ++++"}).summary
    variants = Scripted({DIRECT: "+---" * 3, COT: "+" * 12}, make_items(12, group=list("abcd" * 3))).summary
    for summary in (repeated, variants):
        assert summary.arms[0].total == 12
        assert summary.arms[0].interval == pytest.approx(plain.arms[0].interval)
        assert summary.pairs[0].p_value == pytest.approx(plain.pairs[0].p_value)


def test_a_group_is_not_confused_with_an_item_of_the_same_name():
    items = make_items(2, group=["q1", None])
    assert Scripted({COT: "++"}, items).summary.arms[0].interval == Scripted({COT: "++"}).summary.arms[0].interval


def test_the_spread_between_repeats_uses_the_items_that_have_them_all():
    spread = Scripted({COT: "+++-+ ++--+ +---."}).summary.arms[0].spread
    assert (spread.accuracies, spread.standard_deviation, spread.unstable_items) == ((0.75, 0.5, 0.25), 0.25, 2)
    assert Scripted({COT: "+-"}).summary.arms[0].spread is None


def test_more_comparisons_raise_the_bar():
    marks = {DIRECT: "------++", COT: "++++++++"}
    (alone,) = Scripted(marks).summary.pairs
    among_three = Scripted({**marks, VOTE: "+++---++"}).summary.pairs[0]
    assert (alone.difference, alone.p_value, alone.significant) == (0.75, pytest.approx(1 / 32), True)
    assert (among_three.p_value, among_three.significant) == (pytest.approx(3 / 32), False)


def test_an_unfinished_run_is_flagged_and_pairs_only_what_both_arms_answered():
    summary = Scripted({DIRECT: "-++.", COT: "++..", VOTE: "...."}).summary
    assert (summary.finished, summary.done, summary.planned) == (False, 5, 12)
    assert [(pair.total, pair.difference) for pair in summary.pairs] == [(2, 0.5)]
    assert (summary.arms[2].total, summary.arms[2].interval) == (0, (0, 1))


def test_arms_are_compared_only_where_both_have_a_verdict():
    (pair,) = Scripted({DIRECT: "++++-!", COT: "!!?+++"}).summary.pairs
    assert (pair.total, pair.first_correct, pair.second_correct, pair.lost) == (2, 1, 2, ())


def test_runs_are_compared_on_the_same_questions_whatever_their_ids():
    items = make_items(4)
    moved = [replace(item, id=other.id) for item, other in zip(items[1:], items, strict=False)]
    comparison = compare_runs(Scripted({COT: "+--+"}, items).summary, Scripted({COT: "+-+"}, moved).summary)
    (pair,) = comparison.pairs
    assert (comparison.shared_items, pair.first_correct, pair.second_correct) == (3, 1, 2)


def test_a_question_that_a_dataset_holds_twice_is_compared_twice():
    summary = Scripted({COT: "+-"}, make_items(2, question="The same")).summary
    assert compare_runs(summary, summary).pairs[0].total == 2


@pytest.mark.parametrize("edit", [{"question": "Another"}, {"answer": "43"}, {"options": ("a", "b")}])
def test_the_same_id_with_other_content_is_another_item(edit):
    with pytest.raises(MulloverError, match="Runs 7 and 8 have no items in common"):
        compare_runs(Scripted({COT: "++"}).summary, Scripted({COT: "++"}, make_items(2, **edit), id=8).summary)


def test_runs_that_answered_different_items_cannot_be_compared_yet():
    with pytest.raises(MulloverError, match="Finish them"):
        compare_runs(Scripted({COT: "+."}).summary, Scripted({COT: ".+"}).summary)


def test_an_arm_meets_itself_and_the_arms_left_over_meet_each_other():
    comparison = compare_runs(Scripted({DIRECT: "-", COT: "+"}).summary, Scripted({COT: "+", VOTE: "+"}).summary)
    assert [(pair.first, pair.second) for pair in comparison.pairs] == [(COT, COT), (DIRECT, VOTE)]
