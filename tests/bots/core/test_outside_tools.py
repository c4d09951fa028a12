"""Outside tools in chat: where they are offered, who allows a change, and Stop."""

import copy
import re

import aiohttp
import pytest

from bots.core.answering import consent
from tests.agent.tools.test_outside import DESK, KEY, keyed, listing
from tests.fakes.loopback import eventually, free_port
from tests.fakes.mcp_server import over_http
from tests.fakes.model import Call, is_check, offered, prompt_of, results_of
from tests.fakes.readings import reads
from tests.harness import ADMIN, MEMBER, mullover

COUNT = Call("desk__open_tickets", {"team": "billing"})


def calling(*calls):
    """An author that makes those of these calls that it is offered, and then tells what came back."""

    def script(body):
        if is_check(body):
            return "I cannot tell." if offered(body) else reads()(prompt_of(body))
        due = [call for call in calls if call.name in offered(body)][len(results_of(body)) :]
        return due[0] if due else re.sub(r"</?data.*", "", " ".join(results_of(body))).strip() or "I have no tool."

    return script


def closing(number, **more):
    return Call("desk__close_ticket", {"number": number, **more})


@pytest.fixture
async def desk(world):
    """Lists the server, with these fields. Returns what happens on it."""
    events = []
    async with over_http(free_port(), KEY, events=events) as url:

        def listed(*calls, **fields):
            listing(desk=keyed(url, KEY) | {"tools": ["close_ticket"]} | fields)
            world.model.script = calling(*calls)
            return events

        yield listed


async def through_the_api(world):
    body = {"model": "verified", "messages": [{"role": "user", "content": "How are the tickets?"}]}
    url, headers = f"http://127.0.0.1:{world.port}/v1/chat/completions", {"Authorization": "Bearer a-key"}
    async with aiohttp.request("POST", url, json=body, headers=headers) as response:
        return (await response.json())["choices"][0]["message"]["content"]


async def test_a_server_that_names_chats_is_offered_only_there(world, desk):
    desk(COUNT, chats=["slack:C1", f"telegram:{MEMBER}"])
    async with world.serving(MULLOVER_API_KEYS="a-key"):
        assert "37 open" in (await world.on_slack("How are the tickets?")).text
        assert "37 open" in (reply := await world.on_telegram("How are the tickets?")).text
        assert "benchmark" in await world.toast(reply, "👍")
        assert "👍" in (reply := await world.on_telegram("How are the tickets?", user=ADMIN)).buttons
        assert "no tool" in reply.text
        assert "no tool" in (await world.on_slack("How are the tickets?", channel="C2")).text
        assert "no tool" in (await world.on_slack("How are the tickets?", dm=True)).text
        assert "no tool" in await through_the_api(world)


async def test_the_terminal_has_every_server_but_no_tool_that_needs_a_button(world):
    listing(desk=DESK | {"chats": ["slack:C1"], "tools": ["close_ticket"]})
    world.model.script = calling(closing(3), COUNT)
    text = (await mullover("ask", "--json", "How are the tickets?", env=world.env)).json["text"]
    assert "37 open" in text and "Closed" not in text


async def test_an_eval_has_the_servers_of_its_chat_and_is_not_seen_from_another(world, desk):
    events = desk(closing(3), COUNT, chats=["slack:C1"])
    async with world.serving():
        for channel in ("C1", "C2"):
            await world.on_slack("/eval --limit 1 --strategy verified", channel=channel, user="U9")
            await eventually(lambda channel=channel: any(file.channel == channel for file in world.slack.files))
        assert "another chat" in (await world.on_slack("/eval status 1", channel="C2", user="U9")).text
    told = {file.channel for file in world.slack.files if b"37 open" in file.content}
    assert told == {"C1"} and not events


async def asked(messages, words="May I run"):
    return await eventually(lambda: next((copy.deepcopy(each) for each in messages() if words in each.text), None))


async def test_a_change_runs_once_the_asker_has_allowed_that_very_call(world, desk):
    events, slack = desk(closing(3, note="done\u202e```"), closing(4)), world.slack
    async with world.serving(MULLOVER_API_KEYS="a-key"):
        assert "no tool" in await through_the_api(world)
        slack.say(f"{slack.mention} Close the old tickets")
        first = await asked(slack.all_messages)
        assert "desk: close_ticket" in first.text and '"number": 3' in first.text and "done\\u202e" in first.text

        slack.press(first, "Run it", user="U9")
        await eventually(lambda: slack.ephemerals)
        assert "Only the person who asked" in str(slack.ephemerals) and not events

        slack.press(first, "Run it")
        second = await asked(slack.all_messages, '"number": 4')
        slack.press(first, "Run it")  # a second tap, which comes late
        await eventually(lambda: not slack.delivery.pending)
        slack.press(second, "Do not run it")
        assert "Closed 3." in (await asked(slack.all_messages, "the asker declined")).text
    assert events == ["closed 3"]


async def test_a_change_that_nobody_confirms_or_that_cannot_be_shown_whole_is_not_run(world, desk, monkeypatch):
    monkeypatch.setattr(consent, "WAIT_SECONDS", 0.1)
    events = desk(closing(3), closing(4, note="long " * 2000))
    async with world.serving():
        world.telegram.say("关闭旧的工单", user=MEMBER)
        assert "没有及时确认" in (await asked(lambda: world.telegram.messages(MEMBER), "参数太长")).text
    assert not events


async def test_stop_cancels_a_call_on_its_server_and_withdraws_a_request_for_consent(world, desk):
    events = desk(Call("desk__slow_report"))
    async with world.serving():
        world.telegram.say("How is the report?", user=MEMBER)
        await eventually(lambda: events)
        world.telegram.press(await asked(lambda: world.telegram.messages(MEMBER), "⏳"), "Stop", user=MEMBER)
        await eventually(lambda: events == ["began", "cancelled"])

        world.model.script = calling(closing(3))
        world.telegram.say("Close the old ticket", user=MEMBER)
        request = await asked(lambda: world.telegram.messages(MEMBER))
        await world.toast(request, "Stop")
        assert await world.toast(request, "Run it") == "It has already finished."
    assert events == ["began", "cancelled"]
