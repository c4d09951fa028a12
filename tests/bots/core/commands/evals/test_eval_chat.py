import asyncio
import io
import json
import zipfile
from pathlib import Path

import pytest

from tests.fakes.loopback import eventually
from tests.fakes.model import Failure, Hang
from tests.fakes.sums import Adder, number_in, sums
from tests.fakes.telegram import HANG
from tests.harness import ADMIN, MEMBER, kill, mullover, settled

FILES = ["chart.png", "report.html", "results.json", "results.csv"]


@pytest.fixture(autouse=True)
def one_call_for_an_item(monkeypatch, clean_environment):
    monkeypatch.setenv("MULLOVER_STRATEGY", "cot")


@pytest.fixture
def world(world):
    world.model.script = Adder()
    return world


def attached(count):
    return {"document": ("sums.jsonl", sums(count))}


async def command(world, text, **options):
    return await world.on_telegram(text, user=ADMIN, **options)


async def begin(world, text, **options):
    """Returns the progress message."""
    sent = world.telegram.say(text, user=ADMIN, **options)
    replies = lambda: (m for m in world.telegram.messages(ADMIN) if m.reply_to == sent and m.buttons)  # noqa: E731
    return await eventually(lambda: next(replies(), None))


async def files(world, count=4):
    await eventually(lambda: len(world.telegram.files(ADMIN)) >= count)
    return world.telegram.files(ADMIN)


async def test_a_bare_eval_on_telegram_is_one_message_and_its_files(world):
    async with world.serving():
        reply = await command(world, "/eval")
        sent = await files(world)
    assert "builtin · Run 1 · 24 items" in reply.text
    assert list(reply.buttons) == ["Another dataset", "Another model", "Compare"]
    assert [message for message in world.telegram.messages(ADMIN) if not message.file] == [reply]
    assert [file.kind for file in sent] == ["photo", "document", "document", "document"]
    assert len(json.loads(sent[2].content)["items"]) == 24


async def test_an_attached_file_on_slack_and_the_change_since_the_last_run(world):
    world.model.script = Adder({0: "The final answer is 7.", 1: Failure(400)})
    async with world.serving():
        first = await world.on_slack("/eval", user="U9", files={"sums.jsonl": sums(10)})
        await eventually(lambda: len(world.slack.files) == 4)
        world.model.script = Adder()
        second = await world.on_slack("/eval —strategy cot, direct", user="U9", files={"sums.jsonl": sums(10)})
        await eventually(lambda: len(world.slack.files) == 8)
    assert "8/10" in first.text
    assert "Many requests failed" in first.text
    assert "88.9% → 100.0%" in second.text
    assert [(file.thread, file.name) for file in world.slack.files[:4]] == [(first.thread, f"run-1-{n}") for n in FILES]


async def test_refusals_cost_no_call(world):
    Path("secret.jsonl").write_bytes(sums(1))
    world.env["MULLOVER_ALLOW"] = "telegram:-100"
    async with world.serving():
        assert "admin" in (await world.on_telegram("/eval", user=77, chat=-100)).text
        assert "admin" in (await world.slack.whispered("/eval")).text
        for name in ("secret.jsonl", "../../secret.jsonl", Path("secret.jsonl").absolute(), world.model.url):
            assert "There is no dataset" in (await command(world, f"/eval {name}")).text
        assert "a run's number" in (await command(world, "/eval --baseline secret.jsonl")).text
        assert "no file of instructions" in (await command(world, "/eval --instructions secret.jsonl")).text
        assert "no strategy" in (await command(world, "/eval --strategy best")).text
        assert "not both" in (await command(world, "/eval gsm8k", **attached(1))).text
        assert "bad.csv" in (await command(world, "/eval", document=("bad.csv", b"question,answer\nOne?,\n"))).text
        assert "no runs yet" in (await command(world, "/eval history")).text
    assert world.model.calls == 0


