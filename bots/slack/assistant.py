"""Slack's features for agents: sessions and suggested prompts. Many workspaces lack them, so nothing here raises."""

import asyncio
import logging
import time
from weakref import WeakValueDictionary

from agent.text.language import Language, Phrase
from bots.core.delivery.markup.spans import clipped
from bots.core.delivery.outlet import PlatformError, Unreachable
from bots.core.network import Backoff
from bots.service.background import Tasks
from bots.slack.api import Json, WebApi
from bots.slack.errors import SlackRefused
from storage.types import Incoming, Place

logger = logging.getLogger(__name__)

PROMPTS = (
    (
        Phrase("Compare two numbers", "比较两个数"),
        Phrase("Which is larger, 9.8 or 9.11?", "9.8 和 9.11 哪个大？"),
    ),
    (
        Phrase("Work out a price", "算一笔账"),
        Phrase(
            "A price rises by 20% and then falls by 20%. What is the overall change?",
            "价格先涨 20%，再降 20%，总共变化了多少？",
        ),
    ),
    (
        Phrase("Count the days", "数一数天数"),
        Phrase(
            "How many weekdays are there from 1 March to 30 June 2027, both included?",
            "2027 年 3 月 1 日到 6 月 30 日（含首尾），周一至周五共有多少天？",
        ),
    ),
)

SUGGESTIONS = "assistant.threads.setSuggestedPrompts"
SESSION = "agents.sessions.setStatus"
DEADLINE = 3.0
REST_AFTER_REFUSAL = 3600
LONGEST_TITLE = 80
TRIES_TO_END = 8
PATIENCE_TO_END = 3.0  # seconds; after that the tries go on in the background
# Any other refusal, such as not_authorized, no_permission or user_not_found, is about one thread or one person.
_ABOUT_THE_WHOLE_APP = (
    "deprecated_endpoint",
    "enterprise_is_restricted",
    "feature_disabled",
    "is_bot",
    "method_deprecated",
    "missing_scope",
    "not_allowed_token_type",
    "unknown_method",
)


class Assistant:
    def __init__(self, api: WebApi, tasks: Tasks) -> None:
        self._api = api
        self._tasks = tasks
        self._resting_until: dict[str, float] = {}  # by method
        self._busy: set[Place] = set()  # the threads whose session this process has begun
        self._endings: WeakValueDictionary[Place, asyncio.Task[None]] = WeakValueDictionary()

    async def suggest_prompts(self, channel: str, language: Language) -> None:
        prompts = [{"title": title(language), "message": message(language)} for title, message in PROMPTS]
        if not self._rests(SUGGESTIONS):
            await self._try(SUGGESTIONS, {"channel_id": channel, "prompts": prompts})

    async def show_busy(self, question: Incoming) -> None:
        """A session that is processing has Slack's own Stop. Its title counts only when it is first made."""
        if not (place := question.place).thread:
            return
        if ending := self._endings.pop(place, None):
            ending.cancel()
        session = {"status": "processing", "initiator_user_id": question.sender.id.removeprefix("slack:")}
        if title := clipped(" ".join(question.text[: 2 * LONGEST_TITLE].split()), LONGEST_TITLE):
            session["title"] = title
        if not self._rests(SESSION) and not isinstance(
            await self._try(SESSION, _thread(place) | session), SlackRefused
        ):
            self._busy.add(place)

    async def show_idle(self, place: Place) -> None:
        """Left alone, a session would show as busy for an hour. Nobody waits long for it to be ended."""
        began_here = place in self._busy
        self._busy.discard(place)
        if place.thread and (began_here or not self._rests(SESSION)):  # another process may have begun it
            self._endings[place] = ending = self._tasks.start(self._end(place))
            await asyncio.wait([ending], timeout=PATIENCE_TO_END)

    async def _end(self, place: Place) -> None:
        backoff = Backoff()
        for _ in range(TRIES_TO_END):
            error = await self._try(SESSION, _thread(place) | {"status": "active"})
            if not isinstance(error, Unreachable):
                return
            await backoff.pause(error)

    def _rests(self, method: str) -> bool:
        return time.monotonic() < self._resting_until.get(method, 0)

    async def _try(self, method: str, arguments: Json) -> PlatformError | None:
        try:
            async with self._api.calling(DEADLINE) as client:
                await client.api_call(method, json=arguments)
        except PlatformError as error:
            logger.info("Going without %s: %s", method, error)
            if isinstance(error, SlackRefused) and error.code in _ABOUT_THE_WHOLE_APP:
                self._resting_until[method] = time.monotonic() + REST_AFTER_REFUSAL
            return error
        return None


def _thread(place: Place) -> Json:
    return {"channel_id": place.chat, "thread_ts": place.thread}
