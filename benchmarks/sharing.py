"""How long does a bystander's small file or program wait behind other people's heavy ones, and in how much memory?

    python -m benchmarks.sharing [TROUBLE...] [--seconds 20]

Each trouble gets a fresh `serve` with the default settings. Bystanders send a small PDF and ask for a small program,
in turn. Their wait runs from the message until the model is shown the file's text or the program's output. Memory is
the sum over `serve` and all that it started, with shared pages counted once. Linux only.
"""

import argparse
import asyncio
import re
import tempfile
import time
from contextlib import suppress
from itertools import count

import psutil

from tests.fakes.files import pdf
from tests.fakes.loopback import eventually
from tests.fakes.model import Call, is_check, offered, prompt_of, results_of
from tests.harness import World, is_placeholder

PROGRAMS = {
    "Sleep": "import time\ntime.sleep(50)",
    "Hoard": "import time\nheld = b'x' * 1_500_000_000\ntime.sleep(3)",
    "Print": "print('seen')",
}
TROUBLEMAKERS = range(100, 116)


def ten_tables(world):
    rows = b"".join(
        b"%d,customer %d,North,2026-03-%02d,%d.50\n" % (n, n, n % 28 + 1, n % 997) for n in range(1_050_000)
    )
    for person in TROUBLEMAKERS[:10]:
        table = world.slack.store_file("sales.csv", b"order%d,customer,region,day,amount\n" % person + rows)
        world.slack.say("Look", user=f"U{person}", dm=True, files=[table])
    return TROUBLEMAKERS[:10]


def sleeping_programs(world):
    return ask_each(world, "Sleep", TROUBLEMAKERS)


def hoarding_programs(world):
    return ask_each(world, "Hoard", TROUBLEMAKERS[:8])


TROUBLES = {trouble.__name__: trouble for trouble in (ten_tables, sleeping_programs, hoarding_programs)}


def ask_each(world, words, people):
    for person in people:
        world.slack.say(words, user=f"U{person}", dm=True)
    return people


class Bystanders:
    def __init__(self, world):
        self._world, self._people, self._served = world, count(1000), asyncio.Event()
        self.refused = 0  # programs, for want of memory
        world.model.script = self._reply

    def _reply(self, body):
        prompt = prompt_of(body)
        if is_check(body):
            return "Hello."
        self.refused += "MemoryError" in str(results_of(body))
        if "Marmalade" in prompt or "seen" in str(results_of(body)):
            self._served.set()
        elif offered(body) and not results_of(body) and (asked := re.search(f"({'|'.join(PROGRAMS)})$", prompt)):
            return Call("python", {"code": PROGRAMS[asked[1]]})
        return "Hello."

    async def waits(self):
        """Of a file, and of a program."""
        return await self._wait("Look", files={"note.pdf": pdf("Marmalade")}), await self._wait("Print")

    async def _wait(self, words, **options):
        person, sent = next(self._people), time.monotonic()
        self._served.clear()
        self._world.slack.say(words, user=f"U{person}", dm=True, **options)
        await asyncio.wait_for(self._served.wait(), 600)
        waited = time.monotonic() - sent
        await eventually(lambda: reply_to(self._world, person))
        return waited


def reply_to(world, person):
    return next((message for message in world.slack.messages(f"D{person}") if not is_placeholder(message)), None)


def megabytes_under(root):
    total = 0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


async def watch_memory(pid, samples):
    while True:
        samples.append(await asyncio.to_thread(megabytes_under, psutil.Process(pid)))
        await asyncio.sleep(0.25)


async def under(trouble, seconds):
    with tempfile.TemporaryDirectory() as folder:
        async with World(folder) as world:
            world.model.record, bystanders = False, Bystanders(world)
            process = await world.spawn(MULLOVER_EMBEDDER="off")
            await bystanders.waits()
            quiet, waits, memory = await bystanders.waits(), [], []

            watching = asyncio.create_task(watch_memory(process.pid, memory))
            people, began = trouble(world), time.monotonic()
            while time.monotonic() < began + seconds:
                waits.append(await bystanders.waits())
            await eventually(lambda: all(reply_to(world, person) for person in people), timeout=1200)
            watching.cancel()
            files, programs = map(max, zip(*waits, strict=True))
            unread = sum("was not read" in reply_to(world, person).text for person in people)
            print(
                f"{trouble.__name__}: a file waits up to {files:.2f} s (quiet {quiet[0]:.2f}), a program "
                f"{programs:.2f} s (quiet {quiet[1]:.2f}); peak {max(memory):,.0f} MB; the trouble took "
                f"{time.monotonic() - began:.0f} s, with {unread + bystanders.refused} files or programs refused",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("troubles", nargs="*", metavar="TROUBLE", help=", ".join(TROUBLES))
    parser.add_argument("--seconds", type=float, default=20, help="for which the bystanders keep coming")
    arguments = parser.parse_args()
    for name in arguments.troubles or TROUBLES:
        asyncio.run(under(TROUBLES[name], arguments.seconds))
