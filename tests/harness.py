"""The real bot against the loopback model and platforms: in this process, or as the `mullover` command."""

import asyncio
import json
import os
import re
import secrets
import shutil
import sys
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import aiohttp

from tests.fakes.loopback import eventually, free_port
from tests.fakes.model import FakeModel, checking, is_check, prompt_of
from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import FakeTelegram
from tests.forking import Fork

ROOT = Path(__file__).parent.parent
ADMIN = 1  # on Telegram; on Slack it is U9
MEMBER = 42  # on Telegram; everyone is a member on Slack
# For a test of how a process begins or ends, or of what two agree on: forks order their sets alike.
NEW_INTERPRETER = {"PYTHONHASHSEED": "random"}


@dataclass
class Finished:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


def in_a_test():
    """Benchmarks use this harness too, and take none of its short cuts."""
    return "PYTEST_CURRENT_TEST" in os.environ


async def start(*arguments, env, streams):
    """Start `mullover ARGUMENTS`, with its three standard streams on these files.

    A test gets a fork, unless it sets a variable that only a new interpreter heeds.
    """
    forks = in_a_test() and not any(name.startswith("PYTHON") for name in env)
    env = {**os.environ, "PYTHONPATH": str(ROOT), **{name: str(value) for name, value in env.items()}}
    arguments = [str(argument) for argument in arguments]
    if forks:
        return Fork(arguments, env, streams)
    with streams[0].open("rb") as stdin, streams[1].open("ab") as stdout, streams[2].open("ab") as stderr:
        command = (sys.executable, "-m", "bots", *arguments)
        return await asyncio.create_subprocess_exec(*command, env=env, stdin=stdin, stdout=stdout, stderr=stderr)


async def mullover(*arguments, env=None, stdin=""):
    """Run `mullover ARGUMENTS` to its end."""
    with TemporaryDirectory() as folder:
        typed, out, err = streams = [Path(folder, name) for name in ("in", "out", "err")]
        typed.write_bytes(stdin.encode())
        process = await start(*arguments, env=env or {}, streams=streams)
        try:
            await asyncio.wait_for(process.wait(), 600)
        finally:
            await kill(process)
        return Finished(process.returncode, out.read_bytes().decode(), err.read_bytes().decode())


async def kill(process):
    with suppress(ProcessLookupError):
        process.kill()
    await process.wait()


def peak_megabytes(process):
    """Linux only."""
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


@contextmanager
def empty_postgres(server_url):
    """The URL of a new database on that server, which is dropped afterwards."""
    import psycopg

    name = f"test_{secrets.token_hex(6)}"
    with psycopg.connect(server_url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server_url)._replace(path=f"/{name}").geturl()
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


async def get(port, path):
    """The status and body, or (None, "") while nothing listens."""
    with suppress(aiohttp.ClientError):
        async with aiohttp.request("GET", f"http://127.0.0.1:{port}{path}") as response:
            return response.status, await response.text()
    return None, ""


async def until_health(port, status=200, running=lambda: True):
    async def reached():
        if (await get(port, "/healthz"))[0] == status:
            return True
        assert running(), "The bot has stopped"
        return False

    await eventually(reached, timeout=90, pause=0.05)


def forty_two(body):
    """A model that has one answer to everything, in prose and in Python."""
    return checking(body, "7 * 6") if is_check(body) else "It comes to 42."


