"""The Telegram Bot API on loopback. What people do and see is in telegram_chats.py.

async with FakeTelegram() as telegram:
    ...  # start the bot with telegram.env
    telegram.say("What is 6 × 7?")
    await eventually(lambda: any("42" in message.text for message in telegram.messages(42)))

    telegram.fault = lambda method, params: too_many_requests(28) if method == "sendMessage" else None
"""

import asyncio
import json
import re
import time
from collections import defaultdict
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from itertools import count, islice

import aiohttp
from aiohttp import web

from tests.fakes.judges import check_telegram_text, parse_telegram_html
from tests.fakes.loopback import serving
from tests.fakes.telegram_chats import BotMessage, Chats, SentFile, bot_api_entities

JSON_FIELDS = {
    *("chat_id", "message_id", "message_thread_id", "offset", "limit", "timeout", "max_connections"),
    *(
        "allowed_updates",
        "commands",
        "disable_notification",
        "link_preview_options",
        "reply_markup",
        "reply_parameters",
    ),
}


@dataclass(frozen=True)
class Refusal:
    status: int
    description: str
    retry_after: int | None = None


SERVER_ERROR = Refusal(500, "Internal Server Error")
BLOCKED = Refusal(403, "Forbidden: bot was blocked by the user")
HANG = "hang"  # no effect, and no reply until the caller gives up
DROP_BEFORE = "drop_before"  # the connection drops, and the call had no effect
DROP_AFTER = "drop_after"  # the call took effect, but its reply is lost


def too_many_requests(seconds):
    return Refusal(429, f"Too Many Requests: retry after {seconds}", seconds)


def bad_request(description):
    return Refusal(400, f"Bad Request: {description}")


@dataclass(frozen=True)
class Call:
    method: str
    params: dict
    at: float  # time.monotonic()
    fault: Refusal | str | None


class _Refused(Exception):
    pass


def _require(condition, description):
    if not condition:
        raise _Refused(bad_request(description))


