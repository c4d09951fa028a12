"""Questions keep coming on both platforms while `serve` is killed and calls fail. Is each one answered exactly once?

    python -m benchmarks.chaos [--questions 500] [--kills 20] [--failing 0.1] [--burners 0] [--database-url URL]

They go through `verified`: each draft is streamed, half use the Python tool, and a quarter bring a file and get one
back. The seed fixes the questions, the pauses between kills and the sequence of faults. Which call meets which
fault still depends on timing. Exits non-zero if an answer or its file is lost, if an answer is doubled or out of order,
or if a draft is left standing.

A kill, or a reply that is lost, can cost a second upload or model call, so those are only counted. With `--kills 0
--failing 0` the questions come in one burst, and any such double fails too. `--burners` adds busy processes meanwhile.
"""

import argparse
import asyncio
import json
import random
import re
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from tests.fakes import model, slack, telegram
from tests.harness import World, is_placeholder, kill

QUESTIONS_A_CHAT = 5
SECONDS_BETWEEN_KILLS = (0.2, 4)
QUIET_SECONDS = 180  # with no new answer or file for this long, the rest count as lost
BURN = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"

MODEL_FAULTS = (
    model.Failure(429, headers={"Retry-After": "1"}),
    model.Failure(500, headers={}),
    model.Hang(),
    model.Drop(),
)
TELEGRAM_FAULTS = (
    *(telegram.too_many_requests(1), telegram.SERVER_ERROR, telegram.HANG) * 2,
    telegram.DROP_BEFORE,
    telegram.DROP_AFTER,
)
SLACK_FAULTS = (
    *(slack.Fault(retry_after=1), slack.Fault(status=500), slack.Fault(hang=60)) * 2,
    slack.Fault(drop=True),
    slack.Fault(drop=True, after=True),
)


@dataclass
class Chaos:
    world: World
    random: random.Random
    failing: float
    faults: int = 0
    completions: Counter = field(default_factory=Counter)  # by request

    def fault(self, kinds):
        if self.random.random() >= self.failing:
            return None
        self.faults += 1
        return self.random.choice(kinds)

    async def reply(self, body):
        if fault := self.fault(MODEL_FAULTS):
            return fault
        await asyncio.sleep(self.random.uniform(0.02, 0.4))
        self.completions[hash(json.dumps(body))] += 1
        return reply_to(body)

    def ask(self, number, chats):
        """Odd chats are on Telegram, and even ones are Slack direct messages."""
        chat, text = number % chats, f"Question {number}: what is {number} + 5000?"
        file = (f"rows{number}.csv", f"amount\n{number}\n5000\n".encode()) if has_file(number) else None
        if chat % 2:
            self.world.telegram.say(text, user=1000 + chat, document=file)
        else:
            self.world.slack.say(text, user=f"U{1000 + chat}", dm=True, files=dict([file]) if file else None)

    def shown(self, chat):
        if chat % 2:
            return self.world.telegram.messages(1000 + chat)
        return self.world.slack.messages(f"D{1000 + chat}")

    def answers(self, chats):
        """The numbers of the questions whose answers each chat shows, top to bottom."""
        found = defaultdict(list)
        for chat in range(chats):
            for message in self.shown(chat):
                if answer := re.match(r"Question (\d+) comes to", message.text):
                    found[chat].append(int(answer[1]))
        return found

    def files(self, chats):
        sent = [file for chat in range(1, chats, 2) for file in self.world.telegram.files(1000 + chat)]
        return Counter(file.name for file in (*sent, *self.world.slack.files))


def has_file(number):
    return number % 8 in (3, 6)


def reply_to(body):
    number = int(re.findall(r"Question (\d+): what", model.prompt_of(body))[-1])
    if model.is_check(body):
        return model.checking(body, f"{number} + 5000")
    if model.offered(body) and not model.results_of(body) and (has_file(number) or number % 4 == 1):
        code = f"print({number} + 5000)"
        if has_file(number):
            code = f"rows = open('rows{number}.csv').read().split()[1:]\nprint(sum(map(int, rows)))\n"
            code += f"print(*rows, file=open('made{number}.txt', 'w'))"
        return model.Call("python", {"code": code})
    return model.Reply(f"Question {number} comes to {number + 5000}.", pace=0.05)


