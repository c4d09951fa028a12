import asyncio
import json
import random
import signal
from pathlib import Path

import pytest

from agent.errors import MulloverError
from bots.service.replay import Replay
from bots.settings import Settings
from bots.terminal.evals import evaluate, read_arguments
from bots.wiring import open_database, open_engine
from storage.calls import calls
from storage.evals.results import results
from tests.fakes.loopback import eventually
from tests.fakes.model import Drop, Failure, Hang, Reply, prompt_of
from tests.fakes.search import FakeSearch
from tests.fakes.sums import Adder, number_in, sums
from tests.harness import kill, mullover

BAD_KEY = Failure(401, {"error": {"message": "Incorrect API key"}})
REFUSED = Failure(400, {"error": {"message": "No"}})
OPEN_TEXT = {"question": "Who wrote Emma?", "answer": "Jane Austen"}


@pytest.fixture
def world(world):
    world.env["MULLOVER_STRATEGY"] = "cot"  # these tests count the model's calls as the run's items
    return world


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("bots.service.evals.running.runner.PAUSES", (0, 0, 0))
    monkeypatch.setattr("agent.models.wire.retries.FIRST_BACKOFF", 0)


@pytest.fixture(autouse=True)
def ten_sums():
    Path("sums.jsonl").write_bytes(sums(10))


def settings_of(world, **env):
    return Settings(**{name.lower(): value for name, value in (world.env | env).items()})


@pytest.fixture
def run_eval(world, capsys):
    """The command in this process, which is quicker. Returns what it printed."""

    async def run(line, **env):
        settings = settings_of(world, **env)
        capsys.readouterr()
        async with open_engine(settings) as engine, open_database(settings) as store:
            await evaluate(settings, engine, store, read_arguments(line.split()))
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in line else " ".join(printed.split())

    return run


async def until_stored(world, table, count):
    async with open_database(settings_of(world)) as store, asyncio.timeout(60):
        while len(await store.database.execute(table.select())) < count:
            await asyncio.sleep(0.02)


def score(output, arm=0):
    return tuple(output["arms"][arm][name] for name in ("correct", "errors", "ungraded", "total"))


def saved(path):
    return json.loads(Path(path).read_text())


async def test_every_arm_is_scored_and_a_failed_request_is_not_a_wrong_answer(world):
    world.model.script = Adder({2: "The final answer is 7.", 3: REFUSED})
    arguments = "eval sums.jsonl --strategy direct,cot --model fake,other --repeats 2 --json"
    finished = await mullover(*arguments.split(), env=world.env)

    arms = [(arm["strategy"], arm["model"]) for arm in finished.json["arms"]]
    assert arms == [("direct", "fake"), ("cot", "fake"), ("direct", "other"), ("cot", "other")]
    assert [score(finished.json, arm) for arm in range(4)] == [(16, 2, 0, 20)] * 4
    assert "Estimated model calls: 80" in finished.err
    assert "80/80" in finished.err
    outcomes = {item["id"]: item["outcome"] for item in saved("eval-results/1/results.json")["items"]}
    assert [outcomes[id_] for id_ in ("q1", "q2", "q3")] == ["right", "wrong", "error"]
    assert not any("1009" in prompt_of(body) for body in world.model.requests), "a gold answer reached the model"


async def test_by_default_items_go_through_the_checks_and_a_slip_is_mended_before_it_is_graded(world, run_eval):
    del world.env["MULLOVER_STRATEGY"]
    world.model.script = Adder({2: "2 + 1000 = 1003.\nThe final answer is 1003."})
    output = await run_eval("sums.jsonl --json")

    assert (output["arms"][0]["strategy"], score(output)) == ("verified", (10, 0, 0, 10))
    items = saved("eval-results/1/results.json")["items"]
    assert {item["status"] for item in items} == {"code"}
    assert {item["id"]: item["corrections"] for item in items if item["corrections"]} == {
        "q2": [{"before": "1003", "after": "1002"}]
    }


