"""A Slack workspace on loopback: its people, what they see, and the Web API that the bot calls.

async with FakeSlack() as slack:
    ts = slack.say(f"{slack.mention} what is 6 * 7?")
    [answer] = await eventually(lambda: slack.messages("C1", ts))
    slack.press(answer, "Full trace")

A channel whose id starts with D is a direct message. People act at once, and delivery goes on in the background.
"""

import asyncio
import html
import itertools
import json
import mimetypes
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from aiohttp import web

from tests.fakes.judges import check_slack_blocks, slack_text
from tests.fakes.loopback import eventually, serving
from tests.fakes.slack_delivery import Delivery

BOT_TOKEN, APP_TOKEN, SIGNING_SECRET = "xoxb-loopback", "xapp-loopback", "loopback-signing-secret"
TEAM, BOT_USER, BOT_ID = "T1", "UBOT", "BBOT"
WORKSPACE = "https://loopback.slack.com/"
SCOPE_OF = {
    "agents.sessions.setStatus": "chat:write",
    "assistant.threads.setSuggestedPrompts": "assistant:write",
    "chat.delete": "chat:write",
    "chat.postEphemeral": "chat:write",
    "chat.postMessage": "chat:write",
    "chat.update": "chat:write",
    "conversations.history": "channels:history",
    "conversations.replies": "channels:history",
    "files.getUploadURLExternal": "files:write",
    "files.info": "files:read",
    "users.info": "users:read",
}
CANVAS = "application/vnd.slack-docs"
SCOPES = {*SCOPE_OF.values(), "app_mentions:read", "commands", "groups:history", "im:history", "mpim:history"}


@dataclass(frozen=True)
class Fault:
    """What `FakeSlack.fault` may return, such as `Fault(retry_after=40)` or `Fault(drop=True, after=True)`."""

    retry_after: float | None = None  # a 429
    status: int = 200  # such as 500
    error: str = ""  # a Slack error code
    hang: float = 0  # seconds without a reply, and then the connection drops
    drop: bool = False
    after: bool = False  # the call takes effect first


@dataclass(frozen=True)
class Call:
    method: str
    params: dict
    fault: Fault | None
    at: float = field(default_factory=time.monotonic)


@dataclass(frozen=True)
class Version:
    """A message of the bot's as it stood at one time."""

    fallback: str  # the `text` parameter
    blocks: list
    at: float = field(default_factory=time.monotonic)

    @property
    def text(self):
        return slack_text(self.blocks) if self.blocks else html.unescape(self.fallback)


@dataclass
class Message:
    """A message of the bot's. Times are `time.monotonic()`."""

    channel: str
    ts: str
    thread: str | None
    history: list[Version]

    text = property(lambda self: self.history[-1].text)
    blocks = property(lambda self: self.history[-1].blocks)
    posted_at = property(lambda self: self.history[0].at)
    updated_at = property(lambda self: self.history[-1].at)

    @property
    def buttons(self):
        """Each button's element, by its label."""
        elements = (element for block in self.blocks for element in block.get("elements", ()))
        return {element["text"]["text"]: element for element in elements if element["type"] == "button"}


@dataclass(frozen=True)
class Ephemeral:
    channel: str
    thread: str | None
    user: str
    text: str


@dataclass(frozen=True)
class Modal:
    user: str
    title: str
    text: str


@dataclass(frozen=True)
class SharedFile:
    channel: str
    thread: str | None
    name: str
    content: bytes


class Refusal(Exception):
    """A Slack error code."""


