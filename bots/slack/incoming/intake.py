"""From Slack to the core. Bolt verifies and routes each request, and answers only once its listener has returned."""

import asyncio
import logging
import re
from http import HTTPStatus
from weakref import WeakValueDictionary

from aiohttp import web
from slack_bolt import BoltResponse
from slack_bolt.adapter.aiohttp import to_aiohttp_response, to_bolt_request
from slack_bolt.async_app import AsyncAck, AsyncApp, AsyncBoltRequest
from slack_bolt.authorization import AuthorizeResult

from agent.text.language import Phrase
from bots.core.delivery.outlet import PlatformError
from bots.core.platform import Receiver
from bots.slack import sending
from bots.slack.api import INTAKE_DEADLINE, Json, WebApi
from bots.slack.assistant import Assistant
from bots.slack.errors import NotAMember
from bots.slack.incoming.checking import SHORTCUT, CheckRequests
from bots.slack.incoming.socket_mode import Spawn
from bots.slack.incoming.translation import CHANGES, Translator, place_of_event
from bots.slack.people import People
from storage.messages import key_of
from storage.sql.database import StorageError
from storage.types import Incoming

logger = logging.getLogger(__name__)

TRIES = 3  # of Slack's four
NOT_HERE = Phrase(
    "I am not in this conversation, so I cannot answer here. Add me with `/invite <@{bot}>`, or message me directly.",
    "我不在这个会话里，无法在此回答。请用 `/invite <@{bot}>` 把我加进来，或者直接私信我。",
)
MAYBE_NOT_HERE = Phrase(
    "Got it. If no reply appears, add me to this channel with `/invite <@{bot}>` and try again.",
    "收到。如果没有看到回复，请用 `/invite <@{bot}>` 把我加入本频道后再试。",
)

_ANYTHING = re.compile("")


