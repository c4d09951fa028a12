"""The draft, from its first words until the checked reply takes its place."""

import asyncio
import io
from itertools import pairwise

import pytest
from rich.console import Console

from bots.core.jobs import durable
from bots.telegram.adapter import Telegram
from bots.terminal import progress
from tests.fakes.loopback import eventually
from tests.fakes.model import Reply, checking, is_check, prompt_of
from tests.harness import settled

MARK = "⏳ Draft, not checked yet"
QUESTION = "What do 14 seats at $45 each cost?"
RIGHT, WRONG = (f"They cost 14 × $45 = {total} in all." for total in ("$630", "$640"))


@pytest.fixture(autouse=True)
def on_monty(world, monkeypatch):
    monkeypatch.setattr(durable, "DRAIN_SECONDS", 0)
    world.env |= {"MULLOVER_SANDBOX": "monty"}


def drafting(draft):
    def reply(body):
        if is_check(body):
            return checking(body, "14 * 45")
        return RIGHT if "$640" in prompt_of(body) else draft

    return reply


def drafts(world):
    return [each for each in (*world.telegram.messages(), *world.slack.all_messages()) if each.text.startswith(MARK)]


async def test_a_draft_is_marked_shows_no_thinking_and_gives_way_to_a_reply_that_says_what_changed(world):
    written = asyncio.Event()
    world.model.script = drafting(Reply(f"<think>Musing</think>{WRONG}", thinking="Musing", hold=written))
    async with world.serving():
        world.telegram.say(QUESTION)
        world.slack.say(QUESTION, dm=True)
        await eventually(lambda: [WRONG in each.text for each in drafts(world)] == [True, True])
        shown = drafts(world)
        assert [(list(each.buttons), "Musing" in each.text) for each in shown] == [(["Stop"], False)] * 2
        written.set()
        await eventually(lambda: not drafts(world))

    assert [*world.telegram.messages(), *world.slack.all_messages()] == shown
    for reply in shown:
        assert (RIGHT in reply.text, "✏️ Changed from the draft: $640 → $630" in reply.text) == (True, True)


async def test_a_draft_grows_within_the_chats_pace_and_one_message(world):
    story = " ".join(f"Word{letter}" for letter in "abcdefghijklmnopqrstuvwxyz" * 2)
    world.model.script = [Reply(story, pace=0.05)]
    async with world.serving(MULLOVER_PACING="on"):
        reply = await world.on_telegram("Tell me a story")

    shown = [(at, text) for at, text in zip(reply.times, reply.history, strict=True) if text.startswith(MARK)]
    assert len(shown) > 1
    for (earlier, less), (later, more) in pairwise(shown):
        assert (later - earlier >= Telegram.draft_interval, len(more) > len(less)) == (True, True)
    assert (reply.text.startswith(story), "✏️" in reply.text, world.model.calls) == (True, False, 1)


async def test_stop_leaves_no_draft_standing_even_a_long_one(world):
    world.model.script = [Reply("On and on. " * 1000, hold=asyncio.Event())]
    async with world.serving():
        world.telegram.say("Tell me a story")
        [draft] = await eventually(lambda: drafts(world))
        world.telegram.press(draft, "Stop")
        await settled(world.telegram.messages)

    assert [message.text for message in world.telegram.messages()] == ["Stopped."]


async def test_a_failure_leaves_no_draft_standing(world):
    world.model.script = [Reply("Once upon a time", finish="content_filter", hold=(filtering := asyncio.Event()))]
    async with world.serving():
        world.telegram.say("Tell me a story")
        await eventually(lambda: drafts(world))
        filtering.set()
        reply = await settled(world.telegram.messages)

    assert ("Once upon" in reply.text, list(reply.buttons)) == (False, ["Try again"])


@pytest.fixture
def screen(monkeypatch):
    def open_screen(**options):
        console = Console(file=io.StringIO(), width=40, height=10, **options)
        monkeypatch.setattr(progress, "Console", lambda **_: console)
        return progress.ProgressDisplay(), console

    return open_screen


def test_a_pipe_gets_each_word_of_a_draft_once(screen):
    display, console = screen()
    for draft in ("One", "One two", "One two"):
        display.show_draft("Draft", draft)
    display.print("1. Program")
    for draft in ("One two three", "Anew\x1b[2J"):
        display.show_draft("Draft", draft)
    display.close()

    assert console.file.getvalue() == "Draft\nOne two\n\n1. Program\nDraft\n… three\n\nDraft\nAnew\\u001b[2J\n\n"


def test_a_terminal_shows_the_end_of_a_draft_that_outgrows_it(screen):
    display, console = screen(force_terminal=True)
    display.show_draft("Draft", "\n".join(f"**Line{number}**" for number in range(50)))
    lines = ["".join(part.text for part in line).strip() for line in console.render_lines(display)]

    assert (lines[0], lines[-2], len(lines) < console.height) == ("Draft", "Line49", True)
