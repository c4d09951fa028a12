"""What holds for every strategy: the budget, failures, cancellation, replay and the trace."""

import asyncio
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from agent.errors import Fault, ModelError, MulloverError
from agent.models.catalog import Models
from agent.steps import Step, StepKind, activity
from agent.strategies import STRATEGIES
from agent.types import Question, Status
from tests.fakes.loopback import eventually
from tests.fakes.model import Call, Failure, Hang, Reply
from tests.fakes.readings import agreeing

SUM = "What is 6 times 7?"
RIGHT = "The final answer is 42"
PROGRAM = Call("python", {"code": "result('product', 6 * 7)"})
EVERY_TASK = dict.fromkeys(("direct", "attempt", "first", "polish"), RIGHT)
EVERY_TASK |= {"plan": "Multiply.", "review": "Verdict: right", "checker": PROGRAM, "reader": agreeing}


@pytest.mark.parametrize("strategy", ["direct", "cot"])
async def test_one_call_is_unchecked(desk, strategy):
    desk.script(**EVERY_TASK)
    answer = await desk.ask(SUM, strategy)
    assert (answer.text, answer.short, answer.status) == (RIGHT, "42", Status.UNCHECKED)
    assert [body["temperature"] for body in desk.model.requests] == [0]
    assert desk.solution.usage.calls == 1


async def test_direct_asks_for_the_letter_alone(desk):
    desk.script(direct="B")
    answer = await desk.ask(Question("Which is even?", options=("3", "4")), "direct")
    assert answer.short == "B"
    assert "only the letter" in desk.prompts("direct")[0]
    assert "A. 3\nB. 4" in desk.prompts("direct")[0]


async def test_an_unknown_strategy_names_the_known_ones(desk):
    with pytest.raises(MulloverError, match="direct, cot, reflect, vote, verified"):
        await desk.ask(SUM, "guess")


async def test_thinking_goes_to_the_trace_and_not_the_answer(desk):
    desk.script(attempt=Reply(RIGHT, thinking="perhaps 12"))
    answer = await desk.ask(SUM, "cot")
    assert "12" not in answer.text
    assert desk.steps(StepKind.THINKING) == ["perhaps 12"]


@pytest.mark.parametrize("strategy", STRATEGIES)
async def test_thinking_alone_is_a_failure_that_is_billed(desk, strategy):
    desk.script(**dict.fromkeys(EVERY_TASK, Reply("", thinking="perhaps 12")))
    with pytest.raises(ModelError) as raised:
        await desk.ask(SUM, strategy)
    assert raised.value.fault is Fault.NO_REPLY
    assert raised.value.usage.output_tokens == 5 * desk.model.calls
    assert desk.model.calls <= 8


async def test_a_fallback_model_is_named(desk):
    desk.script(attempt=lambda _: RIGHT if desk.model.requests[-1]["model"] == "spare" else Failure(503))
    models, desk.models = desk.models, Models(desk.model.settings, None, {}, fallback="spare")
    await desk.ask(SUM, "cot")
    await desk.models.aclose()
    await models.aclose()
    assert desk.steps(StepKind.FALLBACK) == ["spare"]


async def test_a_bad_key_stops_at_once_and_reports_all_that_was_spent(desk):
    desk.script(first=Reply(RIGHT, output_tokens=70), checker=Failure(401))
    with pytest.raises(ModelError) as raised:
        await desk.ask(SUM)
    assert (raised.value.fault, raised.value.usage.output_tokens) == (Fault.KEY, 70)


async def test_an_outage_during_the_check_leaves_the_answer_unchecked(desk):
    desk.script(first=RIGHT, checker=Failure(503), attempt=Failure(503))
    answer = await desk.ask(SUM)
    assert (answer.short, answer.status) == ("42", Status.UNCHECKED)
    assert len(desk.steps(StepKind.CALL_FAILED)) == 1


