"""One round: each row through the real command or the real bot, as far as the replies at hand take it."""

import asyncio
import io
import json
import sys
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, redirect_stderr, redirect_stdout
from contextvars import ContextVar
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import time_machine

from agent.errors import MulloverError
from agent.evals.datasets.sampling import lot
from benchmarks.checking.bundles import read_replies
from benchmarks.checking.judging import request_to_judge
from benchmarks.checking.relay import Log, Relay
from benchmarks.checking.rows import Post, Row, record_of, save
from bots.service.engine import Engine
from bots.settings import Settings
from bots.terminal.ask import json_of, print_answer
from bots.terminal.check import print_verdicts, text_of
from bots.wiring import open_database, open_engine
from storage.messages import StoredMessage
from storage.store import Store
from tests.fakes.judges import parse_telegram_html
from tests.fakes.slack import Message
from tests.fakes.telegram_chats import BotMessage
from tests.harness import World

TODAY = datetime(2027, 1, 4, 9, tzinfo=UTC)  # prompts hold the date, and must be the same in every round
SETTINGS = {"LLM_WINDOW": 128_000, "MULLOVER_TIMEZONE": "UTC", "MULLOVER_EMBEDDER": "off", "MULLOVER_LINKS": "off"}
IN_CHAT = ("chat", "threads", "office", "papers", "defog", "team")

Ask = Callable[[Row, Log], Awaitable[dict]]


