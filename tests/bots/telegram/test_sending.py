import asyncio
import logging
import traceback

import pytest
from aiohttp import web

from bots.core.delivery.outlet import MessageGone, PlatformError, RateLimited, ShutOut, Unreachable
from bots.core.delivery.reply import Button, File, Reply
from bots.telegram import transport
from bots.telegram.render import TelegramPage
from storage.types import Place, Upload
from tests.fakes.loopback import free_port, serving
from tests.fakes.proxy import FakeProxy
from tests.fakes.telegram import BLOCKED, DROP_AFTER, DROP_BEFORE, HANG, SERVER_ERROR, Refusal, too_many_requests

PRIVATE = Place("telegram", "42", private=True)
HELLO = TelegramPage("<b>Hello</b>", "Hello", ())
PNG = b"\x89PNG\r\n\x1a\n"


async def test_constructing_makes_no_call_and_sending_needs_no_listening(telegram, adapter):
    assert not telegram.calls and adapter.healthy() and adapter.single_listener
    question = telegram.say("?")
    [page] = adapter.render(Reply("**Set** max_len when a<b & 2*3"))
    message_id = await adapter.post(PRIVATE, page, reply_to=str(question))
    [message] = telegram.messages()
    assert (str(message.id), message.reply_to, message.text) == (message_id, question, "Set max_len when a<b & 2*3")
    assert {"type": "bold", "offset": 0, "length": 3} in message.entities
    assert [call.params["link_preview_options"] for call in telegram.calls] == [{"is_disabled": True}]


async def test_a_placeholder_becomes_the_answer(telegram, adapter):
    message_id = await adapter.post(PRIVATE, TelegramPage("Thinking", "Thinking", (Button("Stop", "stop:1"),)))
    await adapter.edit(PRIVATE, message_id, HELLO)
    await adapter.edit(PRIVATE, message_id, HELLO)
    [message] = telegram.messages()
    assert (message.history, message.buttons) == (["Thinking", "Hello"], {})
    assert message.entities and telegram.calls[-1].params["link_preview_options"] == {"is_disabled": True}


async def test_rejected_markup_goes_out_plain(telegram, adapter):
    message_id = await adapter.post(PRIVATE, TelegramPage("<b>a<b", "a<b", ()))
    for _ in range(2):
        await adapter.edit(PRIVATE, message_id, TelegramPage("<br>", "c<d", (Button("👍", "up:1"),)))
    [message] = telegram.messages()
    assert (message.history, message.buttons) == (["a<b", "c<d"], {"👍": "up:1"})


async def test_deleted_messages(telegram, adapter):
    question = telegram.say("?")
    telegram.delete(42, question)
    message_id = await adapter.post(PRIVATE, HELLO, reply_to=str(question))
    assert [message.reply_to for message in telegram.messages()] == [None]
    telegram.delete(42, int(message_id))
    with pytest.raises(MessageGone):
        await adapter.edit(PRIVATE, message_id, HELLO)


@pytest.mark.parametrize(
    "rows",
    [
        [["Think harder", "Full trace"], ["👍", "👎"]],
        [["再想想", "完整过程"], ["👍", "👎"]],
        [["Run all 2,560 questions"], ["Cancel"]],
    ],
)
async def test_buttons_fit_a_phone(telegram, adapter, rows):
    await adapter.post(PRIVATE, TelegramPage("a", "a", tuple(Button(label, "act") for row in rows for label in row)))
    assert [[key["text"] for key in row] for row in telegram.messages()[0].keyboard] == rows


async def test_files_and_messages_go_to_their_topic(telegram, adapter):
    topic = telegram.open_topic(-5)
    place = Place("telegram", "-5", str(topic))
    files = [File("chart.png", PNG), File("结果 1.json", b"[]"), File("odd.png", b"not a picture")]
    await adapter.upload(place, files)
    await adapter.post(place, HELLO)
    assert [File(sent.name, sent.content) for sent in telegram.files(-5)] == files
    assert [sent.kind for sent in telegram.files(-5)] == ["photo", "document", "document"]
    assert {message.topic for message in telegram.messages(-5)} == {topic}


async def test_a_download_past_a_limit_is_refused_without_fetching(telegram, adapter, heard):
    telegram.say(document=("small.txt", b"x" * 2000))
    telegram.say(document=("large.txt", bytes(21 * 2**20)))
    small, large = (message.uploads[0] for message in await heard())
    for upload, limit, reason in [
        (small, 1000, "larger than 0.001 MB"),
        (Upload("size unknown", small.handle), 1000, "larger than 0.001 MB"),
        (large, 10**8, "larger than 20 MB"),
        (Upload("poll", ""), 1000, "not a file"),
    ]:
        with pytest.raises(PlatformError, match=reason):
            await adapter.download(upload, limit)
    assert not telegram.calls_to("file")