async def run(questions, kills, failing, burners, seed, database_url):
    chats = max(2, questions // QUESTIONS_A_CHAT)
    with tempfile.TemporaryDirectory() as folder:
        async with World(folder, database_url) as world, AsyncExitStack() as stack:
            for _ in range(burners):
                burner = await asyncio.create_subprocess_exec(sys.executable, "-c", BURN)
                stack.push_async_callback(kill, burner)
            chaos = Chaos(world, random.Random(seed), failing)
            world.model.script = chaos.reply
            world.telegram.fault = lambda method, params: chaos.fault(TELEGRAM_FAULTS)
            world.slack.fault = lambda method, params: chaos.fault(SLACK_FAULTS)
            allowed = ",".join(f"telegram:{1000 + chat}" for chat in range(chats))
            world.env |= {"MULLOVER_ALLOW": allowed} | ({"LLM_TIMEOUT": "3"} if failing else {})
            await ask_and_kill(chaos, questions, chats, kills, random.Random(seed))
            await wait_for_answers(chaos, questions, chats)
            return report(chaos, questions, chats, kills)


async def ask_and_kill(chaos, questions, chats, kills, schedule):
    """Each life of the process gets its share of the questions, and is killed while they are still arriving."""
    for life in range(kills + 1):
        process = await chaos.world.spawn(wait=False)
        while "Serving" not in chaos.world.log:
            assert process.returncode is None, chaos.world.log
            await asyncio.sleep(0.05)
        seconds = schedule.uniform(*SECONDS_BETWEEN_KILLS)
        share = range(questions * life // (kills + 1), questions * (life + 1) // (kills + 1))
        for number in share:
            await asyncio.sleep(seconds / len(share))
            chaos.ask(number, chats)
        if life < kills:
            await asyncio.sleep(schedule.uniform(0, 0.05))
            await kill(process)
            (chaos.world.folder / "bot.log").unlink()


async def wait_for_answers(chaos, questions, chats):
    expected = questions + sum(map(has_file, range(questions)))
    arrived, changed_at = 0, time.monotonic()
    while arrived < expected and time.monotonic() - changed_at < QUIET_SECONDS:
        await asyncio.sleep(1)
        now = len({number for numbers in chaos.answers(chats).values() for number in numbers})
        now += len(chaos.files(chats))
        if now > arrived:
            arrived, changed_at = now, time.monotonic()
    await asyncio.sleep(15)  # for any second answer to show


def report(chaos, questions, chats, kills):
    answers = chaos.answers(chats)
    counts = Counter(number for chat, numbers in answers.items() for number in numbers if number % chats == chat)
    files = chaos.files(chats)
    without_file = [number for number in range(questions) if has_file(number) and f"made{number}.txt" not in files]
    for number in without_file:
        print(f"No file for question {number}:", [message.text[:160] for message in chaos.shown(number % chats)])
    wrong = {
        "lost": questions - len(counts),
        "doubled": sum(count > 1 for count in counts.values()),
        "chats out of order": sum(numbers != sorted(numbers) for numbers in answers.values()),
        "files lost": len(without_file),
        "drafts left standing": sum("Draft" in m.text[:10] for chat in range(chats) for m in chaos.shown(chat)),
    }
    doubles = {
        "files sent again": files.total() - len(files),
        "model calls made again": chaos.completions.total() - len(chaos.completions),
    }
    spare = sum(is_placeholder(message) for chat in range(chats) for message in chaos.shown(chat))
    print(f"{questions} questions, {kills} kills, {chaos.faults} failed calls")
    print(", ".join(f"{count} {name}" for name, count in wrong.items()))
    print(f"{spare} spare placeholders, " + ", ".join(f"{count} {name}" for name, count in doubles.items()))
    print(f"{files.total()} files, {chaos.completions.total()} completed model calls")
    return not any(wrong.values()) and bool(kills or chaos.faults or not (spare or any(doubles.values())))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--questions", type=int, default=500)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--failing", type=float, default=0.1, help="the share of calls that fail")
    parser.add_argument("--burners", type=int, default=0, help="processes that compete for the CPU")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--database-url", help="an empty PostgreSQL database; otherwise SQLite")
    sys.exit(0 if asyncio.run(run(**vars(parser.parse_args()))) else 1)
