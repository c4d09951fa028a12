import asyncio
import json
import time

import aiohttp
import pytest

from bots.core.delivery.outlet import PlatformError
from bots.core.delivery.reply import Button, Reply
from bots.slack.adapter import Slack
from bots.slack.incoming import listening, socket_mode
from storage.types import Place
from tests.fakes.loopback import eventually
from tests.fakes.proxy import FakeProxy
from tests.fakes.slack import APP_TOKEN, BOT_TOKEN, SIGNING_SECRET, Fault
from tests.fakes.slack_delivery import signed

both_transports = pytest.mark.parametrize("transport", ["socket", "http"])
over_http = pytest.mark.parametrize("transport", ["http"])


@pytest.fixture(autouse=True)
def quick_reconnection(monkeypatch):
    monkeypatch.setattr(listening, "FIRST_PAUSE", 0.01)
    monkeypatch.setattr("bots.core.network.FIRST_PAUSE", 0.01)


@both_transports
async def test_nothing_is_acknowledged_until_the_reception_has_it(slack, bot, reception, heard):
    await bot.post(Place("slack", "C1"), bot.render(Reply("Working", buttons=(Button("Stop", "stop:1"),)))[0])
    await heard()
    reception.broken, slack.delivery.retry_after = True, 0.05
    slack.say("hello", dm=True)
    slack.command("eval")
    slack.press(slack.messages("C1")[0], "Stop")
    envelopes = list(slack.delivery.pending.values())

    await eventually(lambda: all(envelope.attempts >= 3 for envelope in envelopes))
    assert [envelope.acknowledged for envelope in envelopes] == [False] * 3

    reception.broken = False
    messages = await heard()
    assert {message.text for message in messages} == {"hello", "/eval"}
    assert len({message.id for message in messages}) == 2
    assert reception.presses[0].action == "stop:1"


@both_transports
async def test_a_message_is_kept_for_redelivery_while_the_bot_cannot_learn_who_it_is(slack, heard):
    slack.delivery.retry_after = 0.05
    slack.fault = lambda method, params: Fault(status=500) if len(slack.calls) < 2 else None
    slack.say("hello", dm=True)
    assert {message.text for message in await heard()} == {"hello"}


@both_transports
async def test_what_is_not_for_the_bot_is_acknowledged_and_dropped(slack, bot, heard):
    root = slack.say("lunch?")
    slack.say("<@U1> has joined", thread=root, subtype="channel_join")
    slack.say(f"{slack.mention} edited in", edited={"user": "U1", "ts": root})
    slack.event({"type": "message", "subtype": "message_changed", "channel": "D1", "ts": "1.1", "message": {}})
    slack.event({"type": "message", "subtype": "message_deleted", "channel": "D1", "ts": "1.2"})
    slack.event({"type": "reaction_added", "user": "U1"})
    slack.delivery.send("interactive", {"type": "view_closed", "user": {"id": "U1"}, "team": {"id": "T1"}})
    await bot.post(Place("slack", "D1", private=True), bot.render(Reply("My own words"))[0])
    assert await heard() == []


async def test_a_slow_look_up_does_not_reorder_a_conversation(slack, heard):
    slack.fault = lambda method, params: Fault(hang=0.1) if params.get("user") == "U2" else None
    sent = [slack.say(text, dm=True) for text in ("ask <@U2>", "second", "third")]
    assert [message.id for message in await heard()] == sent


async def test_a_silent_socket_is_replaced_and_unhealthy_meanwhile(slack, bot, reception, listen, monkeypatch):
    monkeypatch.setattr(socket_mode, "HEARTBEAT", 0.1)
    assert not bot.healthy()
    listen()
    await eventually(bot.healthy)

    slack.delivery.go_silent()
    slack.say("anyone there?", dm=True)
    connections = slack.delivery.connections
    await eventually(lambda: slack.delivery.connections > connections)
    assert not bot.healthy()
    assert reception.messages == []

    slack.delivery.resume()
    await eventually(lambda: reception.messages and bot.healthy())


async def test_a_socket_that_slack_wants_replaced_works_until_the_new_one_is_up(slack, bot, heard):
    await eventually(bot.healthy)
    slack.fault = lambda method, params: Fault(status=500) if method == "apps.connections.open" else None
    await slack.delivery.refresh()
    await eventually(lambda: len(slack.calls_to("apps.connections.open")) > 2)
    slack.say("still there?", dm=True)
    assert (len(await heard()), bot.healthy()) == (1, True)

    slack.fault = lambda method, params: None
    await eventually(lambda: slack.delivery.connections == 2 and len(slack.delivery.sockets) == 1)
    slack.say("and now?", dm=True)
    assert (len(await heard()), slack.delivery.gaps) == (1, 0)


