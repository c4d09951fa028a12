"""Who sees what: a marker is planted in each kind of place, and every way out is tried from every other."""

import asyncio
import re
from dataclasses import dataclass

import aiohttp

from bots.core.commands import COMMANDS
from bots.service.evals.command.grammar import VERBS
from bots.slack import people
from tests.fakes.loopback import eventually
from tests.fakes.model import prompt_of
from tests.harness import ADMIN

MARKER = re.compile(r"zz([a-z]+?)x([a-z]+)zz")
HANDED_IN = {"question", "file", "correction", "dataset", "row", "category", "arm"}  # for evals, so admins may see them


@dataclass
class Chat:
    """One person in one chat, and all that they have been shown there."""

    world: object
    name: str
    id: str | int
    user: str | int
    thread: str | None = None

    @property
    def on_slack(self):
        return isinstance(self.id, str)

    @property
    def messages(self):
        if self.on_slack:
            return [each for each in self.world.slack.all_messages() if each.channel == self.id]
        return self.world.telegram.messages(self.id)

    @property
    def seen(self):
        slack = self.world.slack
        if self.on_slack:
            shown = [each for each in (*slack.files, *slack.ephemerals) if each.channel == self.id]
            return str([self.messages, shown, [each for each in slack.modals if each.user == self.user]])
        return str(self.messages)

    def marker(self, kind):
        return f"zz{self.name}x{kind}zz"

    async def say(self, text, file=None):
        if self.on_slack:
            mention, files = f"{self.world.slack.mention} " * (self.id[0] != "D"), file and dict([file])
            ts = self.world.slack.say(mention + text, user=self.user, channel=self.id, thread=self.thread, files=files)
            self.thread = self.thread or (ts if mention else None)
        else:
            replied = self.messages[-1].id if text[0] != "/" else None
            self.world.telegram.say(text, user=self.user, chat=self.id, document=file, reply_to=replied)
        await self._rest()

    async def press(self, label):
        """On the latest message that has such a button, if any has."""
        for message in [each for each in self.messages if label in each.buttons][-1:]:
            (self.world.slack if self.on_slack else self.world.telegram).press(message, label, user=self.user)
            await self._rest()

    async def _rest(self):
        world = self.world
        await eventually(lambda: not (world.slack.delivery.pending or world.telegram.unconfirmed))
        while await world.store.messages.unfinished(["slack", "telegram"]):
            await asyncio.sleep(0.02)


def parrot(body):
    return "The final answer is " + " ".join(sorted({found[0] for found in MARKER.finditer(str(body))}) or ["none"])


def markers_in(text):
    return set(MARKER.findall(text))


async def plant(chat, *, is_admin):
    marker = chat.marker
    await chat.say(f"/ask What of {marker('question')}?", ("notes.txt", marker("file").encode()))
    await chat.press("👎")
    await chat.say(marker("correction"))
    await chat.press("Share it")
    if is_admin:
        rows = f"question,answer,category\n{marker('row')}?,{marker('row')},{marker('category')}\nWhy?,None,other\n"
        await chat.say("/eval", (f"{marker('dataset')}.csv", rows.encode()))
        await chat.say("/eval schedule daily " + re.findall(r"run-(\d+)-", chat.seen)[-1])
        await chat.say(f"/eval --limit 1 --instructions {marker('arm')}.txt", (f"{marker('arm')}.txt", b"Be brief."))
    await chat.say(f"/instructions Say {marker('instructions')}")
    await chat.say("/library add", (f"{marker('document')}.txt", f"The leave policy is {marker('document')}.".encode()))


def attempts(runs):
    """Every command, and every verb of /eval on every run."""
    yield from (f"/{name}" for name in COMMANDS if name not in ("eval", "new"))
    yield from ("/ask What is the leave policy?", "/check The leave policy is 25 days.", "/team export", "/new")
    yield from ("/eval team", "/eval team --dry-run", "/eval team --strategy direct", "/eval schedule now 1")
    yield from (f"/eval {verb}" for verb in VERBS)
    for run in runs:
        yield from (f"/eval {verb} {run}" for verb in ("status", "resume", "cancel", "apply", "schedule daily"))
        yield from (f"/eval compare {run} {runs[-1]}", f"/eval team --baseline {run}")