class FakeSlack:
    mention = f"<@{BOT_USER}>"

    def __init__(self, *, enterprise=None):
        self.fault = lambda method, params: None
        self.reject_containers = False
        self.is_agent = True  # the app's manifest has `agent_view`
        self.losing_events = False  # as in an outage that outlasts Slack's retries
        self.scopes = set(SCOPES)
        self.not_joined = set()  # channels that the bot is not in
        self.hidden_users = set()  # whom the bot may not look up
        self.page_size = 200
        self.enterprise = enterprise
        self.delivery = Delivery(SIGNING_SECRET)

        self.calls: list[Call] = []
        self.rejected: list[str] = []  # why the judge refused blocks
        self.ephemerals: list[Ephemeral] = []
        self.modals: list[Modal] = []
        self.files: list[SharedFile] = []
        self.sessions = defaultdict(list)  # each one's statuses, by (channel, thread), oldest first
        self.titles = {}  # of the sessions
        self.prompts = {}  # by (channel, thread)

        self._users = {}
        self._posts = {}  # the bot's messages, by (channel, ts)
        self._visible = defaultdict(list)  # the same, by (channel, thread)
        self._threads = defaultdict(list)  # everyone's messages as the API gives them, by (channel, root)
        self._stored = {}  # a file's description and content, by its id
        self._responses = {}  # whom each response_url reaches, and where
        self._triggers = {}  # who caused each trigger_id
        self._numbers = itertools.count(1)
        self._microseconds = 0

    async def __aenter__(self):
        app = web.Application(client_max_size=2**27)
        app.router.add_route("*", "/api/{method}", self._api)
        app.router.add_get("/link", self.delivery.connect)
        app.router.add_post("/respond/{trigger}", self._respond)
        app.router.add_get("/files/{id}", self._download)
        app.router.add_post("/files/{id}", self._receive_upload)
        self._stack = AsyncExitStack()
        self._origin = await self._stack.enter_async_context(serving(app))
        await self._stack.enter_async_context(self.delivery.running())
        self.url = f"{self._origin}/api/"
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    @property
    def env(self):
        """The settings for Socket Mode."""
        return {"SLACK_API_URL": self.url, "SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_APP_TOKEN": APP_TOKEN}

    def deliver_by_http(self, origin):
        """Send signed requests to the bot at `origin`, such as "http://127.0.0.1:8080". Returns its settings."""
        self.delivery.request_url = f"{origin}/slack/events"
        return {"SLACK_API_URL": self.url, "SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_SIGNING_SECRET": SIGNING_SECRET}

    # What people do

    def add_user(self, user, name=None, *, locale="en-US", team=TEAM, enterprise=None, is_bot=False, guest="", tz=None):
        """Anyone who was not added is a member called "User U1". A `guest` is of "one" channel or "several"."""
        profile = {"display_name": name or f"User {user}"}
        self._users[user] = {"id": user, "team_id": team, "locale": locale, "profile": profile, "is_bot": is_bot}
        self._users[user] |= {"is_restricted": bool(guest), "is_ultra_restricted": guest == "one", "tz": tz}
        if enterprise:
            self._users[user]["enterprise_user"] = {"enterprise_id": enterprise}

    def say(self, text, *, user="U1", channel="C1", thread=None, dm=False, files=None, bot=None, team=None, **fields):
        """Write a message, as Slack encodes it (`&lt;`, `<@U2>`), and return its ts.

        `dm` sends it to the user's own channel with the bot, "D1" for "U1". `files` maps names to bytes, or lists
        stored files. `bot` is the name of another bot that speaks, and `team` the user's workspace. `fields`, such as
        `attachments` or an earlier `ts`, go into the message as they are.
        """
        channel = f"D{user[1:]}" if dm else channel
        if team:
            self.add_user(user, team=team)
        message = {"type": "message", "ts": self._next_ts(), "text": text}
        if bot:
            message |= {"subtype": "bot_message", "bot_id": f"B{bot}", "username": bot}
        else:
            message |= {"user": user, "team": self._user(user)["team_id"]}
        if files:
            stored = [self.store_file(*file) for file in files.items()] if isinstance(files, dict) else files
            message |= {"subtype": "file_share", "files": stored}
        message |= fields
        self._publish(channel, thread, message)
        return message["ts"]

    def reword(self, channel, ts, text, **fields):
        """Edit a person's message. With the same text and `attachments`, it is Slack unfurling a link."""
        message = self._find(channel, ts)
        before = dict(message)
        if text != message["text"]:
            message |= {
                "text": text,
                "edited": {"user": message["user"], "ts": self._next_ts().split(".")[0] + ".000000"},
            }
        message |= fields
        change = {"type": "message", "subtype": "message_changed", "hidden": True, "ts": self._next_ts()}
        self.event(
            change | {"channel": channel, "message": self._as_listed(channel, message), "previous_message": before}
        )
        if self.mention in text and not channel.startswith("D"):
            self.event(message | {"type": "app_mention", "channel": channel})

    def retract(self, channel, ts):
        """Delete anyone's message. One that has replies leaves a tombstone, of which Slack tells as a change."""
        message = self._find(channel, ts)
        before = self._as_listed(channel, message)
        event = {
            "type": "message",
            "hidden": True,
            "ts": self._next_ts(),
            "channel": channel,
            "previous_message": before,
        }
        if post := self._posts.pop((channel, ts), None):
            self._visible[channel, post.thread].remove(post)
        if "reply_count" in before:
            message.clear()
            message |= {"type": "message", "subtype": "tombstone", "ts": ts, "user": "USLACKBOT", "hidden": True}
            message["text"] = "This message was deleted."
            return self.event(event | {"subtype": "message_changed", "message": self._as_listed(channel, message)})
        self._threads[channel, message.get("thread_ts", ts)].remove(message)
        return self.event(event | {"subtype": "message_deleted", "deleted_ts": ts})

    def remove_file(self, channel, ts):
        """Delete the first file of a message, and leave its words."""
        file, *others = self._find(channel, ts)["files"]
        del self._stored[file["id"]]
        self.reword(
            channel, ts, self._find(channel, ts)["text"], files=[{"id": file["id"], "mode": "tombstone"}, *others]
        )

    def shortcut(self, callback_id, channel, ts, *, user="U1"):
        """Run a message shortcut on anyone's message. Returns its envelope."""
        trigger = self._trigger(user)
        self._responses[trigger] = channel, user
        payload = {
            "type": "message_action",
            "callback_id": callback_id,
            "action_ts": self._next_ts(),
            "team": {"id": TEAM},
            "user": {"id": user, "team_id": self._user(user)["team_id"]},
            "channel": {"id": channel},
            "message_ts": ts,
            "message": self._as_listed(channel, self._find(channel, ts)),
            "trigger_id": trigger,
            "response_url": f"{self._origin}/respond/{trigger}",
        }
        return self.delivery.send("interactive", payload)

    def stop_session(self, channel, thread, *, user="U1"):
        """Press Slack's own Stop, which leaves the session's status as it is. Returns its envelope."""
        assert self.sessions[channel, thread][-1:] == ["processing"], "Slack shows no Stop"
        stopped = {"channel": channel, "thread_ts": thread, "user": user, "streaming_message_ts": []}
        return self.event({"type": "agent_session_stopped", "event_ts": self._next_ts(), **stopped})

    def command(self, name, text="", *, user="U1", channel="C1"):
        """Run a slash command. Returns its envelope."""

        def show(response):
            self.ephemerals.append(Ephemeral(channel, None, user, html.unescape(response["text"])))

        payload = {"command": "/" + name.lstrip("/"), "text": text, "channel_id": channel, "user_id": user}
        payload |= {"team_id": self._user(user)["team_id"], "trigger_id": self._trigger(user)}
        return self.delivery.send("slash_commands", payload, on_response=show)

    def press(self, message, label, *, user="U1"):
        """Press a button of a message from `messages`. Returns its envelope."""
        pressed = {"ts": message.ts}
        if message.thread or len(self._threads[message.channel, message.ts]) > 1:
            pressed["thread_ts"] = message.thread or message.ts
        payload = {
            "type": "block_actions",
            "team": {"id": TEAM},
            "user": {"id": user, "team_id": self._user(user)["team_id"]},
            "channel": {"id": message.channel},
            "message": pressed,
            "trigger_id": self._trigger(user),
            "actions": [{"block_id": "buttons", **message.buttons[label]}],
        }
        return self.delivery.send("interactive", payload)

    def delete(self, message):
        self.retract(message.channel, message.ts)

    def event(self, event, **fields):
        """Deliver any event. Returns its envelope."""
        payload = {"type": "event_callback", "team_id": TEAM, "event_id": f"Ev{next(self._numbers)}", "event": event}
        return self.delivery.send("events_api", payload | fields)

    def store_file(self, name, content):
        """Returns the file as a message describes it."""
        file_id = f"F{next(self._numbers)}"
        file = {"id": file_id, "name": name, "size": len(content), "mimetype": mimetypes.guess_type(name)[0] or ""}
        file["url_private_download"] = f"{self._origin}/files/{file_id}"
        self._stored[file_id] = file, content
        return file

    def store_clip(self, content):
        """An audio clip recorded in Slack, which some clients label as video."""
        return self.store_file("audio_message.mp4", content) | {"subtype": "slack_audio"}

    def store_canvas(self, title, body):
        canvas = self.store_file(title.replace(" ", "_"), f'<div class="quip-canvas-content">{body}</div>'.encode())
        canvas |= {"title": title, "mimetype": CANVAS, "filetype": "quip", "mode": "quip"}
        return canvas

    # What people see

    def messages(self, channel, thread=None):
        """The bot's messages in a thread, or else at the channel's top level, oldest first."""
        return list(self._visible[channel, thread or None])

    async def whispered(self, text, **options):
        """Say something to the bot in a channel, and return the reply that only its sender sees."""
        count = len(self.ephemerals)
        self.say(f"{self.mention} {text}", **options)
        return (await eventually(lambda: self.ephemerals[count:]))[0]

    @staticmethod
    def permalink(channel, ts, thread=None):
        """As chat.getPermalink words it."""
        link = f"{WORKSPACE}archives/{channel}/p{ts.replace('.', '')}"
        return f"{link}?thread_ts={thread}&cid={channel}" if thread and thread != ts else link

    def all_messages(self):
        return list(self._posts.values())

    def calls_to(self, method):
        return [call for call in self.calls if call.method == method]

    # The workspace

    def _next_ts(self):
        self._microseconds = max(self._microseconds + 1, time.time_ns() // 1000)
        return "{}.{:06}".format(*divmod(self._microseconds, 10**6))

    def _user(self, user):
        if user not in self._users:
            self.add_user(user, enterprise=self.enterprise)
        return self._users[user]

    def _trigger(self, user):
        trigger = f"trigger.{next(self._numbers)}"
        self._triggers[trigger] = user
        return trigger

    def _publish(self, channel, thread, message):
        if thread:
            message["thread_ts"] = thread
        self._threads[channel, thread or message["ts"]].append(message)
        direct = channel.startswith("D")
        events = [message | {"channel": channel, "channel_type": "im" if direct else "channel"}]
        if self.mention in message["text"] and not direct:
            mention = {key: value for key, value in message.items() if key != "subtype"}
            events.append(mention | {"type": "app_mention", "channel": channel})
        if next(self._numbers) % 2:  # Slack promises no order
            events.reverse()
        for event in () if self.losing_events else events:
            self.event(event)

    def _find(self, channel, ts):
        if post := self._posts.get((channel, ts)):
            return next(message for message in self._threads[channel, post.thread or ts] if message["ts"] == ts)
        threads = (thread for (where, _), thread in self._threads.items() if where == channel)
        return next(message for thread in threads for message in thread if message["ts"] == ts)

    def _as_listed(self, channel, message):
        """A message with replies tells of them."""
        if replies := self._threads.get((channel, message["ts"]), [])[1:]:
            return message | {
                "thread_ts": message["ts"],
                "reply_count": len(replies),
                "latest_reply": replies[-1]["ts"],
            }
        return dict(message)

    def _joined(self, channel):
        if channel in self.not_joined:
            raise Refusal("not_in_channel" if channel.startswith("C") else "channel_not_found")
        return channel

    def _judged(self, blocks, modal=False):
        if self.reject_containers and any(block["type"] == "container" for block in blocks):
            raise Refusal("invalid_blocks")
        try:
            if blocks:
                check_slack_blocks(blocks, modal=modal)
        except ValueError as objection:
            self.rejected.append(str(objection))
            raise Refusal("invalid_blocks") from objection
        return blocks

    # The wire

    async def _api(self, request):
        method = request.match_info["method"]
        body = await request.json() if request.content_type == "application/json" else await request.post()
        params = {**request.query, **body}
        fault = self.fault(method, params)
        self.calls.append(Call(method, params, fault))
        if fault is None or fault.after:
            result = self._perform(method, params, request.headers.get("Authorization"))
        if fault is None:
            return web.json_response(result, headers={"x-oauth-scopes": ",".join(sorted(self.scopes))})
        return await self._fail(request, fault)

    @staticmethod
    async def _fail(request, fault):
        if fault.hang or fault.drop:
            await asyncio.sleep(fault.hang)
            request.transport.abort()
        if fault.retry_after is not None:
            headers = {"Retry-After": f"{fault.retry_after:g}"}
            return web.json_response({"ok": False, "error": "ratelimited"}, status=429, headers=headers)
        if fault.error:
            return web.json_response({"ok": False, "error": fault.error}, status=fault.status)
        return web.Response(status=fault.status, text="<h1>Server Error</h1>", content_type="text/html")

    def _perform(self, method, params, authorization):
        token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        if authorization != f"Bearer {token}":
            return {"ok": False, "error": "invalid_auth"}
        if method in SCOPE_OF and SCOPE_OF[method] not in self.scopes:
            return {"ok": False, "error": "missing_scope", "needed": SCOPE_OF[method]}
        try:
            return {"ok": True, **(METHODS[method](self, **params) or {})}
        except Refusal as refusal:
            return {"ok": False, "error": str(refusal)}

    async def _download(self, request):
        params = dict(request.match_info)
        fault = self.fault("download", params)
        self.calls.append(Call("download", params, fault))
        if fault:
            return await self._fail(request, fault)
        if request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}" or "files:read" not in self.scopes:
            return web.Response(text="<!DOCTYPE html><title>Sign in</title>", content_type="text/html")
        if request.match_info["id"] not in self._stored:
            raise web.HTTPNotFound
        file, content = self._stored[request.match_info["id"]]
        if file["mimetype"] == CANVAS:
            return web.Response(body=content, content_type="text/html")
        headers = {"Content-Disposition": "attachment"}
        return web.Response(body=content, content_type=file["mimetype"] or None, headers=headers)

    async def _respond(self, request):
        channel, user = self._responses[request.match_info["trigger"]]
        self.ephemerals.append(Ephemeral(channel, None, user, html.unescape((await request.json())["text"])))
        return web.Response(text="ok")

    async def _receive_upload(self, request):
        file, _ = self._stored[request.match_info["id"]]
        self._stored[file["id"]] = file, await request.read()
        return web.Response(text="OK")

    # The Web API

    def _auth_test(self):
        identity = {"team": "Loopback", "team_id": TEAM, "user": "mullover", "user_id": BOT_USER, "bot_id": BOT_ID}
        return identity | {"enterprise_id": self.enterprise, "url": WORKSPACE}

    def _open_connection(self):
        return {"url": self._origin.replace("http", "ws") + "/link"}

    def _user_info(self, user, **_):
        if user in self.hidden_users:
            raise Refusal("user_not_found")
        return {"user": self._user(user)}

    def _post(self, channel, text="", blocks=(), thread_ts=None, **_):
        if not text and not blocks:
            raise Refusal("no_text")
        message = Message(self._joined(channel), self._next_ts(), thread_ts, [Version(text, self._judged([*blocks]))])
        self._posts[channel, message.ts] = message
        self._visible[channel, thread_ts].append(message)
        echo = {"type": "message", "ts": message.ts, "text": text, "blocks": blocks, "user": BOT_USER, "bot_id": BOT_ID}
        self._publish(channel, thread_ts, echo)
        return {"channel": channel, "ts": message.ts}

    def _update(self, channel, ts, text="", blocks=None, **_):
        if (self._joined(channel), ts) not in self._posts:
            raise Refusal("message_not_found")
        if len(text) > 4000:
            raise Refusal("msg_too_long")
        message = self._posts[channel, ts]
        was_rich_text = {block["type"] for block in message.blocks} == {"rich_text"}
        if was_rich_text and blocks and all(block["type"] != "rich_text" for block in blocks):
            raise Refusal("block_mismatch")
        message.history.append(Version(text, message.blocks if blocks is None else self._judged(blocks)))
        self._find(channel, ts).update(text=text, blocks=message.blocks)
        return {"channel": channel, "ts": ts}

    def _delete(self, channel, ts, **_):
        if (channel, ts) not in self._posts:
            raise Refusal("message_not_found")
        self.delete(self._posts[channel, ts])

    def _post_ephemeral(self, channel, user, text, blocks=(), thread_ts=None, **_):
        """One for a thread that has no replies yet is accepted, and never shown."""
        shown = Version(text, self._judged([*blocks])).text
        if not thread_ts or len(self._threads[channel, thread_ts]) > 1:
            self.ephemerals.append(Ephemeral(self._joined(channel), thread_ts, user, shown))
        return {"message_ts": self._next_ts()}

    def _open_view(self, trigger_id, view):
        if trigger_id not in self._triggers:
            raise Refusal("exchanged_trigger_id")
        view = json.loads(view) if isinstance(view, str) else view
        title, blocks = view["title"]["text"], self._judged(view["blocks"], modal=True)
        if len(title) > 24:
            raise Refusal("invalid_arguments")
        self.modals.append(Modal(self._triggers.pop(trigger_id), title, slack_text(blocks)))

    def _history(self, channel, **bounds):
        """Newest first, without what is in threads."""
        self._joined(channel)
        threads = (thread for (where, ts), thread in self._threads.items() if where == channel and thread)
        roots = [self._as_listed(channel, root) for root, *_ in threads if "thread_ts" not in root]
        return self._page(sorted(roots, key=lambda root: root["ts"], reverse=True), **bounds)

    def _replies(self, channel, ts, **bounds):
        """As on Slack, the root heads every page."""
        if not self._threads[self._joined(channel), ts]:
            raise Refusal("thread_not_found")
        root, *replies = self._threads[channel, ts]
        page = self._page(replies, **bounds)
        return page | {"messages": [self._as_listed(channel, root), *page["messages"]]}

    def _page(self, messages, cursor="", oldest="0", latest="inf", limit=100, **_):
        messages = [message for message in messages if float(oldest) < float(message["ts"]) < float(latest)]
        start = int(cursor or 0)
        end = start + min(int(limit), self.page_size)
        next_cursor = str(end) if end < len(messages) else ""
        return {"messages": messages[start:end], "response_metadata": {"next_cursor": next_cursor}}

    def _set_session(self, channel_id, status, thread_ts=None, title="", initiator_user_id=None, **_):
        if not self.is_agent:
            raise Refusal("feature_disabled")
        refusals = {
            "not_authorized": channel_id in self.not_joined,
            "user_not_found": initiator_user_id in self.hidden_users,
            "invalid_status": status not in ("active", "processing", "suspended", "closed"),
            "thread_ts_required": not thread_ts,
            "invalid_arguments": len(title) > 200,
        }
        if code := next(filter(refusals.get, refusals), None):
            raise Refusal(code)
        self.titles.setdefault((channel_id, thread_ts), title)
        self.sessions[channel_id, thread_ts].append(status)

    def _set_prompts(self, channel_id, prompts, thread_ts=None, **_):
        self.prompts[channel_id, thread_ts] = [prompt["message"] for prompt in prompts]

    def _file_info(self, file, **_):
        return {"file": self._stored[file][0]}

    def _start_upload(self, filename, **_):
        file = self.store_file(filename, b"")
        return {"file_id": file["id"], "upload_url": file["url_private_download"]}

    def _complete_upload(self, files, channel_id, thread_ts=None, **_):
        for entry in json.loads(files):
            file, content = self._stored[entry["id"]]
            self.files.append(SharedFile(self._joined(channel_id), thread_ts, file["name"], content))
        return {"files": json.loads(files)}


METHODS = {
    "agents.sessions.setStatus": FakeSlack._set_session,
    "apps.connections.open": FakeSlack._open_connection,
    "assistant.threads.setSuggestedPrompts": FakeSlack._set_prompts,
    "auth.test": FakeSlack._auth_test,
    "chat.delete": FakeSlack._delete,
    "chat.postEphemeral": FakeSlack._post_ephemeral,
    "chat.postMessage": FakeSlack._post,
    "chat.update": FakeSlack._update,
    "conversations.history": FakeSlack._history,
    "conversations.replies": FakeSlack._replies,
    "files.completeUploadExternal": FakeSlack._complete_upload,
    "files.getUploadURLExternal": FakeSlack._start_upload,
    "files.info": FakeSlack._file_info,
    "users.info": FakeSlack._user_info,
    "views.open": FakeSlack._open_view,
}