async def test_a_run_killed_at_7_of_10_resumes_with_three_more_and_without_its_file(world_on_each_database):
    world = world_on_each_database
    world.env["MULLOVER_STRATEGY"] = "cot"
    world.model.script = Adder(hang_from=7)
    process = await world.spawn("eval", "sums.jsonl")
    await eventually(lambda: world.model.calls == 10)
    await until_stored(world, results, 7)
    await kill(process)
    Path("sums.jsonl").unlink()

    world.model.script = adder = Adder()
    resumed = await mullover("eval", "--resume", "--json", "--out", "here", env=world.env)
    assert sorted(adder.asked) == [7, 8, 9]
    assert score(resumed.json) == (10, 0, 0, 10)
    assert len(saved("here/results.json")["items"]) == 10


async def test_ctrl_c_says_how_to_resume_and_finished_calls_are_not_repeated(world, run_eval):
    world.model.script = ["The final answer is 1000.", Hang()]
    Path("one.jsonl").write_bytes(sums(1))
    process = await world.spawn("eval", "one.jsonl", "--strategy", "vote")
    await eventually(lambda: world.model.calls == 2)
    await until_stored(world, calls, 1)
    assert "running" in await run_eval("status")
    process.send_signal(signal.SIGINT)

    assert await asyncio.wait_for(process.wait(), 60) != 0
    assert "mullover eval --resume 1" in world.log
    assert "Traceback" not in world.log
    assert "interrupted" in await run_eval("status")
    world.model.script = adder = Adder()
    resumed = await run_eval("resume --json")
    assert score(resumed) == (1, 0, 0, 1)
    assert len(adder.asked) == resumed["arms"][0]["usage"]["calls"] - 1


async def test_a_running_run_is_not_taken_twice_and_can_be_cancelled_from_another_process(world, run_eval):
    world.model.script = Adder(hang_from=0)
    process = await world.spawn("eval", "sums.jsonl", "--concurrency", "3")
    await eventually(lambda: world.model.in_flight == 3)
    with pytest.raises(MulloverError, match="already running"):
        await run_eval("resume")
    async with world.serving():
        await world.on_telegram("Are you there?")

    assert "Run 1 is cancelled" in await run_eval("cancel")
    assert await process.wait() == 1
    assert "mullover eval resume 1" in world.log
    assert sorted(world.model.script.asked) == [0, 1, 2]


async def test_a_bad_key_stops_the_run_until_it_is_mended(world, run_eval):
    world.model.script = adder = Adder(dict.fromkeys(range(4, 10), BAD_KEY))
    with pytest.raises(MulloverError, match=r"Run 1 stopped.*LLM_API_KEY.*mullover eval resume 1"):
        await run_eval("sums.jsonl --concurrency 1")
    assert adder.asked == [0, 1, 2, 3, 4]

    world.model.script = adder = Adder()
    assert score(await run_eval("--resume --json", LLM_API_KEY="sk-another-key")) == (10, 0, 0, 10)
    assert sorted(adder.asked) == [4, 5, 6, 7, 8, 9]


async def test_resume_retries_errors_and_then_has_nothing_to_do(world, run_eval):
    world.model.script = Adder({3: REFUSED})
    assert score(await run_eval("sums.jsonl --json")) == (9, 1, 0, 10)
    world.model.script = adder = Adder()
    assert score(await run_eval("--resume --json")) == (10, 0, 0, 10)
    assert score(await run_eval("--resume 1 --json", LLM_MAX_TOKENS="9")) == (10, 0, 0, 10)
    assert adder.asked == [3]


@pytest.mark.parametrize("failure", [Failure(503), REFUSED, Reply("", output_tokens=0)])
async def test_a_strategy_that_carries_on_without_a_failed_call_makes_an_error(world, run_eval, failure):
    first = Adder()
    world.model.script = lambda body: failure if number_in(body) in first.asked else first(body)
    with pytest.raises(MulloverError, match="Every request"):
        await run_eval("sums.jsonl --limit 2 --strategy vote")

    world.model.script = adder = Adder()
    resumed = await run_eval("resume --json")
    assert score(resumed) == (2, 0, 0, 2)
    assert len(adder.asked) == resumed["arms"][0]["usage"]["calls"] - 2, "a call that had succeeded was made again"


async def test_a_reply_that_the_model_itself_cuts_off_is_the_strategys_to_cope_with(world, run_eval):
    first = Adder()
    world.model.script = lambda body: Reply("So", finish="length") if first.asked else first(body)
    assert score(await run_eval("sums.jsonl --limit 1 --strategy vote --json")) == (1, 0, 0, 1)