async def test_once_connected_only_a_revoked_token_ends_listening(slack, bot, reception):
    listener = asyncio.create_task(bot.listen(reception))
    await eventually(bot.healthy)
    faults = [Fault(status=403), Fault(error="unheard_of"), Fault(error="token_revoked")]
    slack.fault = lambda method, params: faults.pop(0)
    await slack.delivery.refresh()
    with pytest.raises(PlatformError, match="SLACK_APP_TOKEN"):
        await listener


async def test_an_outage_at_the_start_is_waited_out(slack, bot, listen):
    faults = [Fault(status=503), Fault(drop=True), None, Fault(retry_after=0.01), Fault(error="internal_error")]
    slack.fault = lambda method, params: faults.pop(0) if faults else None
    listen()
    await eventually(bot.healthy)
    assert not faults


@pytest.mark.parametrize(
    ("bot_token", "app_token", "setting"),
    [
        ("xoxb-wrong", APP_TOKEN, "SLACK_BOT_TOKEN"),
        (BOT_TOKEN, "xapp-wrong", "SLACK_APP_TOKEN"),
        (BOT_TOKEN, None, "SLACK_SIGNING_SECRET"),
    ],
)
async def test_a_bad_setting_is_named(slack, reception, bot_token, app_token, setting):
    bot = Slack(bot_token, app_token=app_token, api_url=slack.url)
    with pytest.raises(PlatformError, match=setting) as failure:
        await bot.listen(reception)
    await bot.aclose()
    assert "wrong" not in str(failure.value)


async def test_http_mode_is_healthy_once_the_token_is_accepted(slack, listen):
    bot = Slack(BOT_TOKEN, signing_secret=SIGNING_SECRET, api_url=slack.url)
    listen(bot)
    await eventually(bot.healthy)
    await bot.aclose()
    assert [call.method for call in slack.calls] == ["auth.test"]


def test_there_is_no_route_without_a_signing_secret(bot, reception):
    assert bot.routes(reception) == []


async def request(slack, body, headers):
    async with aiohttp.ClientSession(headers={"Content-Type": "application/json"}) as session:
        response = await session.post(slack.delivery.request_url, data=body, headers=headers)
        return response.status, await response.text()


@over_http
async def test_url_verification(slack, heard):
    body = json.dumps({"type": "url_verification", "challenge": "abc"})
    status, text = await request(slack, body, signed(body, SIGNING_SECRET))
    assert (status, json.loads(text)) == (200, {"challenge": "abc"})


@over_http
async def test_a_request_that_slack_did_not_sign_just_now_is_refused(slack, reception, heard):
    event = {"type": "message", "channel": "D1", "user": "U1", "ts": "1.1", "text": "hello"}
    body = json.dumps({"type": "event_callback", "event": event})
    for headers in ({}, signed(body, "another secret"), signed(body, SIGNING_SECRET, time.time() - 600)):
        assert (await request(slack, body, headers))[0] == 401
    assert (await request(slack, "{not json", {}))[0] == 400
    assert reception.messages == []
    assert (await request(slack, body, signed(body, SIGNING_SECRET)))[0] == 200
    assert len(reception.messages) == 1


@pytest.mark.parametrize("scheme", ["http", "socks5", "socks5h"])
async def test_calls_and_the_socket_go_through_the_proxy(slack, listen, monkeypatch, scheme):
    async with FakeProxy(scheme, credentials=("me", "secret")) as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        bot = Slack(BOT_TOKEN, app_token=APP_TOKEN, api_url=slack.url.replace("127.0.0.1", "slack.test"))
        listen(bot)
        await eventually(bot.healthy)
        assert {host for host, _ in proxy.targets} == {"slack.test", "127.0.0.1"}
        await bot.aclose()


async def test_a_proxy_that_does_not_apply_is_not_used(slack, monkeypatch):
    async with FakeProxy() as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        bot = Slack(BOT_TOKEN, app_token=APP_TOKEN, api_url=slack.url)
        await bot.diagnose()
        await bot.aclose()
    assert slack.calls
    assert proxy.targets == []