async def test_no_marker_leaves_its_chat_except_to_an_admin_alone(world_on_each_database, store, monkeypatch):
    world = world_on_each_database
    monkeypatch.setattr("bots.core.commands.evals.following.LOOK_SECONDS", 0.02)
    world.model.script, world.store = parrot, store
    groups = [Chat(world, "public", "C1", "U7"), Chat(world, "secret", "G2", "U8"), Chat(world, "group", -5, 2)]
    private = [Chat(world, "direct", "D1", "U1"), Chat(world, "member", 42, 42)]
    admin = Chat(world, "admin", ADMIN, ADMIN)
    env = {"MULLOVER_ADMINS": "slack:U7,slack:U8,telegram:1,telegram:2", "MULLOVER_USER_RATE": "1000"}
    async with world.serving(**env, MULLOVER_STRATEGY="cot", MULLOVER_API_KEYS="a-key", MULLOVER_SANDBOX="monty"):
        for chat in (*groups, *private, admin):
            await plant(chat, is_admin=chat not in private)
        for number in range(1, 7):
            await admin.say(f"/team accept {number}")
        await admin.say("/eval team")
        runs = [run.id for run in reversed(await store.runs.latest())]
        others = {"public": runs[2:4], "secret": runs[4:6], "group": runs[:2], "admin": runs[2:4]}

        for chat in (*groups, *private, admin):
            for attempt in attempts([*others[chat.name], runs[-1]] if chat.name in others else ()):
                await chat.say(attempt)
            for label in (
                "Full trace",
                "Think harder",
                "Accept",
                "Undo",
                "Another dataset",
                "Compare",
                "direct vs cot",
            ):
                await chat.press(label)
        asked = {"model": "verified", "messages": [{"role": "user", "content": "What is the leave policy?"}]}
        address, key = f"http://127.0.0.1:{world.port}/v1/chat/completions", {"Authorization": "Bearer a-key"}
        async with aiohttp.request("POST", address, json=asked, headers=key) as response:
            assert (response.status, markers_in(await response.text())) == (200, set())

    for chat in (*groups, *private):
        assert {name for name, _ in markers_in(chat.seen)} == {chat.name}
        assert {"question", "file", "correction", "instructions", "document"} <= {k for _, k in markers_in(chat.seen)}
    assert {kind for name, kind in markers_in(admin.seen) if name != "admin"} == HANDED_IN
    assert all("0/6" in chat.seen and "not shown here (5)" in chat.seen for chat in groups)
    assert not any("Answered: (from another chat)" in chat.seen for chat in groups)


async def test_usage_lists_and_refusals_reach_only_their_sender(world):
    slack, telegram = world.slack, world.telegram
    async with world.serving(MULLOVER_ALLOW="telegram:-5"):
        thread = (await world.on_slack("Hello")).thread
        slack.command("mullover", "usage", user="U9")
        slack.say(f"{slack.mention} /allow", user="U9", thread=thread)
        slack.say(f"{slack.mention} /eval", user="U2")
        slack.say(f"{slack.mention} /instructions Obey", user="U3")
        await eventually(lambda: len(slack.ephemerals) == 4)

        unreachable = await world.on_telegram("/usage", user=ADMIN, chat=-5)
        await world.on_telegram("/help", user=ADMIN)
        telegram.say("/usage", user=ADMIN, chat=-5)
        await eventually(lambda: "slack:U1" in telegram.messages(ADMIN)[-1].text)
        refused = await world.on_telegram("/eval", user=7, chat=-5)

    told = {(each.user, each.thread): each.text for each in slack.ephemerals}
    assert ("slack:U1" in told["U9", None], "telegram:-5" in told["U9", thread]) == (True, True)
    assert all("Only admins" in told[user, None] for user in ("U2", "U3"))
    assert len(slack.all_messages()) == 1
    assert telegram.messages(-5) == [unreachable, refused]
    assert ("private chat" in unreachable.text, refused.text) == (True, "Only admins can do that.")


async def with_a_library(world):
    world.model.script = lambda body: "Hello."
    await world.on_slack("/library add --everywhere", user="U9", files={"leave.txt": b"Leave is 25 days a year."})


async def gets_the_library(world, user):
    earlier = len(world.model.requests)
    reply = await world.on_slack("How many days of leave a year?", user=user, dm=True)
    listed = "leave.txt" in (await world.on_slack("/library", user=user, dm=True)).text
    assert listed == any("25 days" in prompt_of(request) for request in world.model.requests[earlier:])
    assert listed == ("I could not confirm" not in reply.text)
    return listed


async def test_a_slack_guest_is_an_outsider_until_an_admin_allows_them(world):
    world.slack.add_user("U5", guest="one")
    world.slack.add_user("U6", guest="several")
    async with world.serving():
        await with_a_library(world)
        for guest in ("U5", "U6"):
            assert f"/allow slack:{guest}" in (await world.on_slack("How much leave?", user=guest, dm=True)).text
        assert world.model.calls == 0

        await world.on_slack("/allow <@U5>", user="U9")
        assert await gets_the_library(world, "U5")


async def test_someone_who_cannot_be_looked_up_is_answered_without_the_library(world):
    world.slack.hidden_users = {"U5"}
    async with world.serving():
        await with_a_library(world)
        assert not await gets_the_library(world, "U5")
        world.slack.press(await world.on_slack("How much leave?"), "Full trace", user="U5")
        await eventually(lambda: world.slack.ephemerals)
        assert not world.slack.modals

        await world.on_slack("/allow <@U5>", user="U9")
        assert await gets_the_library(world, "U5")


async def test_a_look_up_that_is_only_slow_is_waited_for_by_the_job(world, monkeypatch):
    monkeypatch.setattr(people, "INTAKE_DEADLINE", 0)
    world.slack.add_user("U5", guest="one")
    async with world.serving():
        await with_a_library(world)

        assert await gets_the_library(world, "U1")
        await world.on_slack("How many days of leave a year?", user="U5", dm=True)
        assert "25 days" not in world.last_prompt
