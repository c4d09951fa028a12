"""What a bystander meets while someone else gives the bot trouble. Run it as `python -m benchmarks.service load`.

Each trouble gets a fresh `serve` with its default strategy and pacing. The bystander asks a question that is checked by
a program, in a new Telegram chat each time, first while all is quiet and then for as long as the trouble lasts.
"""

import asyncio
import io
import os
import sqlite3
import tempfile
import time
from contextlib import closing
from itertools import count

from PIL import Image

from tests.fakes.files import pdf
from tests.fakes.loopback import eventually
from tests.fakes.model import Call, checking, is_check, offered, prompt_of, results_of
from tests.harness import World, get, is_placeholder, peak_megabytes

SECONDS = 10  # for which the bystander keeps asking
BYSTANDERS = range(1000, 1200)


def model(body):
    if is_check(body):
        return checking(body, "14 * 45")
    if "Loop" in (prompt := prompt_of(body)) and offered(body) and not results_of(body):
        return Call("python", {"code": "while True: pass"})
    if "Ramble" in prompt:
        return "All is well, and there is more to say about it.\n\n" * 20_400
    return "They cost 14 × $45 = $630." if "14 seats" in prompt else "Hello."


def hashes(world):
    return lambda: world.slack.say("#" * 12_000, dm=True)


def looping_programs(world):
    return lambda: [world.slack.say("Loop", user=f"U{person}", dm=True) for person in range(4)]


def a_busy_channel(world):
    return lambda: [world.slack.say(f"{world.slack.mention} Hello", user=f"U{person}") for person in range(60)]


def a_flood(world):
    return lambda: [world.telegram.say("Hello") for _ in range(1100)]


def large_images(world):
    Image.frombytes("RGB", (1816, 1816), os.urandom(3 * 1816**2)).save(noise := io.BytesIO(), "PNG")
    images = [world.slack.store_file(f"{n}.png", noise.getvalue() + bytes(n)) for n in range(30)]
    return lambda: [world.slack.say("Look", user=f"U{n}", dm=True, files=images[n::3]) for n in range(3)]


def dense_drawings(world):
    plan = {"plan.pdf": pdf("plan", drawing=b"0 0 m 9 9 l S\n" * 750_000)}
    return lambda: [world.slack.say("Look", user=f"U{person}", dm=True, files=plan) for person in range(4)]


def a_reply_of_a_megabyte(world):
    return lambda: world.slack.say("Ramble", dm=True)


def a_job_that_always_fails(world):
    def damage_the_next_message():
        damage = "UPDATE messages SET incoming = 'damaged' WHERE id = new.id"
        with closing(sqlite3.connect(world.folder / "data" / "mullover.db")) as database:
            when = "new.kind = 'question' AND new.sender = 'slack:U1'"
            database.execute(f"CREATE TRIGGER damage AFTER INSERT ON messages WHEN {when} BEGIN {damage}; END")
        world.slack.say("Hello", dm=True)

    return damage_the_next_message


TROUBLES = (
    hashes,
    looping_programs,
    a_busy_channel,
    a_flood,
    large_images,
    dense_drawings,
    a_reply_of_a_megabyte,
    a_job_that_always_fails,
)


async def wait_of(world, person):
    sent = time.monotonic()
    world.telegram.say("What do 14 seats at $45 each cost?", user=person)
    reply = await eventually(lambda: next((m for m in world.telegram.messages(person) if not is_placeholder(m)), None))
    assert "✅" in reply.text, reply.text
    return reply.times[-1] - sent


async def watch_health(world, times):
    while True:
        began = time.monotonic()
        await get(world.port, "/healthz")
        times.append(time.monotonic() - began)
        await asyncio.sleep(0.1)


async def under(trouble):
    people = count(BYSTANDERS.start)
    with tempfile.TemporaryDirectory() as folder:
        async with World(folder, script=model) as world:
            world.model.record, begin = False, trouble(world)
            del world.env["MULLOVER_PACING"]
            allowed = ",".join(f"telegram:{person}" for person in (42, *BYSTANDERS))
            process = await world.spawn(MULLOVER_ALLOW=allowed, LLM_VISION="true")
            await wait_of(world, next(people))
            quiet, waits, health = await wait_of(world, next(people)), [], []

            watching, until = asyncio.create_task(watch_health(world, health)), time.monotonic() + SECONDS
            begin()
            while time.monotonic() < until:
                waits.append(await wait_of(world, next(people)))
                await asyncio.sleep(0.2)
            watching.cancel()
            print(
                f"load, {trouble.__name__.replace('_', ' ')}: longest wait {max(waits):.2f} s, quiet {quiet:.2f} s; "
                f"/healthz {max(health):.2f} s; peak {peak_megabytes(process):.0f} MB",
                flush=True,
            )


async def load(_):
    for trouble in TROUBLES:
        await under(trouble)
