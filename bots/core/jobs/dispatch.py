"""Running the job of a stored message, and making sure that it ends one way or another."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial

from pydantic import TypeAdapter

from agent.system.backoff import pauses
from agent.system.scheduler import Requester, requester
from agent.text.language import Phrase
from bots.core.answering.interruptions import Interruptions
from bots.core.answering.question import answer, owner_of
from bots.core.bot import Bot
from bots.core.delivery.outlet import BadSetting, PlatformError, Unreachable
from bots.core.delivery.reply import Reply
from bots.core.delivery.response import Response
from bots.core.jobs.backlog import AT_ONCE, TURNS, Backlog, job_for
from bots.core.jobs.queue import Job, Queue
from bots.core.jobs.queued_notice import QueuedNotices
from bots.service.logs import working_on
from bots.service.waiting_line import PassedOn
from storage.messages import MessageKind, StoredMessage
from storage.sql.database import Disowned

log = logging.getLogger(__name__)

COMMANDS_AT_ONCE = 5000  # most of a job's time is spent waiting, for the platform or for a slot
TRIES = 3
GIVE_UP_SECONDS = 2 * 86400

BROKE = Phrase(
    "Something went wrong on my side. Please try again; if it keeps happening, tell whoever runs this bot to look "
    "for message {id} in the log.",
    "我这边出了问题，请重试。如果反复出现，请让运行者在日志中查找 message {id}。",
)

_REPLY = TypeAdapter(Reply)


class Dispatcher:
    def __init__(self, bot: Bot, backlog: Backlog, obey: Callable[[StoredMessage, Response], Awaitable[None]]) -> None:
        self._bot = bot
        self._jobs = backlog.jobs
        self._queued_notices = QueuedNotices(bot)
        self._obey = obey
        self._messages = bot.store.messages
        self._interruptions = Interruptions(bot.store.messages)

    def queues(self) -> list[Queue]:
        return [
            Queue(
                TURNS,
                self._bot.settings.mullover_queue_limit + COMMANDS_AT_ONCE,
                partial(self._persevere, self._run_turn),
                partial(self._unfinished, TURNS),
                partitioned=True,
                set_aside=self._set_aside,
                line=self._bot.engine.line,
            ),
            Queue(
                AT_ONCE,
                COMMANDS_AT_ONCE,
                partial(self._persevere, self._run_command),
                partial(self._unfinished, AT_ONCE),
                set_aside=self._set_aside,
            ),
        ]

    async def _persevere(self, run: Callable[[str], Awaitable[None]], key: str) -> None:
        """For failures that leave a job unable even to say so, such as a row that cannot be read."""
        working_on.set(f"message {int(key)}")
        for number, pause in zip(range(1, TRIES + 1), pauses(0.5, 2), strict=False):
            try:
                await run(key)
                return
            except (PassedOn, Disowned):
                raise
            except Exception:
                log.warning("Try %d of %d failed.", number, TRIES, exc_info=number == TRIES)
                await asyncio.sleep(pause)
        await self._set_aside(key)

    async def _set_aside(self, key: str) -> None:
        message_id = int(key)
        log.error("Message %d fails every time, and is set aside.", message_id)
        await self._bot.store.calls.discard(owner_of(message_id))
        if await self._messages.set_aside(message_id, lambda language: asdict(Reply(BROKE(language, id=message_id)))):
            await self._jobs.enqueue(job_for(message_id, MessageKind.NOTICE, ""))

    async def _unfinished(self, queue: str) -> list[Job]:
        jobs = (job_for(*message) for message in await self._messages.unfinished(self._bot.platforms))
        return [job for job in jobs if job.queue == queue]

    async def _run_turn(self, key: str) -> None:
        """Earlier turns that are still open go first, so that order holds even when a job was put off."""
        while (message := await self._messages.first_due(up_to=int(key))) and await self._run(message):
            if message.id == int(key):
                return

    async def _run_command(self, key: str) -> None:
        if (message := await self._messages.get(int(key))) and not message.done:
            await self._run(message)

    async def _run(self, message: StoredMessage) -> bool:
        """False if it must be tried again later."""
        working_on.set(f"message {message.id}")
        requester.set(Requester(message.incoming.sender.id))
        if message.incoming.place.platform not in self._bot.platforms:
            log.error(
                "This process has no token for %s. Give every process the same settings.",
                message.incoming.place.platform,
            )
            return False
        response = self._bot.response(message)
        try:
            await self._respond(message, response)
        except (Unreachable, BadSetting) as error:
            if time.time() - message.received_at < GIVE_UP_SECONDS:
                log.warning("The reply is put off: %s", error)
                return False
            log.error("Gave up on a reply that could not be delivered for two days.")
        except PlatformError as error:
            log.warning("The reply cannot be delivered: %s", error)
        except (PassedOn, Disowned):
            raise
        except Exception:
            log.exception("Failed.")
            with suppress(PlatformError):
                await response.show(Reply(BROKE(message.language, id=message.id)))
        await self._bot.store.calls.discard(owner_of(message.id))
        await self._messages.finish(message.id)
        return True

    async def _respond(self, message: StoredMessage, response: Response) -> None:
        if message.kind == MessageKind.QUESTION:
            async with self._queued_notices.telling_those_behind(message):
                await answer(self._bot, message, response, self._interruptions)
        elif message.kind == MessageKind.NOTICE:
            await response.show(_REPLY.validate_python(message.notice))
        else:
            await self._obey(message, response)