async def test_the_dataset_folder_and_chinese(world):
    (world.folder / "data/datasets").mkdir(parents=True)
    (world.folder / "data/datasets/my sums.jsonl").write_bytes(sums(5))
    async with world.serving():
        assert "每题作答 N 次" in (await command(world, "/eval help", language="zh")).text
        assert "第 1 次评测 · 2 题" in (await command(world, "/eval “my sums.jsonl” --limit 2", language="zh")).text
        assert "进度 2/2" in (await command(world, "/eval status", language="zh")).text


async def test_only_an_admin_cancels_and_the_run_resumes_from_there(world):
    first = Adder()
    world.model.script = lambda body: first(body) if len(first.asked) < 7 else Hang()
    async with world.serving():
        progress = await begin(world, "/eval --concurrency 2", **attached(60))
        await eventually(lambda: world.model.calls == 9)
        assert "admin" in await world.toast(progress, "Cancel", user=MEMBER)
        assert "running" in (await command(world, "/eval status")).text
        assert world.model.cancelled == 0

        await world.toast(progress, "Cancel", user=ADMIN)
        await eventually(lambda: world.model.cancelled == 2 and "Run 1 is cancelled" in progress.text)
        assert world.model.calls == 9, "a waiting batch took the slots that were given up"

        world.model.script = adder = Adder()
        assert "60/60" in (await command(world, "/eval resume")).text
        assert sorted(first.asked + adder.asked) == list(range(60))
        await files(world)


async def test_a_finished_run_sends_its_reports_again_under_other_prompts(world, monkeypatch):
    async with world.serving():
        await command(world, "/eval", **attached(2))
        await files(world)
        monkeypatch.setattr("agent.prompts.VERSION", "later")
        assert "2/2" in (await command(world, "/eval resume 1")).text
        await files(world, 8)
    assert world.model.calls == 2


async def test_the_terminal_cancels_a_chat_run(world):
    world.model.script = Adder(hang_from=0)
    async with world.serving():
        progress = await begin(world, "/eval", **attached(3))
        await eventually(lambda: world.model.in_flight == 3)
        assert (await mullover("eval", "cancel", env=world.env)).code == 0
        await eventually(lambda: world.model.cancelled == 3 and "cancelled" in progress.text)


async def test_a_large_run_shows_its_cost_and_waits_for_an_admin(world, monkeypatch):
    monkeypatch.setattr("bots.core.commands.evals.batches.QUEUED_AHEAD", 3)
    Path("models.toml").write_text("[fake]\ninput_price = 1000\noutput_price = 2000\n")
    async with world.serving():
        offer = await command(world, "/eval --repeats 3", **attached(70))
        assert "calls: 210" in offer.text
        assert "rough figures" in offer.text
        assert "admin" in await world.toast(offer, "Start", user=MEMBER)
        assert world.model.calls == 0

        await asyncio.gather(*(world.toast(offer, "Start", user=ADMIN) for _ in range(2)))
        await files(world)
        assert "210/210" in offer.text

        again = await command(world, "/eval", **attached(100))
        assert "calls: 100; tokens: 1.5k; cost: $2.00. This goes by earlier runs." in again.text
        await world.toast(again, "Cancel", user=ADMIN)
        await eventually(lambda: "was not started" in again.text)
    assert world.model.calls == 210


async def test_a_fatal_error_stops_the_run_and_says_what_to_mend(world):
    world.model.script = lambda body: Failure(401)
    async with world.serving():
        reply = await command(world, "/eval --concurrency 2", **attached(100))
        assert "LLM_API_KEY" in reply.text
        assert "/eval resume 1" in reply.text
    assert world.model.calls <= 2


async def test_a_question_is_answered_while_an_eval_wants_every_slot_of_the_model(world):
    Path("models.toml").write_text("[fake]\nconcurrency = 4\n")
    world.model.script = Adder(hang_from=0)
    async with world.serving():
        progress = await begin(world, "/eval --concurrency 64", **attached(50))
        await eventually(lambda: world.model.in_flight == 2)
        assert "42" in (await world.on_telegram("What is six times seven?")).text
        await world.toast(progress, "Cancel", user=ADMIN)


