"""`chat`: the bot's own conversation code, with a terminal for its platform and a database that lasts until exit."""

import asyncio
import itertools
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Collection
from concurrent.futures import Future
from contextlib import aclosing
from pathlib import Path

from bots.core.assembly import assemble
from bots.core.bot import Bot
from bots.core.delivery.reply import Trace
from bots.core.jobs.queue import Job
from bots.core.platform import Press
from bots.service.audience import TERMINAL
from bots.service.engine import Engine
from bots.settings import Settings
from bots.terminal.adapter import Terminal
from bots.terminal.screen import styled
from storage.sql.database import locate
from storage.store import open_store
from storage.types import Incoming, Person, Place

HERE = Place(Terminal.name, TERMINAL.removeprefix(f"{Terminal.name}:"), private=True)
YOU = Person("terminal:you")


class InlineJobs:
    """Jobs that the chat runs itself. A second DBOS beside a running `serve` would take its work."""

    def __init__(self) -> None:
        self.waiting: deque[Job] = deque()

    async def enqueue(self, job: Job) -> None:
        self.waiting.append(job)

    async def erase(self, jobs: Collection[Job]) -> None:
        """They leave no record."""


async def chat(settings: Settings, engine: Engine) -> None:
    await engine.toolkit()
    settings = settings.model_copy(update={"mullover_allow": {YOU.id}})
    with tempfile.TemporaryDirectory(prefix="mullover-") as folder:
        async with open_store(locate(Path(folder), None)) as store, aclosing(Terminal()) as terminal:
            await _converse(Bot(settings, store, engine, {terminal.name: terminal}), terminal)


async def _converse(bot: Bot, terminal: Terminal) -> None:
    jobs = InlineJobs()
    reception, queues = assemble(bot, jobs)
    runners = {queue.name: queue.run for queue in queues}
    print("Ask a question. /help lists the commands, and Ctrl-D leaves.", file=sys.stderr)
    for number in map(str, itertools.count()):
        line = await _read_line()
        if line in (None, "/quit", "/exit"):
            return
        if button := terminal.buttons.get(line or ""):
            shown = await reception.press(Press(HERE, YOU, button.action, "", number))
            if isinstance(shown, Trace):
                terminal.show_trace(shown)
            elif shown:
                terminal.console.print(styled(shown))
        elif line:
            await reception.receive(Incoming(HERE, number, YOU, line, time.time()))
        while jobs.waiting:
            job = jobs.waiting.popleft()
            await runners[job.queue](job.key)


async def _read_line() -> str | None:
    """None at the end of input. In a daemon thread, since any other would hold up Ctrl-C until Enter was pressed."""
    line: Future[str | None] = Future()
    line.set_running_or_notify_cancel()

    def read() -> None:
        try:
            line.set_result(input("> " if sys.stdin.isatty() else "").strip())
        except EOFError:
            line.set_result(None)

    threading.Thread(target=read, daemon=True).start()
    return await asyncio.wrap_future(line)
