"""The recommendation and the gate."""

import json
import random
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from agent.errors import MulloverError
from agent.evals.comparison import compare_runs
from agent.evals.gate import gate_of
from agent.evals.recommendation import recommend
from agent.evals.report import advice, run_as_json, scores, write_reports
from agent.evals.results_file import read_results
from agent.evals.types import Terms
from agent.types import Usage
from tests.fakes.results import COT, DIRECT, VOTE, Scripted, hostile_run, make_items

PRICES = {DIRECT: 0.001, COT: 0.002, VOTE: 0.01}


def priced(marks, **record):
    scripted = Scripted(marks, **record)
    scripted.results = [replace(result, usage=Usage(1, 9, 9, 0, PRICES[result.arm])) for result in scripted.results]
    return scripted


def right(count, of=400):
    return "+" * count + "-" * (of - count)


@pytest.mark.parametrize(
    ("marks", "chosen", "in_doubt", "said"),
    [
        ({VOTE: right(360), COT: right(358), DIRECT: right(200)}, COT, None, "within three points of the best, vote"),
        ({DIRECT: right(200), VOTE: right(360)}, VOTE, None, "Each cheaper arm is over three points worse."),
        ({DIRECT: right(360), VOTE: right(300)}, DIRECT, None, "It is also the cheapest."),
        ({DIRECT: right(352), VOTE: right(360)}, VOTE, DIRECT, "cannot tell whether direct · small, which is cheaper"),
        ({DIRECT: "++++-", VOTE: "+++--"}, None, DIRECT, "This run cannot tell which to use."),
        ({DIRECT: "+" * 20, VOTE: "+" * 20}, None, DIRECT, "more questions to tell."),
        ({DIRECT: right(348), VOTE: right(360)}, VOTE, DIRECT, "more questions are unlikely to tell."),
        ({DIRECT: right(300), VOTE: "!" * 400}, None, None, "Resume it first."),
        ({DIRECT: right(300), VOTE: "-" * 399 + "."}, None, None, "Resume it first."),
    ],
)
def test_the_cheapest_arm_that_is_shown_to_be_close_enough(marks, chosen, in_doubt, said):
    summary = priced(marks).summary
    found = recommend(summary)

    assert (found.chosen and found.chosen.arm, found.in_doubt and found.in_doubt.arm) == (chosen, in_doubt)
    assert said in scores(summary, "en").whole
    assert said in run_as_json(summary, None)["recommendation"]["text"]


def test_the_further_questions_that_are_asked_for_do_settle_it():
    block = {DIRECT: "+" * 17 + "-+-", VOTE: "+" * 17 + "+--"}
    times = 1 + recommend(priced(block).summary).more_questions / 20

    def with_copies(count):
        return recommend(priced({arm: marks * count for arm, marks in block.items()}).summary)

    assert with_copies(int(times) + 1).chosen.arm == DIRECT
    assert with_copies(int(times * 0.8)).chosen is None


def test_an_arm_that_is_truly_five_points_worse_is_seldom_chosen():
    chance, wrongly = random.Random(0), 0
    for _ in range(60):
        draws = {arm: "".join(chance.choices("+-", (p, 1 - p), k=150)) for arm, p in ((DIRECT, 0.8), (VOTE, 0.85))}
        found = recommend(priced(draws).summary)
        wrongly += bool(found.chosen and found.chosen.arm == DIRECT)
    assert wrongly <= 2


@pytest.mark.parametrize(
    ("before", "now", "floor", "passed"),
    [
        (None, "+" * 9 + "-", 0.9, True),
        (None, "+" * 8 + "-!", 0.9, False),
        (None, "+" * 9 + ".", 0.9, False),
        (None, "!!", 0, False),
        ("+" * 20, "+" * 18 + "--", None, True),
        ("+" * 20, "+" * 12 + "-" * 8, None, False),
        ("-" * 20, "+" * 20, None, True),
        ("!" * 10 + "+" * 10, "+" * 12 + "-" * 8, None, False),
    ],
)
def test_the_gate(before, now, floor, passed):
    summary = Scripted({COT: now}, terms=Terms(fail_under=floor)).summary
    gate = gate_of(summary, before and Scripted({COT: before}, id=6).summary)
    published = run_as_json(summary, gate)["gate"]

    assert (gate.passed, published["passed"], not published["failures"]) == (passed,) * 3


@pytest.mark.parametrize(
    ("before", "now", "floor", "said"),
    [
        ("+" * 20, "+" * 10 + "!" * 10, None, "The gate passed."),
        ("+" * 20, "+" * 10 + "?" * 10, None, "The gate passed."),
        ("+!", "!+", None, "The gate is undecided"),
        ("++", "!!", None, "The gate is undecided"),
        (None, "+" * 8 + "!!", 0.9, "The gate is undecided"),
        (None, "+" * 7 + "--!", 0.9, "The gate failed."),
    ],
)
def test_errors_are_never_a_fall(before, now, floor, said):
    summary = Scripted({COT: now}, terms=Terms(fail_under=floor)).summary
    gate = gate_of(summary, before and Scripted({COT: before}, id=6).summary)

    assert advice.gate(gate, "en")[0].startswith(said)


def report(folder, scripted, gate=None):
    write_reports(folder, scripted.summary, scripted.entries, gate=gate)
    return folder / "results.json"


def test_a_results_file_is_a_baseline_whatever_became_of_the_ids(tmp_path):
    before = Scripted({COT: "++-! +--!"})
    moved = [replace(item, id=f"new{place}") for place, item in enumerate(reversed(before.items))]
    after = Scripted({COT: "++-+ ++-+"}, moved).summary

    [pair] = compare_runs(read_results(report(tmp_path, before), moved), after).pairs
    assert pair == compare_runs(before.summary, after).pairs[0]
    assert (pair.total, pair.gained, pair.lost) == (6, ("new1",), ("new2",))


def test_a_results_file_of_the_first_release_is_matched_by_id_and_answer(tmp_path):
    path = report(tmp_path, Scripted({COT: "+-"}))
    old = json.loads(path.read_text())
    for row in old["items"]:
        del row["fingerprint"], row["instructions"]
    path.write_text(json.dumps(old))

    assert read_results(path, make_items(2)).arms[0].correct == 1
    assert not read_results(path, make_items(2, answer=["42", "7"])).items


@pytest.mark.parametrize("text", ["", "[]", '{"run": 1}', "question,answer"])
def test_another_file_is_refused_as_a_baseline(tmp_path, text):
    (tmp_path / "x.json").write_text(text)
    with pytest.raises(MulloverError, match=r"not a run's results\.json"):
        read_results(tmp_path / "x.json", [])


def test_junit_has_each_result_and_the_gate(tmp_path):
    scripted = Scripted({COT: "++-!?"}, terms=Terms(fail_under=0.7))
    report(tmp_path, scripted, gate_of(scripted.summary, None))
    results, gate = ElementTree.parse(tmp_path / "junit.xml").getroot()

    assert results.attrib == {"name": "sums", "tests": "5", "failures": "1", "errors": "1", "skipped": "1"}
    assert [[child.tag for child in case] for case in results] == [[], [], ["failure"], ["error"], ["skipped"]]
    assert gate.find("testcase/failure").get("message") == "cot · small: 40.0% is under the floor of 70.0%."


def test_any_text_leaves_junit_well_formed(tmp_path):
    report(tmp_path, hostile_run())

    assert "</script><!--" in ElementTree.parse(tmp_path / "junit.xml").find(".//failure").text
