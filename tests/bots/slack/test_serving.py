"""Slack's own Stop, and catching up, through the whole bot."""

from itertools import pairwise

import pytest

from bots.core.jobs import durable
from bots.slack.incoming import catching_up, socket_mode
from tests.fakes.loopback import eventually
from tests.fakes.model import Reply, prompt_of
from tests.fakes.slack import Fault
from tests.harness import Gate, settled


@pytest.fixture(autouse=True)
def no_draining(monkeypatch):
    monkeypatch.setattr(durable, "DRAIN_SECONDS", 0)


def echo(body):
    return f"Echo {prompt_of(body).split('Q:')[-1].split()[0]}"


def answers(slack):
    return sorted(message.text.split()[1] for message in slack.all_messages() if message.text.startswith("Echo"))


async def test_slacks_own_stop_is_the_askers_and_ends_the_session(world):
    slack, world.model.script = world.slack, Gate()
    async with world.serving():
        thread = slack.say(f"{slack.mention} What is 6 times 7?")
        await eventually(lambda: slack.sessions["C1", thread] and world.model.in_flight)
        slack.stop_session("C1", thread, user="U2")
        assert "Only the person who asked" in (await eventually(lambda: slack.ephemerals))[0].text
        assert slack.sessions["C1", thread] == ["processing"]

        slack.stop_session("C1", thread)
        reply = await settled(lambda: slack.messages("C1", thread))
        await eventually(lambda: slack.sessions["C1", thread][-1] == "active" and world.model.cancelled)

    assert reply.text.startswith("Stopped.")


async def test_a_draft_is_edited_no_more_often_than_slack_advises(world):
    world.model.script = [Reply(" ".join(["Once upon a time"] * 25), pace=0.05)]
    async with world.serving():
        reply = await world.on_slack("Tell me a story")

    times = [version.at for version in reply.history if "Draft" in version.text]
    assert min(later - earlier for earlier, later in pairwise(times)) >= 3


async def test_what_slack_gave_up_on_is_answered_once_after_an_outage(world):
    slack, world.model.script = world.slack, echo
    slack.losing_events = True
    slack.say(f"{slack.mention} Q:before-we-came")
    slack.losing_events = False
    async with world.serving():
        thread = (await world.on_slack("Q:channel")).thread
        await world.on_slack("Q:direct", dm=True)

    slack.losing_events = True
    slack.reword("D1", slack.say("Q:typo", dm=True), "Q:missed-direct")
    slack.say("Q:missed-follow-up", thread=thread)
    slack.say(f"{slack.mention} Q:missed-mention")
    slack.say(f"{slack.mention} Q:missed-in-new-thread", thread=slack.say("Q:lunch"))
    slack.say(f"{slack.mention} Q:unknown-channel", channel="C2")
    slack.losing_events = False
    faults = [Fault(retry_after=0)]
    slack.fault = lambda method, params: faults.pop() if faults and method == "conversations.history" else None
    expected = ["channel", "direct", "missed-direct", "missed-follow-up", "missed-in-new-thread", "missed-mention"]
    async with world.serving():
        await eventually(lambda: answers(slack) == expected)

    assert len(slack.all_messages()) == len(expected)


async def test_a_socket_that_was_lost_is_caught_up_on_but_not_what_was_erased_or_is_too_old(world, monkeypatch):
    monkeypatch.setattr(socket_mode, "HEARTBEAT", 0.5)
    slack, world.model.script = world.slack, echo
    async with world.serving():
        await world.on_slack("Q:kept")
        await world.on_slack("Q:erased", user="U2")
        await world.on_slack("Q:erased", user="U2", dm=True)
        slack.press(await world.on_slack("/forget", user="U2", dm=True), "Erase it all", user="U2")
        await eventually(lambda: slack.messages("D2")[-1].text.startswith("Erased."))

        slack.delivery.go_silent()
        slack.losing_events = True
        slack.say(f"{slack.mention} Q:missed")
        slack.losing_events = False
        slack.delivery.resume()
        await eventually(lambda: "missed" in answers(slack) and len(slack.calls_to("conversations.replies")) >= 1)

    assert answers(slack) == ["erased", "erased", "kept", "missed"]
    # A question also reads the channel, up to itself.
    catch_ups = [call for call in slack.calls_to("conversations.history") if "latest" not in call.params]
    oldest = min(float(call.params["oldest"]) for call in catch_ups)
    assert float(slack.messages("D2")[0].ts) - oldest < catching_up.WINDOW_SECONDS
