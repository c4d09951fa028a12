"""One round: each row through the real command or the real bot, as far as the replies at hand take it."""

import asyncio
import io
import itertools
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
from tests.harness import World

TODAY = datetime(2027, 1, 4, 9, tzinfo=UTC)  # prompts hold the date, and must be the same in every round
SETTINGS = {"LLM_WINDOW": 128_000, "MULLOVER_TIMEZONE": "UTC", "MULLOVER_EMBEDDER": "off", "MULLOVER_LINKS": "off"}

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
            async with (_chat if dataset in ("chat", "threads", "office", "papers", "defog") else _terminal)(
                world, settings
            ) as ask:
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


@asynccontextmanager
async def _chat(world: World, settings: Settings) -> AsyncIterator[Ask]:
    numbers = itertools.count(1000)

    async def ask(row: Row, log: Log) -> dict:
        number = next(numbers)
        if row.on_slack:
            chat = SlackThread(world, number, row.posts[:-1], row.overheard)
        else:
            chat = _TelegramChat(world, number)
            await store.grants.set(chat.key, allowed=True)
        await store.preferences.set(chat.key, None, model=row.name, instructions=row.instructions or None)
        for turn, text in enumerate(row.said):
            log.answered.clear()  # only the last turn is measured
            earlier, sent = len(chat.replies()), chat.say(text, {} if turn else dict(row.files), *row.posts[-1:])
            message = await _done(store, f"{chat.key}:{sent}")
            shown = "\n\n".join(reply.text for reply in chat.replies()[earlier:])
            if log.unanswered or not message.outcome:
                return {"error": shown}
        return json_of(message.outcome.solution, message.language) | {"shown": shown}

    async with world.serving(), open_database(settings) as store:
        yield ask


async def _done(store: Store, key: str) -> StoredMessage:
    async with asyncio.timeout(900):
        while not ((message := await store.messages.find(key)) and message.done):
            await asyncio.sleep(0.2)
    return message