async def run_round(
    folder: Path, dataset: str, half: str, rows: Sequence[Row], at_once: int, patience: float, **more: str
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    relay, slots = Relay(read_replies(folder), patience), asyncio.Semaphore(at_once)

    async def run(ask: Ask, row: Row) -> None:
        async with slots:
            log = relay.admit(row.name, row.script)
            try:
                result = await ask(row, log)
            except MulloverError as error:
                result = {"error": str(error)}
            if row.judged and not log.unanswered and "error" not in result:
                await relay(request_to_judge(row.name, row.said[-1], row.gold, result["text"]))
            save(folder, record_of(dataset, half, row, log, result))

    with (
        tempfile.TemporaryDirectory() as scratch,
        (folder / "round.log").open("w") as progress,
        redirect_stderr(progress),
        time_machine.travel(TODAY.timestamp()),
    ):
        async with World(scratch, script=relay) as world:
            world.env |= SETTINGS | more
            settings = Settings(**{name.lower(): value for name, value in world.env.items()})
            async with (_chat if dataset in IN_CHAT else _terminal)(world, settings) as ask:
                await asyncio.gather(*(run(ask, row) for row in rows))


class _OutputOfEachTask(io.TextIOBase):
    """Standard output, for commands that run side by side."""

    current: ContextVar[io.StringIO] = ContextVar("output")

    def write(self, text: str) -> int:
        return self.current.get(sys.stderr).write(text)


@asynccontextmanager
async def _terminal(world: World, settings: Settings) -> AsyncIterator[Ask]:
    async with open_engine(settings) as engine:
        with redirect_stdout(_OutputOfEachTask()):
            yield partial(_run_command, settings, engine, world.folder)


async def _run_command(settings: Settings, engine: Engine, scratch: Path, row: Row, _: Log) -> dict:
    """`ask --json` for a question, and `check --json` for a text."""
    (folder := scratch / row.name).mkdir()
    for name, content in {"text.txt": row.said[0].encode(), **row.files}.items():
        (folder / name).write_bytes(content)
    options = {"paths": [folder / name for name in row.files], "as_json": True}
    _OutputOfEachTask.current.set(output := io.StringIO())
    if row.is_question:
        await print_answer(settings, engine, row.said[0], row.strategy, row.name, out=folder, **options)
    else:
        text = await text_of(folder / "text.txt")
        await print_verdicts(settings, engine, text, "", row.name, code_only=False, **options)
    return json.loads(output.getvalue())


class SlackThread:
    def __init__(self, world: World, number: int, posts: Sequence[Post] = (), overheard: Sequence[str] = ()) -> None:
        self._slack, self._channel, self._thread = world.slack, f"C{number}", None
        self.key = f"slack:{self._channel}"
        self._slack.losing_events = True  # the bot is to find them in the thread
        for post in posts:
            self._write(post.text, **self._as(post))
        self._slack.losing_events = False
        for line in overheard:
            name, _, words = line.partition(": ")
            self._slack.add_user(f"U{name.upper()}", name)
            self._write(words, user=f"U{name.upper()}")

    def say(self, text: str, files: dict[str, bytes], post: Post | None = None) -> str:
        return self._write(f"{self._slack.mention} {text}", files=files, **self._as(post) if post else {})

    def _as(self, post: Post) -> dict[str, str]:
        user = "U" + f"{post.author} {post.zone}".encode().hex().upper()
        self._slack.add_user(user, post.author, tz=post.zone)
        return {"user": user, "ts": post.ts}

    def replies(self) -> list:
        return self._slack.messages(self._channel, self._thread)

    def payload_of(self, reply: Message) -> dict:
        return {"platform": "slack", "text": reply.history[-1].fallback, "blocks": reply.blocks}

    def _write(self, text: str, **options: object) -> str:
        sent = self._slack.say(text, channel=self._channel, thread=self._thread, **options)
        self._thread = self._thread or sent
        return sent


class _TelegramChat:
    def __init__(self, world: World, number: int) -> None:
        self._telegram, self._user = world.telegram, number
        self.key = f"telegram:{number}"

    def say(self, text: str, files: dict[str, bytes]) -> int:
        """Prompts hold a message's minute, however far into the round it is sent."""
        document = next(iter(files.items()), None)
        return self._telegram.say(text, user=self._user, document=document, date=int(TODAY.timestamp()))

    def replies(self) -> list:
        return self._telegram.messages(self._user)

    def payload_of(self, reply: BotMessage) -> dict:
        sent = (call.params for call in reversed(self._telegram.calls) if call.params.get("chat_id") == self._user)
        pages = (each["text"] for each in sent if each.get("parse_mode"))
        html = next((page for page in pages if parse_telegram_html(page)[0] == reply.text), None)
        shown = {"text": reply.text, "entities": reply.entities, "keyboard": reply.keyboard}
        return {"platform": "telegram", "html": html, **shown}


@asynccontextmanager
async def _chat(world: World, settings: Settings) -> AsyncIterator[Ask]:
    async def ask(row: Row, log: Log) -> dict:
        number = 1000 + int.from_bytes(lot(row.name)[:4])  # the same in every round
        if row.on_slack:
            chat = SlackThread(world, number, row.posts[:-1], row.overheard)
        else:
            chat = _TelegramChat(world, number)
            await store.grants.set(chat.key, allowed=True)
        chosen = {"model": row.name, "strategy": row.strategy, "instructions": row.instructions or None}
        await store.preferences.set(chat.key, None, **chosen)
        for turn, text in enumerate(row.said):
            log.answered.clear()  # only the last turn is measured
            earlier, sent = len(chat.replies()), chat.say(text, {} if turn else dict(row.files), *row.posts[-1:])
            message = await _done(store, f"{chat.key}:{sent}")
            shown = "\n\n".join(reply.text for reply in chat.replies()[earlier:])
            if log.unanswered or not message.outcome:
                return {"error": shown}
        payloads = [chat.payload_of(reply) for reply in chat.replies()[earlier:]]
        return json_of(message.outcome.solution, message.language) | {"shown": shown, "payloads": payloads}

    async with world.serving(), open_database(settings) as store:
        yield ask


async def _done(store: Store, key: str) -> StoredMessage:
    async with asyncio.timeout(900):
        while not ((message := await store.messages.find(key)) and message.done):
            await asyncio.sleep(0.2)
    return message
