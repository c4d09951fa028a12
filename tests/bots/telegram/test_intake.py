import asyncio
from contextlib import asynccontextmanager

import aiohttp
import pytest
from aiohttp import web

from agent.text.escaping import literal
from bots.core.delivery.outlet import PlatformError
from bots.core.delivery.reply import Button, Trace, TraceStep
from bots.core.platform import Press
from bots.telegram import api, inbox, polling, webhook
from bots.telegram.render import TelegramPage
from storage.sql.database import StorageError
from storage.types import Person, Place
from tests.fakes.loopback import eventually, free_port, serving
from tests.fakes.telegram import DROP_AFTER, HANG, SERVER_ERROR, Refusal, too_many_requests

PRIVATE = Place("telegram", "42", private=True)
BUTTON = Button("Full trace", "trace:1")


def failing_while(broken):
    async def before_storing(message):
        if message.text in broken:
            raise StorageError("The disk is full")

    return before_storing


async def button_message(telegram, adapter, place=PRIVATE):
    await adapter.post(place, TelegramPage("42", "42", (BUTTON,)))
    return telegram.messages(int(place.chat))[-1]


async def test_a_message_is_not_confirmed_until_it_is_stored(telegram, connect, reception, listen):
    storing = asyncio.Event()

    async def never_finish(message):
        storing.set()
        await asyncio.Event().wait()

    reception.before_storing = never_finish
    crashing = listen(connect())
    telegram.say("one")
    await storing.wait()
    crashing.cancel()
    assert len(telegram.unconfirmed) == 1

    del reception.before_storing
    listen(connect())
    await eventually(lambda: not telegram.unconfirmed)
    assert reception.texts == ["one"]


async def test_what_was_not_stored_comes_again_in_order_and_nothing_else_does(telegram, adapter, reception, heard):
    answer = await button_message(telegram, adapter, Place("telegram", "43", private=True))
    broken = {"two"}
    reception.before_storing = failing_while(broken)
    for text in ("one", "two", "three"):
        telegram.say(text)
    telegram.press(answer, "Full trace", user=43)
    await eventually(lambda: reception.presses)
    polls = len(telegram.calls_to("getUpdates"))
    await eventually(lambda: len(telegram.calls_to("getUpdates")) > polls + 2)
    assert reception.texts == ["one"]

    broken.clear()
    await heard()
    assert reception.texts == ["one", "two", "three"]
    assert len(reception.presses) == 1


async def test_a_store_that_hangs_is_tried_again(telegram, reception, heard, monkeypatch):
    async def hang_once(message):
        del reception.before_storing
        await asyncio.Event().wait()

    monkeypatch.setattr(inbox, "STORE_SECONDS", 0.05)
    reception.before_storing = hang_once
    telegram.say("one")
    await heard()
    assert reception.texts == ["one"]


async def test_chats_are_handled_at_once_and_each_in_order(telegram, reception, heard):
    everyone_in = asyncio.Barrier(20)

    async def wait_for_the_others(message):
        if message.text == "first":
            await everyone_in.wait()

    reception.before_storing = wait_for_the_others
    for user in range(1, 21):
        telegram.say("first", user=user)
        telegram.say("second", user=user)
    await heard()
    for user in range(1, 21):
        assert [each.text for each in reception.messages if each.place.chat == str(user)] == ["first", "second"]


async def test_an_unreadable_update_does_not_block_the_rest(telegram, reception, heard):
    telegram.push(message={"message_id": 1, "chat": {}})
    telegram.push(something_new={"id": 1})
    telegram.say("still here")
    await heard()
    assert reception.texts == ["still here"]


@pytest.mark.parametrize("fault", [SERVER_ERROR, HANG, DROP_AFTER, Refusal(409, "Conflict"), too_many_requests(1)])
async def test_polling_recovers_and_is_unhealthy_meanwhile(telegram, adapter, reception, listen, monkeypatch, fault):
    monkeypatch.setattr(polling, "POLL_SECONDS", 0)
    monkeypatch.setattr(api, "CALL_SECONDS", 0.3)
    listen(adapter)
    await eventually(lambda: telegram.calls and adapter.healthy())
    telegram.fault = lambda method, params: fault if method == "getUpdates" else None
    await eventually(lambda: not adapter.healthy())
    telegram.say("during the outage")
    telegram.fault = lambda method, params: None
    assert await eventually(lambda: reception.texts) == ["during the outage"]
    await eventually(adapter.healthy)


async def test_polling_leaves_another_installations_webhook_alone_and_says_so(
    telegram, reception, adapter, heard, caplog
):
    theirs = telegram.webhook = {"url": f"http://127.0.0.1:{free_port()}/their-secret"}
    await eventually(lambda: "a webhook at 127.0.0.1, which is left alone" in caplog.text)
    assert telegram.webhook == theirs and not adapter.healthy() and "their-secret" not in caplog.text

    telegram.webhook = {}
    telegram.say("hello")
    assert [message.text for message in await heard()] == ["hello"]


async def test_polling_removes_a_webhook_when_told_to(telegram, reception, connect, listen):
    telegram.webhook = {"url": f"http://127.0.0.1:{free_port()}/stale"}
    telegram.say("hello")
    listen(connect(webhook_url="none"))
    assert await eventually(lambda: reception.texts) == ["hello"] and not telegram.webhook


async def test_a_bad_token_names_the_setting(connect, reception):
    with pytest.raises(PlatformError, match="TELEGRAM_BOT_TOKEN"):
        await connect("1:wrong").listen(reception)
    with pytest.raises(PlatformError, match="TELEGRAM_BOT_TOKEN"):
        connect("<your token here>")


