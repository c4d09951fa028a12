"""How long checking makes a person wait, on a loopback model that is paced by the token. Run it on an idle machine.

    python -m benchmarks.waiting [--rounds N] [--delay SECONDS] [--rate TOKENS]

The real `mullover serve` runs `verified` with its default settings and pacing, against the loopback platforms. Every
model call is silent for `--delay`, and then writes `--rate` tokens a second. "One call" is the request that brought
the draft, sent straight to the model.
"""

import argparse
import asyncio
import itertools
import statistics
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field

import aiohttp

from benchmarks.checking.relay import role_of
from benchmarks.checking.team import files
from tests.fakes.loopback import eventually
from tests.fakes.model import Call, Reply, results_of
from tests.fakes.readings import agreeing
from tests.harness import World

PEOPLE = range(1000, 2000)
OPENING = 10  # characters by which a draft is known on the screen


@dataclass(frozen=True)
class Case:
    name: str
    question: str
    draft: str
    status: str = ""
    program: str = ""  # which sets `total`
    files: dict[str, bytes] = field(default_factory=dict)


CASES = (
    Case("small talk", "Good morning! How are you?", "Very well, thank you, and good morning. What can I do for you?"),
    Case(
        "a lookup",
        "What may I spend on a hotel?",
        "Hotels are repaid up to $180 a night. The handbook adds that your claim is due within 30 days of your return.",
        "📚",
        files=files.HANDBOOK,
    ),
    Case(
        "a sum",
        "Add 20% VAT to 3 chairs at $399.50 each. What is the gross price?",
        "Altogether the chairs come to $1,438.20, which is their net price with the VAT added on top.\n\n"
        "The final answer is $1,438.20",
        "✅",
        "chairs, price, rate = 3, 399.50, 20 / 100\ntotal = round(chairs * price * (1 + rate), 2)",
    ),
    Case(
        "a workbook",
        "What was our revenue for the year?",
        "Revenue for the year was $3,912,950, which is the sum of the quarters on the workbook's Revenue sheet.\n\n"
        "The final answer is $3,912,950",
        "✅",
        'import pandas as pd\ntotal = int(pd.read_excel("budget 2026.xlsx", "Revenue")["Revenue USD"].sum())',
        files.BUDGET,
    ),
)


class Model:
    """Plays every role in one case, without a mistake, and notes when the draft began and ended."""

    def __init__(self, case, delay, rate):
        self.case, self.delay, self.pace = case, delay, 1 / rate  # the loopback model streams about a token at a time
        self.calls = Counter()
        self.drafting = self.first_word = self.last_word = None

    async def __call__(self, body):
        self.calls[role := role_of(body)] += 1
        await asyncio.sleep(self.delay)
        if role == "reader":
            asked = [message["content"] for message in body["messages"] if message["role"] == "user"]
            return Reply(agreeing(asked[-1]), pace=self.pace)
        if role == "checker":
            return self._running('result("total", total, "USD")')
        assert role == "author", f"{self.case.name} should need no {role}"
        if self.case.program and not results_of(body):
            return self._running("print(total)")
        self.drafting, self.first_word = body, time.monotonic() + self.pace
        return Reply(self.case.draft, pace=self.pace, hold=self)

    def _running(self, last_line):
        return Reply(calls=(Call("python", {"code": f"{self.case.program}\n{last_line}"}),), pace=self.pace)

    async def wait(self):
        """The stream awaits its `hold` once it has sent all its text."""
        self.last_word = time.monotonic()


def on_telegram(world, person, case, group=False):
    chat = -person if group else person
    world.telegram.say(f"/ask {case.question}", user=person, chat=chat, document=next(iter(case.files.items()), None))
    return lambda: [list(zip(each.times, each.history, strict=True)) for each in world.telegram.messages(chat)]


def in_a_group(world, person, case):
    return on_telegram(world, person, case, group=True)


def on_slack(world, person, case):
    thread = world.slack.say(f"{world.slack.mention} {case.question}", channel=f"C{person}", files=case.files)
    return lambda: [[(v.at, v.text) for v in each.history] for each in world.slack.messages(f"C{person}", thread)]


async def exchange(world, ask, person, model):
    """Seconds to the draft from its first word, and calls' times to the status from its last and from the question."""
    world.model.script = model
    sent, replies = time.monotonic(), ask(world, person, model.case)
    await eventually(lambda: replies() and not replies()[0][-1][1].startswith("⏳"))
    versions = replies()[0]
    ended, final = versions[-1]
    assert model.case.status in final, final
    shown = next(at for at, text in versions if model.case.draft[:OPENING] in text)

    world.model.script = Model(model.case, model.delay, 1 / model.pace)
    started = time.monotonic()
    async with aiohttp.request("POST", f"{world.model.url}/chat/completions", json=model.drafting) as response:
        await response.read()
    call = time.monotonic() - started
    return shown - model.first_word, (ended - model.last_word) / call, (ended - sent) / call, call


async def main(rounds, delay, rate):
    people = iter(PEOPLE)
    places = {"Telegram": on_telegram, "Telegram group": in_a_group, "Slack": on_slack}
    with tempfile.TemporaryDirectory() as folder:
        async with World(folder) as world:
            del world.env["MULLOVER_PACING"]
            await world.spawn(MULLOVER_ALLOW=",".join(f"telegram:{person}" for person in PEOPLE))
            *_, cold, _ = await exchange(world, on_telegram, next(people), Model(CASES[-1], delay, rate))
            print(f"The first answer after a start, on {CASES[-1].name}, took the time of {cold:.2f} calls.")
            print("Medians, with the worst in brackets:\n")
            print(
                "| | First word to draft, s | Last word to status, calls | In all, calls | One call, s | Calls made |"
            )
            print("|---|--:|--:|--:|--:|---|")
            for case, (place, ask) in itertools.product(CASES, places.items()):
                models = [Model(case, delay, rate) for _ in range(rounds)]
                times = zip(*[await exchange(world, ask, next(people), model) for model in models], strict=True)
                cells = " | ".join(f"{statistics.median(each):.2f} ({max(each):.2f})" for each in times)
                made = ", ".join(f"{role} {count}" for role, count in sorted(models[-1].calls.items()))
                print(f"| {case.name}, {place} | {cells} | {made} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--delay", type=float, default=1)
    parser.add_argument("--rate", type=float, default=40)
    asyncio.run(main(**vars(parser.parse_args())))