async def test_a_search_that_fails_makes_an_error(run_eval):
    async with FakeSearch(status=500) as search:
        env = search.environment
        with pytest.raises(MulloverError, match="Every request"):
            await run_eval("sums.jsonl --limit 1 --strategy reflect --search", **env)


async def test_tries_that_fail_at_random_leave_the_score_as_it_was(world, run_eval):
    chance, adder = random.Random(0), Adder({2: "The final answer is 7."})
    world.model.script = lambda body: chance.choice((Failure(500), Drop())) if chance.random() < 0.7 else adder(body)
    assert score(await run_eval("sums.jsonl --strategy vote --concurrency 1 --json")) == (9, 0, 0, 10)


async def test_an_outage_of_the_judge_is_waited_out_without_solving_again(world, run_eval):
    Path("text.json").write_text(json.dumps([OPEN_TEXT]))
    world.model.script = ["The final answer is the lady from Steventon", *[Failure(500)] * 12, "Verdict: correct"]
    assert score(await run_eval("text.json --json", MULLOVER_JUDGE="wise")) == (1, 0, 0, 1)
    assert [body["model"] for body in world.model.requests].count("fake") == 1


async def test_errors_that_outlast_the_run_are_no_fall_from_the_baseline(world, run_eval):
    world.model.script = Adder()
    await run_eval("sums.jsonl")
    world.model.script = Adder(dict.fromkeys(range(8), Failure(500)))
    output = await run_eval("sums.jsonl --baseline 1 --json")
    [pair] = output["gate"]["baseline"]["pairs"]
    assert (score(output), output["gate"]["passed"], pair["total"], pair["difference"]) == ((2, 8, 0, 10), True, 2, 0)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"LLM_EXTRA_BODY": {"top_p": 0.5}}, r"extra_body: top_p \(None → 0.5\)"),
        ({"LLM_MODEL": "other"}, r"model \(fake → other\)"),
        ({"MULLOVER_MAX_CALLS": "3"}, r"budget: calls \(40 → 3\)"),
        ({"MULLOVER_CHECKER": "other"}, "checker"),
    ],
)
async def test_resume_refuses_another_configuration(world, run_eval, change, named):
    world.model.script = Adder({3: REFUSED})
    await run_eval("sums.jsonl")
    with pytest.raises(MulloverError, match=named):
        await run_eval("--resume", **change)
    assert world.model.calls == 11


async def test_resume_refuses_another_endpoint_and_other_prompts(world, run_eval, monkeypatch):
    world.model.script = Adder({3: REFUSED})
    await run_eval("sums.jsonl")
    monkeypatch.setattr("agent.prompts.VERSION", "newer")
    with pytest.raises(MulloverError, match=r"endpoint.*prompts"):
        await run_eval("--resume", LLM_BASE_URL=world.model.url + "/other")


async def test_the_record_holds_no_secret(world, run_eval):
    extra = {"api_key": "hunter2", "route": "a-very-long-credential-0123", "thinking": {"type": "disabled"}}
    with pytest.raises(MulloverError, match="Every request"):  # the server knows no such arguments
        await run_eval("sums.jsonl --limit 1 --seed 5", LLM_EXTRA_BODY=extra)
    record = saved("eval-results/1/results.json")["record"]
    assert record["seed"] == 5
    assert record["settings"]["model fake"]["extra_body"]["thinking"] == {"type": "disabled"}
    assert not any(secret in json.dumps(record) for secret in ("hunter2", "credential", "sk-fake-key"))


async def test_when_the_judge_fails_resume_asks_only_the_judge(world, run_eval):
    Path("text.json").write_text(json.dumps([OPEN_TEXT]))
    world.model.script = ["The final answer is the lady from Steventon", REFUSED, "Reason: Same.\nVerdict: correct"]
    assert score(await run_eval("text.json --json", MULLOVER_JUDGE="wise")) == (0, 0, 1, 1)
    assert score(await run_eval("resume --json", MULLOVER_JUDGE="wise")) == (1, 0, 0, 1)
    assert [body["model"] for body in world.model.requests] == ["fake", "wise", "wise"]


async def test_the_fallback_model_never_answers(world, run_eval):
    world.model.script = lambda body: Failure(500)
    with pytest.raises(MulloverError, match="Every request of run 1 failed"):
        await run_eval("sums.jsonl --limit 1", MULLOVER_FALLBACK="spare")
    assert {body["model"] for body in world.model.requests} == {"fake"}