class World:
    """A model, Telegram and Slack, and the settings that point at them. Change `env` before the bot starts."""

    def __init__(self, folder, database_url=None, script=forty_two):
        self.folder = Path(folder)
        self.model = FakeModel(script)
        self.telegram = FakeTelegram()
        self.slack = FakeSlack()
        self.port = free_port()
        self.env = {
            "MULLOVER_DATA_DIR": str(self.folder / "data"),
            "MULLOVER_ADMINS": f"telegram:{ADMIN},slack:U9",
            "MULLOVER_ALLOW": f"telegram:{MEMBER}",
            "MULLOVER_PACING": "off",
            "MULLOVER_USER_RATE": "0",  # one person often stands for a crowd
            "PORT": str(self.port),
            **({"DATABASE_URL": database_url} if database_url else {}),
        }
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        for fake in (self.model, self.telegram, self.slack):
            await self._stack.enter_async_context(fake)
        self.env |= self.model.environment | self.telegram.env | self.slack.env
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    @asynccontextmanager
    async def serving(self, **env):
        """The bot in this process. DBOS allows one at a time."""
        from bots.serve import run
        from bots.settings import Settings

        settings = Settings(**{name.lower(): value for name, value in (self.env | env).items()})
        if in_a_test() and not (settings.database_url or settings.mullover_data_dir.exists()):
            shutil.copytree(await unused_installation(), settings.mullover_data_dir)
        task = asyncio.create_task(run(settings, listen=True, work=True))
        try:
            await until_health(self.port, running=lambda: not task.done())
            yield
        finally:
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task

    async def spawn(self, *arguments, wait=True, **env):
        """The bot as a process, `serve` by default, which is killed when the world ends. It writes to `log`."""
        arguments, env = arguments or ("serve",), self.env | env
        (log := self.folder / "bot.log").touch()
        process = await start(*arguments, env=env, streams=(Path(os.devnull), log, log))
        self._stack.push_async_callback(kill, process)
        if wait and arguments[0] == "serve":
            await until_health(env["PORT"], running=lambda: process.returncode is None)
        return process

    @property
    def drafts(self):
        """The requests for a reply to someone, without those that only check one."""
        return [request for request in self.model.requests if not is_check(request)]

    @property
    def last_prompt(self):
        return prompt_of(self.drafts[-1])

    async def toast(self, message, label, user=MEMBER):
        """Press a Telegram button, and return the note that the presser is shown."""
        press = self.telegram.press(message, label, user=user)
        await eventually(lambda: press in self.telegram.toasts)
        return self.telegram.toasts[press]

    @property
    def log(self):
        return (self.folder / "bot.log").read_text()

    async def on_telegram(self, text="", *, user=MEMBER, chat=None, **options):
        """Say something, and return the bot's reply once it is no longer a placeholder."""
        sent = self.telegram.say(text, user=user, chat=chat, **options)
        return await settled(lambda: [m for m in self.telegram.messages(chat or user) if m.reply_to == sent])

    async def on_slack(self, text, *, channel="C1", thread=None, dm=False, user="U1", mention=True, **options):
        """The same on Slack. A reply's `thread` is where to follow up."""
        channel = f"D{user[1:]}" if dm else channel
        text = f"{self.slack.mention} {text}" if mention and not dm else text
        before = {id(message) for message in self.slack.all_messages()}
        sent = self.slack.say(text, user=user, channel=channel, thread=thread, dm=dm, **options)
        thread = thread if dm else thread or sent
        return await settled(lambda: [m for m in self.slack.messages(channel, thread) if id(m) not in before])


@cache
def _scratch():
    return TemporaryDirectory(prefix="mullover-tests-")


async def unused_installation():
    """The data of a bot that was started, asked nothing, and stopped. A first start migrates, and waits for DBOS."""
    if not (data := Path(_scratch().name, "data")).exists():
        with TemporaryDirectory() as folder:
            async with World(folder) as world:
                bot = await world.spawn(TELEGRAM_BOT_TOKEN="", SLACK_BOT_TOKEN="", MULLOVER_API_KEYS="a-key")
                bot.terminate()
                assert await bot.wait() == 0, world.log
            Path(folder, "data").rename(data)
    return data


def is_placeholder(message):
    return message.text.startswith("⏳") or message.text == "…"


async def settled(messages):
    """The first of `messages()` that is no longer a placeholder."""
    return await eventually(lambda: next((m for m in messages() if not is_placeholder(m)), None))


class Gate:
    """A script that holds every call until `open()`."""

    def __init__(self, reply=None):
        self._reply = reply
        self._open = asyncio.Event()
        self.open = self._open.set

    async def __call__(self, body):
        await self._open.wait()
        return self._reply or forty_two(body)