async def test_a_download_that_stalls_is_given_up_as_soon_as_a_call(telegram, adapter, heard, monkeypatch):
    telegram.say(document=("a.txt", b"a"))
    [message] = await heard()
    monkeypatch.setattr(transport, "CALL_SECONDS", 0.5)
    telegram.fault = lambda method, params: HANG if method == "file" else None
    with pytest.raises(Unreachable, match="stalled"):
        await adapter.download(message.uploads[0], 10)


async def test_a_download_that_fails_does_not_blame_the_token(telegram, adapter, heard):
    telegram.say(document=("a.txt", b"a"))
    [message] = await heard()
    telegram.fault = lambda method, params: Refusal(404, "Not Found") if method == "file" else None
    with pytest.raises(PlatformError, match="no longer there"):
        await adapter.download(message.uploads[0], 10)


@pytest.mark.parametrize(
    ("fault", "kind", "delivered"),
    [
        (too_many_requests(28), RateLimited, 0),
        (SERVER_ERROR, Unreachable, 0),
        (HANG, Unreachable, 0),
        (DROP_BEFORE, Unreachable, 0),
        (DROP_AFTER, Unreachable, 1),
        (BLOCKED, ShutOut, 0),
    ],
)
async def test_a_failure_is_translated_and_never_retried_here(telegram, adapter, monkeypatch, fault, kind, delivered):
    if fault == HANG:
        monkeypatch.setattr(transport, "CALL_SECONDS", 0.1)
    telegram.fault = lambda method, params: fault
    with pytest.raises(PlatformError) as caught:
        await adapter.post(PRIVATE, HELLO)
    assert type(caught.value) is kind
    assert kind is not RateLimited or caught.value.seconds == 28
    assert len(telegram.calls) <= 1 and len(telegram.messages()) == delivered


async def test_the_token_reaches_no_error_or_log(telegram, connect, caplog):
    async def echo(request):
        if request.match_info["kind"] == "loop":
            raise web.HTTPTemporaryRedirect(request.path)
        if request.match_info["kind"] == "json":
            return web.json_response({"description": f"No route to {request.path}"}, status=502)
        return web.Response(text=f"<h1>No route to {request.path}</h1>", status=502)

    caplog.set_level(logging.DEBUG)
    app = web.Application()
    app.router.add_post("/{kind}/{rest:.*}", echo)
    told = []
    async with serving(app) as url:
        for api_url in (f"{url}/loop", f"{url}/json", f"{url}/html", f"http://127.0.0.1:{free_port()}", "no-scheme"):
            with pytest.raises(Unreachable) as caught:
                await connect(api_url=api_url).post(PRIVATE, HELLO)
            error = caught.value
            while error:
                told += [repr(error), *traceback.format_exception(error)]
                error = error.__context__
    assert telegram.token.partition(":")[2] not in "".join([*told, caplog.text])


@pytest.mark.parametrize("scheme", ["http", "socks5", "socks5h"])
async def test_calls_go_through_the_proxy(telegram, connect, scheme):
    async with FakeProxy(scheme, credentials=("me", "p@ss")) as proxy:
        adapter = connect(api_url=telegram.url.replace("127.0.0.1", "telegram.test"), proxy=proxy.url)
        await adapter.post(PRIVATE, HELLO)
    assert [host for host, _ in proxy.targets] == ["telegram.test"]
    assert telegram.messages()[0].text == "Hello"


async def test_500_conversations_send_at_once(telegram, adapter):
    chats = range(1, 501)
    await asyncio.gather(*(adapter.post(Place("telegram", str(chat), private=True), HELLO) for chat in chats))
    assert all(len(telegram.messages(chat)) == 1 for chat in chats)


async def test_paces_keep_to_telegrams_limits(adapter):
    chat, whole_bot = adapter.paces(PRIVATE, "post")
    group, same = adapter.paces(Place("telegram", "-5", "7"), "edit")
    assert (chat.key, group.key, whole_bot) == ("telegram:42", "telegram:-5", same)
    assert chat.interval >= 1 and chat.burst >= 2
    assert group.burst + 60 / group.interval <= 20
    assert whole_bot.key.startswith("telegram:") and whole_bot.burst + 1 / whole_bot.interval <= 30
