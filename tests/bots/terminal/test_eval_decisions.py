import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from agent.errors import MulloverError
from bots.settings import Settings
from bots.terminal.evals import evaluate, read_arguments
from bots.wiring import open_database, open_engine
from tests.fakes.model import Failure, prompt_of
from tests.fakes.sums import Adder, number_in, sums
from tests.harness import mullover

WRONG = "The final answer is 7."
PRICES = '[priced]\nmodel = "fake"\ninput_price = 1000\noutput_price = 1000\n'


@pytest.fixture
def world(world):
    world.env["MULLOVER_STRATEGY"] = "cot"  # these tests count the model's calls as the run's items
    return world


@pytest.fixture
def run(world, capsys):
    """The command in this process. Returns its exit code and what it printed."""
    Path("sums.jsonl").write_bytes(sums(20))
    world.model.script = Adder()

    async def run(line):
        settings = Settings(**{name.lower(): value for name, value in world.env.items()})
        capsys.readouterr()
        async with open_engine(settings) as engine, open_database(settings) as store:
            code = await evaluate(settings, engine, store, read_arguments(line.split()))
        printed = capsys.readouterr().out
        return code, json.loads(printed) if "--json" in line else " ".join(printed.split())

    return run


async def test_a_fall_from_a_saved_baseline_exits_3_and_shows_in_junit(world, run):
    await run("sums.jsonl --out before")
    world.model.script = Adder(dict.fromkeys(range(8), WRONG))
    arguments = "eval sums.jsonl --strategy cot --baseline before/results.json --json --out after"
    finished = await mullover(*arguments.split(), env=world.env)

    assert finished.code == 3
    gate = json.loads(finished.out)["gate"]
    assert not gate["passed"]
    assert [flip["id"] for flip in gate["baseline"]["flipped"]] == [f"q{n}" for n in range(8)]
    suites = ElementTree.parse("after/junit.xml").getroot()
    assert [(suite.get("tests"), suite.get("failures")) for suite in suites] == [("20", "8"), ("1", "1")]
    _, compared = await run("compare 1 2 --json")
    assert compared["flipped"] == gate["baseline"]["flipped"]
    assert "What is 7 + 1000?" in (await run("compare 1 2"))[1]


async def test_noise_passes_the_gate_and_the_floor_is_exact(world, run):
    await run("sums.jsonl")
    world.model.script = Adder({0: WRONG, 1: WRONG})
    assert (await run("sums.jsonl --baseline 1 --fail-under 0.9"))[0] == 0
    code, text = await run("resume 2 --fail-under 0.91")
    assert code == 3
    assert "90.0% is under the floor of 91.0%" in text


async def test_a_run_whose_requests_all_failed_is_never_a_baseline(world, run):
    await run("sums.jsonl")
    world.model.script = lambda body: Failure(400)
    with pytest.raises(MulloverError, match="Every request of run 2 failed"):
        await run("sums.jsonl")
    for line in ("baseline 2", "sums.jsonl --baseline 2", "sums.jsonl --baseline eval-results/2"):
        with pytest.raises(MulloverError, match="cannot be a baseline"):
            await run(line)

    world.model.script = Adder({0: WRONG})
    assert "From run 1 to run 3" in (await run("sums.jsonl"))[1]
    await run("baseline 1")
    assert "From run 1 to run 4" in (await run("sums.jsonl"))[1]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ("--baseline 9", "no run 9"),
        ("--baseline sums.jsonl", "not a run's results"),
        ("--max-cost 1", "needs the prices of fake"),
        ("--instructions missing.txt", "no file of instructions"),
    ],
)
async def test_terms_that_cannot_hold_are_refused_before_any_call(world, run, options, complaint):
    with pytest.raises(MulloverError, match=complaint):
        await run(f"sums.jsonl {options}")
    assert world.model.calls == 0


async def test_a_dry_run_calls_nothing_and_stores_nothing(world, run):
    _, plan = await run("sums.jsonl --strategy direct,cot --repeats 2 --dry-run --json")
    assert (plan["items"], len(plan["arms"]), plan["estimate"]["calls"], world.model.calls) == (20, 2, 80, 0)
    with pytest.raises(MulloverError, match="no runs yet"):
        await run("history")


async def test_a_cost_cap_is_passed_by_one_item_at_most_and_the_run_resumes(world, run):
    Path("models.toml").write_text(PRICES)
    each = (await run("sums.jsonl --model priced --json"))[1]["arms"][0]["usage"]["cost"] / 20
    world.model.script = adder = Adder()
    for line, asked in (
        (f"sums.jsonl --model priced --max-cost {4.5 * each}", 5),
        (f"resume --max-cost {9.5 * each}", 10),
    ):
        with pytest.raises(MulloverError, match="Run 2 stopped at its cap"):
            await run(line)
        assert len(adder.asked) == asked
    assert (await run("resume --json"))[1]["arms"][0]["correct"] == 20
    assert sorted(adder.asked) == list(range(20))


async def test_two_prompts_are_compared_and_the_better_is_applied_and_undone(world, run):
    Path("sums.jsonl").write_bytes(sums(40))
    Path("careful.txt").write_text("Carry the one.")
    world.model.script = lambda body: f"The final answer is {number_in(body) + 1000 * ('Carry the' in prompt_of(body))}"
    _, output = await run("sums.jsonl --instructions none,careful.txt --json")
    assert [(arm["instructions"], arm["correct"]) for arm in output["arms"]] == [("none", 0), ("careful.txt", 40)]
    assert output["recommendation"]["arm"]["instructions"] == "careful.txt"

    assert "default is now cot · fake · careful.txt" in (await run("apply 1"))[1]
    assert "already" in (await run("apply 1 B"))[1]
    assert "(100.0%)" in (await run("sums.jsonl --instructions current --limit 2"))[1]
    await run("undo")
    assert "(0.0%)" in (await run("sums.jsonl --instructions current --limit 2"))[1]
    assert "applied cot · fake · careful.txt, from run 1 · undone by terminal" in (await run("history"))[1]
    with pytest.raises(MulloverError, match="nothing to undo"):
        await run("undo")


async def test_an_item_keeps_its_file_when_the_folder_is_gone(world, run):
    Path("sales.csv").write_text("region,total\nnorth,4711\n")
    Path("set.jsonl").write_text(json.dumps({"question": "North's total?", "answer": 4711, "file": "sales.csv"}))
    world.model.script = lambda body: Failure(400)
    with pytest.raises(MulloverError, match="Every request"):
        await run("set.jsonl")
    Path("sales.csv").unlink()

    world.model.script = lambda body: "The final answer is 4711."
    assert (await run("resume --json"))[1]["arms"][0]["correct"] == 1
    assert "4711" in world.last_prompt


async def test_a_model_that_calls_no_tools_gets_a_table_as_it_does_in_chat(world, run):
    Path("models.toml").write_text('[plain]\nmodel = "fake"\ntools = false\n')
    Path("sales.csv").write_text("region,total\n" + "north,4711\n" * 500)
    Path("set.jsonl").write_text(json.dumps({"question": "North's total?", "answer": 1, "file": "sales.csv"}))
    world.model.script = lambda body: WRONG
    await run("set.jsonl --model plain --strategy verified")
    assert "500 rows" in (prompt := prompt_of(world.model.requests[0])) and "tables[" in prompt