async def test_the_menu_is_set_in_both_languages_and_holds_up_nothing(telegram, heard):
    telegram.fault = lambda method, params: SERVER_ERROR if method == "setMyCommands" else None
    telegram.say("hello")
    assert await heard()
    telegram.fault = lambda method, params: None
    await eventually(lambda: len(telegram.menus) == 2)
    assert telegram.menus["zh"] == {"ask": "提问", "new": "重新开始"}
    assert telegram.menus[""] == {"ask": "Ask a question", "new": "Start afresh"}


@pytest.mark.parametrize(("note", "toast"), [("Stopped.", "Stopped."), (None, ""), ("x" * 300, "x" * 199 + "…")])
async def test_a_press_is_answered_with_the_note(telegram, adapter, reception, heard, note, toast):
    reception.response = note
    place = Place("telegram", "-5", str(telegram.open_topic(-5)))
    answer = await button_message(telegram, adapter, place)
    press = telegram.press(answer, "Full trace", user=7)
    assert await eventually(lambda: telegram.toasts) == {press: toast}
    assert reception.presses == [Press(place, Person("telegram:7", "User 7", "en"), "trace:1", str(answer.id), press)]


async def test_a_toast_that_hangs_holds_up_nothing(telegram, adapter, reception, heard):
    telegram.fault = lambda method, params: HANG if method == "answerCallbackQuery" else None
    telegram.press(await button_message(telegram, adapter), "Full trace")
    telegram.say("next")
    await heard()
    assert (len(reception.presses), reception.texts) == (1, ["next"])


async def test_a_whole_trace_arrives_as_a_page(telegram, adapter, reception, heard):
    text = f"**结论：**可以 {literal('2*3')} <script>x</script> ![a](https://example.org/a.png) " + "长" * 9000
    reception.response = Trace("推理 <过程>", (TraceStep("1. 计算", text),), "3 s", BUTTON)
    answer = await button_message(telegram, adapter)
    telegram.press(answer, "Full trace")
    await eventually(lambda: telegram.toasts)
    sent = telegram.messages()[-1]
    page = sent.file.content.decode()
    assert (sent.reply_to, sent.file.name) == (answer.id, "trace.html")
    for expected in ('charset="utf-8"', "推理 &lt;过程&gt;", "1. 计算", "2*3", "&lt;script&gt;", "长" * 9000, "3 s"):
        assert expected in page
    assert "<script" not in page and "<img" not in page and "**" not in page


async def test_the_presser_hears_when_the_trace_cannot_be_sent(telegram, adapter, reception, heard):
    reception.response = Trace("Trace", (), "", BUTTON)
    telegram.fault = lambda method, params: too_many_requests(9) if method == "sendDocument" else None
    press = telegram.press(await button_message(telegram, adapter), "Full trace", language="zh")
    assert "稍后" in (await eventually(lambda: telegram.toasts))[press]


@pytest.fixture
def hooked(telegram, connect, reception, listen):
    """Serves the webhook as a process behind a load balancer would, while another registers it."""

    @asynccontextmanager
    async def start(**options):
        app = web.Application()
        app.add_routes(connect(webhook_url="https://bot.test/telegram/webhook", **options).routes(reception))
        async with serving(app) as url:
            adapter = connect(webhook_url=f"{url}/telegram/webhook", **options)
            listen(adapter)
            await eventually(lambda: telegram.webhook and adapter.healthy())
            yield adapter

    return start


async def test_the_webhook_answers_200_only_after_storing(telegram, reception, hooked):
    broken = {"one"}
    reception.before_storing = failing_while(broken)
    async with hooked() as adapter:
        telegram.say("one")
        telegram.say("two")
        while (finding := (await adapter.diagnose())[-1]).ok:
            await asyncio.sleep(0.01)
        assert "503" in finding.detail and len(telegram.unconfirmed) == 2
        broken.clear()
        await eventually(lambda: not telegram.unconfirmed)
    assert reception.texts == ["one", "two"]
    assert not adapter.single_listener and not telegram.calls_to("getUpdates")


@pytest.mark.parametrize(("secret", "status"), [(None, 403), ("wrong", 403), ("密码", 403), ("s3cret", 400)])
async def test_the_webhook_refuses_a_wrong_secret_or_body(telegram, hooked, secret, status):
    headers = {webhook.SECRET_HEADER: secret} if secret else {}
    async with hooked(webhook_secret="s3cret"), aiohttp.ClientSession(headers=headers) as client:
        response = await client.post(telegram.webhook["url"], data="not JSON")
        assert response.status == status


async def test_a_webhook_that_was_removed_is_registered_again(telegram, hooked, monkeypatch, caplog):
    monkeypatch.setattr(webhook, "CHECK_SECONDS", 0.02)
    async with hooked():
        telegram.webhook = {}
        assert telegram.token not in (await eventually(lambda: telegram.webhook))["secret_token"]
    assert "Something else has removed the webhook" in caplog.text


async def test_bad_webhook_settings_are_named(connect, reception):
    with pytest.raises(PlatformError, match="TELEGRAM_WEBHOOK_URL"):
        await connect(webhook_url="bot.test/telegram/webhook").listen(reception)
    with pytest.raises(PlatformError, match="TELEGRAM_WEBHOOK_SECRET"):
        connect(webhook_url="https://bot.test/telegram/webhook", webhook_secret="has spaces")