class SlackIntake:
    def __init__(
        self,
        receiver: Receiver,
        api: WebApi,
        people: People,
        assistant: Assistant,
        spawn: Spawn,
        signing_secret: str | None,
    ) -> None:
        """`spawn` starts work that the acknowledgement should not wait for."""
        self._receiver = receiver
        self._api = api
        self._people = people
        self._assistant = assistant
        self._spawn = spawn
        self._translator = Translator(api, people)
        self._checking = CheckRequests(api, people, self._translator)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._failures: dict[str, int] = {}  # by the message's key

        self._app = _bolt_app(api, signing_secret)
        self._app.event("message")(self._on_message)
        self._app.event("app_mention")(self._on_message)
        self._app.event("agent_session_stopped")(self._on_stop)
        self._app.event("app_home_opened")(self._on_home_opened)
        self._app.command(_ANYTHING)(self._on_command)
        self._app.message_shortcut(SHORTCUT)(self._on_shortcut)
        self._app.block_action(_ANYTHING)(self._on_press)

    async def from_socket(self, payload: Json) -> BoltResponse:
        return await self._dispatch(AsyncBoltRequest(body=payload, mode="socket_mode"))

    async def from_http(self, request: web.Request) -> web.Response:
        try:
            parsed = await to_bolt_request(request)
        except (ValueError, TypeError, AttributeError):  # Bolt reads the body before it checks the signature
            raise web.HTTPBadRequest from None
        return await to_aiohttp_response(await self._dispatch(parsed))

    async def take(self, event: Json, shared: bool | None = None) -> None:
        # One at a time, so that a message which waits for a name is not overtaken by the next.
        async with self._turns.setdefault(place_of_event(event).conversation, asyncio.Lock()):
            if event.get("subtype") in CHANGES:
                if change := await self._translator.change(event, shared=shared):
                    now, was = change
                    await self._receiver.amend(await self._checking.from_mention(now), was)
            elif message := await self._translator.event(event, shared=shared):
                await self._receive(await self._checking.from_mention(message))

    async def _receive(self, message: Incoming) -> None:
        """Slack would drop a message that always fails without a word, so its sender is told before the last try."""
        key = key_of(message)
        failures = self._failures.pop(key, 0)
        try:
            await self._receiver.receive(message)
        except StorageError:
            raise
        except Exception:
            if failures + 1 < TRIES:
                self._failures[key] = failures + 1
                raise
            logger.exception("The message %s fails every time, and is set aside", key)
            await self._receiver.set_aside(message)

    async def _dispatch(self, request: AsyncBoltRequest) -> BoltResponse:
        response = await self._app.async_dispatch(request)
        # What has no listener is acknowledged too, or Slack would send it again and at last cut the app off.
        return BoltResponse(status=HTTPStatus.OK) if response.status == HTTPStatus.NOT_FOUND else response

    async def _on_message(self, event: Json, body: Json) -> None:
        await self.take(event, body.get("is_ext_shared_channel"))

    async def _on_command(self, body: Json, ack: AsyncAck) -> None:
        known = [name for name, _ in self._receiver.menu]
        bot = await self._api.identity()
        message, is_member = await asyncio.gather(
            self._translator.command(body, known), self._is_member(body["channel_id"])
        )
        language = message.sender.language or "en"
        if is_member is False:
            await ack(NOT_HERE(language, bot=bot.user))
            return
        await self._receiver.receive(message)
        await ack("" if is_member else MAYBE_NOT_HERE(language, bot=bot.user))

    async def _on_press(self, body: Json, ack: AsyncAck) -> None:
        press = await self._translator.press(body)
        if outcome := await self._receiver.press(press):
            self._spawn(sending.show(self._api, press, outcome))
        await ack()

    async def _on_shortcut(self, body: Json, ack: AsyncAck) -> None:
        bot = await self._api.identity()
        message, is_member = await asyncio.gather(
            self._checking.from_shortcut(body), self._is_member(body["channel"]["id"])
        )
        if is_member is False:
            note = NOT_HERE(message.sender.language or "en", bot=bot.user)
            self._spawn(sending.respond(self._api, body["response_url"], note))
        else:
            await self._receiver.receive(message)
        await ack()

    async def _on_stop(self, event: Json) -> None:
        """Slack leaves the session busy, even if nothing was running in it."""
        press = await self._translator.stop(event)
        refusal = await self._receiver.press(press)
        self._spawn(sending.show(self._api, press, refusal) if refusal else self._assistant.show_idle(press.place))

    async def _on_home_opened(self, event: Json) -> None:
        """Suggested prompts belong to the whole Messages tab."""
        if event.get("tab") == "messages":
            self._spawn(self._suggest_prompts(event["user"], event["channel"]))

    async def _suggest_prompts(self, user: str, channel: str) -> None:
        await self._assistant.suggest_prompts(channel, await self._people.language(user))

    async def _is_member(self, channel: str) -> bool | None:
        """Commands and shortcuts work anywhere. Reading one message tells whether we may answer, with no new scope."""
        try:
            async with self._api.calling(INTAKE_DEADLINE) as client:
                await client.conversations_history(channel=channel, limit=1)
        except PlatformError as error:
            return False if isinstance(error, NotAMember) else None
        return True


def _bolt_app(api: WebApi, signing_secret: str | None) -> AsyncApp:
    async def authorize() -> AuthorizeResult:
        # Bolt's own calls auth.test, and when that fails it acknowledges the message and drops it.
        return AuthorizeResult(enterprise_id=None, team_id=None)

    bolt_logger = logging.getLogger("slack_bolt")
    bolt_logger.setLevel(logging.ERROR)  # below this it logs whole payloads, and warns of each event that we ignore
    return AsyncApp(
        name="mullover",
        logger=bolt_logger,
        client=api.client,
        authorize=authorize,
        signing_secret=signing_secret,
        request_verification_enabled=bool(signing_secret),
        process_before_response=True,
        ignoring_self_events_enabled=False,
        attaching_conversation_kwargs_enabled=False,
    )