async def test_search_is_off_unless_asked_for(run_eval):
    async with FakeSearch() as search:
        env = {"MULLOVER_SEARCH": "searxng", "SEARCH_URL": search.url}
        await run_eval("sums.jsonl --limit 1 --strategy reflect", **env)
        assert not search.calls
        await run_eval("sums.jsonl --limit 1 --strategy reflect --search", **env)
        assert search.calls


async def test_a_fault_of_our_own_costs_one_item(world, run_eval, monkeypatch):
    world.model.script, complete = Adder(), Replay.complete

    async def broken(self, model, request):
        return 1 / 0 if "What is 4 +" in repr(request) else await complete(self, model, request)

    monkeypatch.setattr(Replay, "complete", broken)
    assert score(await run_eval("sums.jsonl --json")) == (9, 1, 0, 10)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("bad.csv", r"(?i)row 3"),
        ("sums.jsonl --model hosted", "needs a key"),
        ("sums.jsonl --search", "MULLOVER_SEARCH"),
        ("sums.jsonl --out sums.jsonl/reports", "Cannot write the reports"),
        ("team", "benchmark is empty"),
        ("--resume", "no runs yet"),
        ("status 4", "no run 4"),
        ("cancel", "No eval is running"),
    ],
)
async def test_a_refusal_costs_no_call(world, run_eval, line, complaint):
    Path("bad.csv").write_text("question,answer\nOne?,1\nTwo?,\n")
    Path("models.toml").write_text('[hosted]\nprovider = "deepseek"\nkey_variable = "NO_SUCH_KEY"\n')
    with pytest.raises(MulloverError, match=complaint):
        await run_eval(line)
    assert world.model.calls == 0


async def test_runs_are_listed_and_compared_and_never_share_results(world, run_eval):
    world.model.script = Adder(dict.fromkeys(range(5), "The final answer is 7."))
    await run_eval("sums.jsonl")
    world.model.script = Adder()
    assert "50.0% → 100.0%" in await run_eval("sums.jsonl")
    assert world.model.calls == 20
    assert "100.0% → 50.0%" in await run_eval("compare 2 1")
    assert "10/10" in await run_eval("status")
    history = await run_eval("history")
    assert history.index("Run 2") < history.index("10/10") < history.index("Run 1") < history.index("5/10")


async def test_slots_are_filled_across_batches_and_never_overfilled(world, run_eval):
    Path("many.jsonl").write_bytes(sums(510))
    world.model.script = adder = Adder(dict.fromkeys((0, 30, 60, 509), Hang()))
    running = asyncio.create_task(run_eval("many.jsonl --concurrency 4"))
    await eventually(lambda: len(adder.asked) == 510)
    assert world.model.most_in_flight == 4
    await run_eval("cancel")
    with pytest.raises(MulloverError, match="cancelled"):
        await running
    await eventually(lambda: world.model.cancelled == 4)


async def test_grade_says_what_it_does_with_missing_and_unknown_ids():
    replies = {"q0": "The answer is 1000", "q1": "The answer is 5", "stray": "1"}
    lines = (json.dumps({"question_id": id_, "model_response": text}) for id_, text in replies.items())
    Path("replies.jsonl").write_text("\n".join(lines))
    # With no model set, a needless judge would be the embedded one, which cannot be fetched offline.
    finished = await mullover("grade", "sums.jsonl", "replies.jsonl", "--json", env={"HF_HUB_OFFLINE": "1"})

    assert finished.json == {"average_accuracy": 0.1, "per_question_accuracy": {f"q{n}": n == 0 for n in range(10)}}
    assert "no reply count as wrong: 8 of 10" in finished.err
    assert "left out: 1 (stray)" in finished.err


async def test_grade_takes_open_text_to_the_judge(world):
    Path("text.json").write_text(json.dumps([OPEN_TEXT | {"id": "a"}]))
    Path("replies.jsonl").write_text(json.dumps({"id": "a", "response": "The answer is the lady from Steventon"}))
    world.model.script = ["Hard to say"]
    finished = await mullover("grade", "text.json", "replies.jsonl", "--json", env=world.env)
    assert finished.json == {"average_accuracy": 0, "per_question_accuracy": {"a": None}}
    assert "Hard to say" in finished.err
