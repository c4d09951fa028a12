"""`/v1/chat/completions` and `/v1/models`."""

import asyncio
import logging
import math
import time

from aiohttp import web

from agent.strategies import STRATEGIES
from agent.system.scheduler import Requester, requester
from bots.api.answering import answer
from bots.api.callers import PLATFORM, Caller, Callers
from bots.api.chat_request import ChatRequest, read_chat
from bots.api.refusals import Refusal, no_such_model, refusal_for, shutting_down
from bots.api.replies import StreamedReply, WholeReply
from bots.core.bot import Bot
from bots.service import metrics
from bots.service.logs import working_on

log = logging.getLogger(__name__)

MOST_MEGABYTES = 20
UPLOAD_SECONDS = 120
LOOK_SECONDS = 1.0  # how often a stream is kept alive, and a client that has left is noticed


class ChatApi:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._callers = Callers(bot)
        self._started = int(time.time())
        self._closes_at = math.inf

    def close_within(self, seconds: float) -> None:
        """Requests under way may finish until then. Those that still wait are told to ask again."""
        self._closes_at = time.monotonic() + seconds

    @property
    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/v1/chat/completions", self._complete),
            web.get("/v1/models", self._models),
            web.get("/v1/models/{name}", self._models),
        ]

    async def _models(self, request: web.Request) -> web.StreamResponse:
        try:
            self._caller(request)
        except Refusal as refusal:
            return refusal.response()
        about = {"object": "model", "created": self._started, "owned_by": "mullover"}
        models = {name: {"id": name} | about for name in STRATEGIES}
        if (name := request.match_info.get("name")) is None:
            return web.json_response({"object": "list", "data": list(models.values())})
        return web.json_response(models[name]) if name in models else no_such_model().response()

    async def _complete(self, request: web.Request) -> web.StreamResponse:
        try:
            caller = self._caller(request)
            working_on.set(caller.id)
            requester.set(Requester(caller.id))
            async with caller.turn():  # first, so that a request that waits takes no memory
                async with caller.unpacking(request.content_length):
                    if self._closes_at < math.inf:
                        raise shutting_down()
                    chat = read_chat(await _body_of(request))
                return await self._reply(request, caller, chat)
        except ConnectionError:
            _count("stopped")
            return web.Response(status=499)  # nobody is left to read it
        except Exception as error:
            _count("refused")
            return refusal_for(error).response()

    async def _reply(self, request: web.Request, caller: Caller, chat: ChatRequest) -> web.StreamResponse:
        reply, began = StreamedReply(chat, request) if chat.stream else WholeReply(chat), time.monotonic()
        work = asyncio.create_task(answer(self._bot, caller, chat))
        try:
            while not (await asyncio.wait([work], timeout=LOOK_SECONDS))[0]:
                _require_client(request)
                if time.monotonic() >= self._closes_at:
                    break
                await reply.keep_alive()
        finally:
            work.cancel()
            await asyncio.wait([work])
        if work.cancelled():
            _count("stopped")
            return await reply.refuse(shutting_down())
        try:
            answered = work.result()
        except Exception as error:
            _count("refused" if isinstance(error, Refusal) else "failed")
            return await reply.refuse(refusal_for(error))
        _count(answered.solution.answer.status)
        metrics.ANSWER_SECONDS.observe(time.monotonic() - began)
        return await reply.answer(answered)

    def _caller(self, request: web.Request) -> Caller:
        return self._callers.find(request.headers.get("Authorization", ""))


async def _body_of(request: web.Request) -> bytes:
    _require_client(request)
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            return await request.clone(client_max_size=MOST_MEGABYTES << 20).read()
    except web.HTTPRequestEntityTooLarge:
        raise Refusal(413, "request_too_large", f"A request may have {MOST_MEGABYTES} MB at most.") from None
    except TimeoutError:
        raise Refusal(408, "request_timeout", f"The request did not arrive within {UPLOAD_SECONDS} s.") from None


def _require_client(request: web.Request) -> None:
    """Nobody should pay for an answer that has nowhere to go."""
    if request.transport is None or request.transport.is_closing():
        raise ConnectionResetError


def _count(outcome: str) -> None:
    log.info("Ended as %s.", outcome)
    metrics.QUESTIONS.labels(PLATFORM, outcome).inc()