@pytest.mark.parametrize("strategy", ["reflect", "vote", "verified"])
@pytest.mark.parametrize("harder", [False, True])
async def test_a_single_call_goes_to_an_answer(desk, strategy, harder):
    desk.script(**EVERY_TASK)
    answer = await desk.ask(SUM, strategy, harder=harder, calls=1)
    assert (answer.short, answer.status, desk.model.calls) == ("42", Status.UNCHECKED, 1)
    assert desk.steps(StepKind.LIMIT) == ["The limit of 1 model calls was reached."]


async def test_tokens_are_checked_before_each_call(desk):
    desk.script(first=Reply(RIGHT, output_tokens=990), checker=PROGRAM)
    answer = await desk.ask("6 的阶乘是多少？", tokens=1000)
    assert (answer.status, desk.tasks) == (Status.UNCHECKED, ["first"])
    assert desk.steps(StepKind.LIMIT) == ["已达到 1,000 个 token 的上限。"]


async def test_time_ends_a_call_in_flight_and_keeps_the_answer(desk, monkeypatch):
    loop = asyncio.get_running_loop()
    clock = loop.time

    def outlast_the_deadline(_):
        monkeypatch.setattr(loop, "time", lambda: clock() + 301)
        return Hang()

    desk.script(first=RIGHT, checker=outlast_the_deadline)
    answer = await desk.ask("What is the factorial of 6?", seconds=300)
    assert (answer.short, answer.status) == ("42", Status.UNCHECKED)
    assert desk.steps(StepKind.LIMIT) == ["The limit of 300 seconds was reached."]
    await eventually(lambda: desk.model.cancelled == 1)


@pytest.mark.parametrize("strategy", STRATEGIES)
async def test_no_answer_within_the_budget_names_the_setting(desk, strategy):
    desk.script(**dict.fromkeys(EVERY_TASK, Hang()))
    with pytest.raises(MulloverError, match="MULLOVER_MAX_SECONDS"):
        await desk.ask(SUM, strategy, seconds=0.02)


async def test_cancelling_ends_every_call_in_flight(desk):
    desk.script(attempt=Hang())
    asking = asyncio.create_task(desk.ask(SUM, "vote"))
    await eventually(lambda: desk.model.in_flight == 2)
    asking.cancel()
    with pytest.raises(asyncio.CancelledError):
        await asking
    await eventually(lambda: desk.model.cancelled == 2)


async def test_the_same_completions_lead_to_the_same_requests(desk):
    chancy = Call(
        "python", {"code": "import random\nresult('n', random.randrange(10**9) + datetime.datetime.now().hour)"}
    )
    question = Question(SUM, asked_at=datetime(2030, 1, 2, tzinfo=ZoneInfo("Asia/Shanghai")))
    desk.script(first=RIGHT, checker=chancy, reader=agreeing, settler="No idea.")
    await desk.ask(question)
    first_run = desk.model.requests.copy()
    await desk.ask(question)
    assert len(first_run) > 2
    assert sorted(map(str, desk.model.requests)) == sorted(map(str, first_run * 2))


async def test_the_observer_sees_each_step_begin_and_finish(desk):
    seen = []

    class Watcher:
        began = finished = drafted = staticmethod(seen.append)

    desk.script(**EVERY_TASK)
    await desk.ask(SUM, observer=Watcher())
    attempt, program, confirmed, claims, *account = desk.solution.steps
    steps = [each for each in seen if type(each) is not str]
    assert steps == [
        StepKind.ATTEMPT,
        Step(attempt.kind, RIGHT),
        StepKind.PROGRAM,
        program,
        confirmed,
        StepKind.CLAIMS,
        claims,
        *account,
    ]


@pytest.mark.parametrize("kind", StepKind)
def test_every_step_is_worded_in_both_languages(kind):
    assert Step(kind).title("en").isascii()
    assert not Step(kind).title("zh").isascii()
    assert activity(kind, "en") != activity(kind, "zh")
