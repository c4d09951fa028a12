"""/eval as a new admin meets it, with nothing but what the bot says."""

from pathlib import Path

import pytest

from tests.fakes.loopback import eventually
from tests.fakes.sums import Adder, sums
from tests.harness import ADMIN, MEMBER, settled


@pytest.fixture
def world(world):
    world.env["MULLOVER_STRATEGY"] = "cot"
    world.model.script = Adder()
    Path("models.toml").write_text('[big]\nmodel = "big-2"\ninput_price = 3\noutput_price = 15\n')
    return world


async def command(world, text, **options):
    return await world.on_telegram(text, user=ADMIN, **options)


async def pressed(world, message, label):
    """The message that a press leads to."""
    before = list(world.telegram.messages(ADMIN))
    assert not await world.toast(message, label, user=ADMIN)
    return await settled(lambda: [m for m in world.telegram.messages(ADMIN) if m not in before and not m.file])


async def test_a_bare_eval_says_what_it_runs_and_its_buttons_lead_on(world):
    (world.folder / "data/datasets").mkdir(parents=True)
    (world.folder / "data/datasets/my sums.jsonl").write_bytes(sums(5))
    async with world.serving():
        first = await command(world, "/eval")
        assert "These are the built-in puzzles" in first.text
        assert "admin" in await world.toast(first, "Another dataset", user=MEMBER)

        menu = await pressed(world, first, "Another dataset")
        assert "question,answer,category" in menu.text
        second = await pressed(world, menu, "my sums.jsonl")
        assert "my sums.jsonl · Run 2 · 5 items" in second.text
        assert "already" in await world.toast(menu, "my sums.jsonl", user=ADMIN)

        (world.folder / "data/datasets/my sums.jsonl").unlink()
        assert "no longer on offer" in await world.toast(menu, "my sums.jsonl", user=ADMIN)
        third = await pressed(world, await pressed(world, second, "Another model"), "big")
        assert "Since run 2, cot · fake → cot · big: 100.0% → 100.0%" in third.text

        fourth = await pressed(world, await pressed(world, third, "Compare"), "cot vs direct")
        assert "cot · big: 5/5" in fourth.text and "direct · big: 5/5" in fourth.text


async def test_a_large_run_from_a_menu_still_waits_for_start(world):
    async with world.serving():
        first = await command(world, "/eval", document=("sums.jsonl", sums(50)))
        offer = await pressed(world, await pressed(world, first, "Compare"), "cot vs vote")
    assert "calls: 250" in offer.text
    assert world.model.calls == 50


async def test_a_file_in_the_slack_thread_is_found_and_its_failures_are_collapsed(world):
    world.model.script = Adder({1: "The final answer is 7."})
    async with world.serving():
        thread = world.slack.say(
            "Our questions", user="U2", channel="C1", files={"sums.jsonl": sums(4, category="adding")}
        )
        world.slack.say("And a picture", user="U2", channel="C1", thread=thread, files={"cat.png": b"cat"})
        reply = await world.on_slack("/eval", user="U9", thread=thread)
        await eventually(lambda: len(world.slack.files) == 4)
        again = await world.on_slack("/eval sums.jsonl --limit 2", user="U9", thread=thread)
        elsewhere = await world.on_slack("/eval status 1", user="U9", channel="C2")

    assert "sums.jsonl · Run 1 · 4 items" in reply.text and "sent above" in reply.text
    [collapsed] = [block for block in reply.blocks if block["type"] == "container"]
    assert collapsed["default_collapsed"]
    assert all(words in str(collapsed) for words in ("adding", "What is 1 + 1000?", "Answered: 7", "Expected: 1001"))
    assert "sums.jsonl · Run 2 · 2 items" in again.text
    assert "1000" not in str(elsewhere.blocks)


async def test_in_an_open_chat_a_file_counts_until_the_next_question(world):
    async with world.serving():
        await command(world, "Have a look", document=("sums.jsonl", sums(3)))
        await command(world, "/eval help")
        assert "sums.jsonl · Run 1 · 3 items" in (await command(world, "/eval")).text
        await command(world, "And these?", document=("sales.csv", b"month,region,sales\nMay,North,5\n"))
        refusal = await command(world, "/eval")
        assert "sales.csv" in refusal.text and "/eval builtin" in refusal.text
        await command(world, "Thanks")
        assert "builtin · Run 2" in (await command(world, "/eval --limit 1")).text


@pytest.mark.parametrize(("language", "default", "header"), [("en", "the default", "question"), ("zh", "默认", "问题")])
async def test_help_has_examples_models_datasets_and_a_file_that_runs(world, language, default, header):
    async with world.serving():
        models = (await command(world, "/eval models", language=language)).text
        manual = (await command(world, "/eval help", language=language)).text
        sample = "\n".join(manual[manual.index(f"\n{header},") :].splitlines()[1:3])
        scores = await command(world, "/eval", document=("mine.csv", sample.encode()), language=language)

    assert f"fake · {default}" in models and "big · big-2" in models and "$15.00" in models
    assert all(words in manual for words in ("/eval gsm8k --limit 100 --model fake,big", "mmlu-pro", "big-2", "--seed"))
    assert "report.html" not in manual
    assert "0/1" in scores.text and "12" in scores.text