async def test_an_eval_keeps_to_a_quarter_of_its_slots_while_a_question_waits(world):
    answer, adder, together = asyncio.Event(), Adder(), []

    async def script(body):
        if number_in(body) is None:
            await answer.wait()
        else:
            await asyncio.sleep(0.02)
            together.append(world.model.in_flight - 1)
        return adder(body)

    world.model.script = script
    async with world.serving():
        asking = asyncio.create_task(world.on_telegram("What is six times seven?"))
        await eventually(lambda: world.model.in_flight)
        await command(world, "/eval --concurrency 8", **attached(20))
        answer.set()
        await asking
    assert max(together) <= 2


async def test_a_file_that_is_too_large_is_zipped_or_explained(world, monkeypatch):
    monkeypatch.setattr("bots.core.commands.evals.following.LARGEST_FILE", 5000)
    async with world.serving():
        reply = await command(world, "/eval", **attached(30))
        await eventually(lambda: "report.html was not sent" in reply.text)
    sent = {file.name: file.content for file in world.telegram.files(ADMIN)}
    with zipfile.ZipFile(io.BytesIO(sent["run-1-results.json.zip"])) as archive:
        assert len(json.loads(archive.read("run-1-results.json"))["items"]) == 30


async def test_kills_while_solving_and_while_delivering_double_nothing(world_on_each_database):
    world = world_on_each_database
    world.model.script = adder = Adder(hang_from=7)
    server = await world.spawn()
    progress = await begin(world, "/eval", **attached(10))
    await eventually(lambda: len(adder.asked) == 10)
    while "7 of 10" not in (await command(world, "/eval status")).text:
        pass
    await kill(server)

    world.model.script = adder = Adder()
    world.telegram.fault = lambda method, params: HANG if method == "sendDocument" else None
    server = await world.spawn()
    await eventually(lambda: world.telegram.calls_to("sendDocument"))
    await kill(server)

    world.telegram.fault = lambda method, params: None
    async with world.serving():
        await files(world)
    assert sorted(adder.asked) == [7, 8, 9]
    assert "10/10" in progress.text
    assert [file.name for file in world.telegram.files(ADMIN)] == [f"run-1-{name}" for name in FILES]


async def test_errors_are_tried_again_once_though_the_bot_dies_meanwhile(world_on_each_database):
    world, failing = world_on_each_database, dict.fromkeys((3, 20, 35), Failure(400))
    first = Adder(failing)
    world.model.script = lambda body: Hang() if number_in(body) in first.asked else first(body)
    server = await world.spawn()
    progress = await begin(world, "/eval", **attached(40))
    await eventually(lambda: world.model.calls == 43 and "errors: 3 · trying them again" in progress.text)
    await kill(server)

    world.model.script = adder = Adder()
    async with world.serving():
        await files(world)
    assert "40/40" in progress.text
    assert sorted(adder.asked) == list(failing)


async def test_workers_share_a_run(world_on_each_database):
    world = world_on_each_database
    if "DATABASE_URL" not in world.env:
        pytest.skip("Workers need PostgreSQL")
    both, adder = asyncio.Event(), Adder()

    async def script(body):
        if len({headers["Authorization"] for headers in world.model.headers}) == 2:
            both.set()
        await both.wait()
        return adder(body)

    world.model.script = script
    await world.spawn("serve", "--no-jobs")
    for name in ("one", "two"):
        await world.spawn("worker", LLM_API_KEY=f"sk-worker-{name}")
    progress = await begin(world, "/eval", **attached(160))
    assert "160/160" in (await settled(lambda: [progress])).text
    assert len(await files(world)) == 4
    assert sorted(adder.asked) == list(range(160))