class FakeTelegram(Chats):
    def __init__(self, *, username="mullover_bot"):
        me = {"id": 123456, "is_bot": True, "first_name": "Mullover", "username": username}
        super().__init__(me)
        self.token = "123456:loopback-Secret_0123456789abcdefghij"
        self.privacy_mode = False  # as getMe reports it; every message is delivered all the same
        self.fault = lambda method, params: None  # asked before each call; a file's download is the method "file"
        self.calls = []
        self.menus = {}  # by language code, "" for the default: each command with its description
        self.webhook = {}  # setWebhook's parameters
        self.unconfirmed = {}  # updates by id
        self._update_ids = count(1000)
        self._allowed_updates = None  # as last asked for
        self._poll = None  # the waiting getUpdates, woken with whether a rival has displaced it
        self._webhook_error = {}
        self._couriers = set()
        self._turns = defaultdict(asyncio.Lock)  # by chat

    async def __aenter__(self):
        app = web.Application(client_max_size=51 * 2**20)
        app.router.add_route("*", "/bot{token}/{method}", self._handle)
        app.router.add_get("/file/bot{token}/files/{file_id}", self._handle)
        self._stack = AsyncExitStack()
        self.url = await self._stack.enter_async_context(serving(app))
        self._client = await self._stack.enter_async_context(aiohttp.ClientSession())
        return self

    async def __aexit__(self, *_):
        self._recall_couriers()
        await asyncio.gather(*self._couriers, return_exceptions=True)
        await self._stack.aclose()

    @property
    def env(self):
        return {"TELEGRAM_BOT_TOKEN": self.token, "TELEGRAM_API_URL": self.url}

    def calls_to(self, method):
        return [call for call in self.calls if call.method == method]

    def push(self, **update):
        if self._allowed_updates and update.keys().isdisjoint(self._allowed_updates):
            return
        update = {"update_id": next(self._update_ids), **update}
        self.unconfirmed[update["update_id"]] = update
        if self.webhook:
            self._send_courier(update)
        self._wake_poll(displaced=False)

    async def _handle(self, request):
        method = request.match_info.get("method", "file")
        params = await _params(request)
        fault = self.fault(method, params)
        self.calls.append(Call(method, params, time.monotonic(), fault))
        if isinstance(fault, Refusal):
            return _refuse(fault)
        if fault == HANG:
            await asyncio.Event().wait()
        response = web.Response() if fault == DROP_BEFORE else await self._perform(request, method, params)
        if fault and request.transport:
            request.transport.abort()
        return response

    async def _perform(self, request, method, params):
        if request.match_info["token"] != self.token:
            return _refuse(Refusal(401, "Unauthorized"))
        if method == "file":
            return web.Response(body=self._stored_files[request.match_info["file_id"]])
        handler = getattr(self, "_on_" + re.sub("([A-Z])", r"_\1", method).lower(), None)
        if not handler:
            return _refuse(Refusal(404, "Not Found"))
        if (chat := params.get("chat_id")) in self._shut:
            return _refuse(BLOCKED)
        if chat in self._seen_in_groups and not self._wire[chat]:
            return _refuse(Refusal(403, "Forbidden: bot can't initiate conversation with a user"))
        try:
            return web.json_response({"ok": True, "result": await handler(**params)})
        except _Refused as refused:
            return _refuse(*refused.args)

    async def _on_get_me(self):
        return self.me | {"can_join_groups": True, "can_read_all_group_messages": not self.privacy_mode}

    async def _on_set_my_commands(self, commands, language_code=""):
        menu = {command["command"]: command["description"] for command in commands}
        _require(all(re.fullmatch("[a-z0-9_]{1,32}", name) for name in menu), "BOT_COMMAND_INVALID")
        _require(all(1 <= len(purpose) <= 256 for purpose in menu.values()), "BOT_COMMAND_DESCRIPTION_INVALID")
        self.menus[language_code] = menu
        return True

    async def _on_get_updates(self, offset=0, limit=100, timeout=0, allowed_updates=None):
        if self.webhook:
            raise _Refused(Refusal(409, "Conflict: can't use getUpdates method while webhook is active"))
        self._allowed_updates = allowed_updates or self._allowed_updates
        self._wake_poll(displaced=True)
        while self.unconfirmed and (oldest := next(iter(self.unconfirmed))) < offset:
            del self.unconfirmed[oldest]
        if timeout and not self.unconfirmed:
            self._poll = poll = asyncio.get_running_loop().create_future()
            with suppress(TimeoutError):
                if await asyncio.wait_for(poll, timeout):
                    raise _Refused(Refusal(409, "Conflict: terminated by other getUpdates request"))
        return list(islice(self.unconfirmed.values(), limit))

    def _wake_poll(self, displaced):
        if self._poll and not self._poll.done():
            self._poll.set_result(displaced)

    async def _on_set_webhook(self, url, **options):
        _require(url.startswith(("https://", "http://127.0.0.1:")), "bad webhook: An HTTPS URL must be provided")
        self._recall_couriers()
        self._wake_poll(displaced=True)
        self.webhook = {"url": url, **options}
        self._allowed_updates = options.get("allowed_updates") or self._allowed_updates
        for update in self.unconfirmed.values():
            self._send_courier(update)
        return True

    async def _on_delete_webhook(self):
        self._recall_couriers()
        self.webhook = {}
        return True

    async def _on_get_webhook_info(self):
        info = {"url": self.webhook.get("url", ""), "pending_update_count": len(self.unconfirmed)}
        return info | {"has_custom_certificate": False, **self._webhook_error}

    def _recall_couriers(self):
        for courier in self._couriers:
            courier.cancel()

    def _send_courier(self, update):
        assert self.webhook["url"].startswith("http://127.0.0.1:"), "Updates are only ever posted to loopback"
        courier = asyncio.create_task(self._deliver(update))
        self._couriers.add(courier)
        courier.add_done_callback(self._couriers.discard)

    async def _deliver(self, update):
        """One at a time within a chat, and again until the bot takes it."""
        async with self._turns[update.get("message", {}).get("chat", {}).get("id")]:
            while error := await self._post_to_webhook(update):
                self._webhook_error = {"last_error_date": int(time.time()), "last_error_message": error}
                await asyncio.sleep(0.1)
        del self.unconfirmed[update["update_id"]]

    async def _post_to_webhook(self, update):
        headers = {"X-Telegram-Bot-Api-Secret-Token": self.webhook.get("secret_token", "")}
        try:
            async with self._client.post(self.webhook["url"], json=update, headers=headers) as response:
                return None if response.status == 200 else f"Wrong response from the webhook: {response.status}"
        except (aiohttp.ClientError, TimeoutError):
            return "Connection refused"

    async def _on_send_message(self, text, parse_mode=None, reply_markup=None, link_preview_options=None, **target):
        content = _content(text, parse_mode, reply_markup)
        return self._show(self._new_bot_message(**target), *content)

    async def _on_edit_message_text(self, chat_id, message_id, text, parse_mode=None, reply_markup=None, **_):
        message = self._from_bot[chat_id].get(message_id)
        _require(message, "message to edit not found")
        content = _content(text, parse_mode, reply_markup)
        _require(content != (message.text, message.entities, message.keyboard), "message is not modified")
        return self._show(message, *content)

    async def _on_delete_message(self, chat_id, message_id):
        _require(message_id in self._from_bot[chat_id], "message to delete not found")
        self.delete(chat_id, message_id)
        return True

    async def _on_send_document(self, document, **target):
        _require(document.content, "file must be non-empty")
        return self._show_file(document, target, document=self._document(document.name, document.content))

    async def _on_send_photo(self, photo, **target):
        _require(photo.content.startswith((b"\x89PNG", b"\xff\xd8")), "IMAGE_PROCESS_FAILED")
        _require(len(photo.content) <= 10 * 2**20, "file is too big for a photo")
        return self._show_file(photo, target, photo=self._photo(photo.content))

    async def _on_answer_callback_query(self, callback_query_id, text=""):
        _require(callback_query_id in self._presses and callback_query_id not in self.toasts, "query is too old")
        _require(len(text) <= 200, "MESSAGE_TOO_LONG")
        self.toasts[callback_query_id] = text
        return True

    async def _on_get_file(self, file_id):
        _require(file_id in self._stored_files, "invalid file_id")
        size = len(self._stored_files[file_id])
        _require(size <= 20 * 2**20, "file is too big")
        return {"file_id": file_id, "file_unique_id": file_id, "file_size": size, "file_path": f"files/{file_id}"}

    def _new_bot_message(self, chat_id, message_thread_id=None, reply_parameters=None, disable_notification=False):
        known, reply = self._wire[chat_id], reply_parameters or {}
        is_topic = "forum_topic_created" in known.get(message_thread_id, {})
        _require(is_topic or not message_thread_id, "message thread not found")
        reply_to = reply["message_id"] if reply.get("message_id") in known else None
        _require(reply_to or not reply or reply.get("allow_sending_without_reply"), "message to be replied not found")
        message_id = self._new_message(chat_id, self.me, message_thread_id, reply_to)["message_id"]
        message = self._from_bot[chat_id][message_id] = BotMessage(chat_id, message_id, message_thread_id, reply_to)
        message.silent = disable_notification
        return message

    def _show(self, message, text, entities, keyboard):
        message.show(text, entities, keyboard)
        wire = self._wire[message.chat][message.id]
        wire |= {"text": text, "entities": entities, "reply_markup": {"inline_keyboard": keyboard}}
        return wire

    def _show_file(self, file, target, **media):
        message = self._new_bot_message(**target)
        message.file = file
        message.show("", [], [])
        wire = self._wire[message.chat][message.id]
        wire |= media
        return wire


def _content(text, parse_mode, reply_markup):
    """The text, entities and keyboard that people would see."""
    _require(parse_mode in (None, "HTML"), "unsupported parse_mode")
    try:
        text, entities = parse_telegram_html(text) if parse_mode else (text, [])
        check_telegram_text(text)
    except ValueError as error:
        raise _Refused(bad_request(error)) from None
    keyboard = (reply_markup or {}).get("inline_keyboard", [])
    _require(
        all(1 <= len(key["callback_data"].encode()) <= 64 for row in keyboard for key in row), "BUTTON_DATA_INVALID"
    )
    return text, bot_api_entities(entities), keyboard


async def _params(request):
    if request.content_type == "application/json":
        return await request.json()
    params = {}
    for name, value in (await request.post() or request.query).items():
        if isinstance(value, web.FileField):
            with value.file:
                params[name] = SentFile(value.filename, value.file.read(), kind=name)
        else:
            params[name] = json.loads(value) if name in JSON_FIELDS else value
    return params


def _refuse(refusal):
    body = {"ok": False, "error_code": refusal.status, "description": refusal.description}
    if refusal.retry_after:
        body["parameters"] = {"retry_after": refusal.retry_after}
    return web.json_response(body, status=refusal.status)
