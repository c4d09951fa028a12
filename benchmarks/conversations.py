"""What reading a conversation costs: the wait in a long Slack thread, and the prompt of a lone question.

python -m benchmarks.conversations
"""

import argparse
import asyncio
import json
import tempfile
import time
from collections import Counter
from statistics import median

from agent.prompts import layout
from agent.text.tokens import tokens_in
from agent.types import Question
from benchmarks.checking.running import SlackThread
from benchmarks.checking.threads.reported import CONFERENCE
from tests.fakes.model import is_check
from tests.harness import World, settled

QUESTION = "Which venue did we settle on?"
READS = ("conversations.replies", "conversations.history", "users.info")


async def until_first_call(world: World, arrivals: list[float], number: int, length: int) -> tuple[float, Counter[str]]:
    """The seconds, and the calls by which Slack was read."""
    thread = SlackThread(world, number, CONFERENCE.posts[:length])
    arrivals.clear()
    world.slack.calls.clear()
    started = time.monotonic()
    thread.say(QUESTION, {})
    await settled(thread.replies)
    return arrivals[0] - started, Counter(call.method for call in world.slack.calls if call.method in READS)


async def lone_prompt(world: World) -> tuple[int, int]:
    """In estimated tokens: as the chat sent it, and the same question with a date and nothing of a conversation."""
    await world.on_telegram(QUESTION)
    sent = world.drafts[-1]
    today = sent["messages"][0]["content"].splitlines()[-1]
    bare = [message.text for message in layout.drafting(Question(QUESTION), (), tools=True)]
    tools = json.dumps(sent["tools"][1:]) if sent["tools"][1:] else ""  # any besides Python
    return tokens_in("\n".join(each["content"] for each in sent["messages"]) + tools), tokens_in(
        "\n".join((*bare, today))
    )


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--times", type=int, default=7)
    parser.add_argument("--page", type=int, default=200, help="messages that Slack gives in one call")
    asked, arrivals = parser.parse_args(), list[float]()

    def script(body: dict) -> str:
        arrivals.append(time.monotonic())
        return '{"none":[1]}' if is_check(body) else "Hello."

    with tempfile.TemporaryDirectory() as folder:
        async with World(folder, script=script) as world, world.serving():
            world.slack.page_size = asked.page
            with_chat, without = await lone_prompt(world)
            samples: dict[int, list[tuple[float, Counter[str]]]] = {10: [], 1000: []}
            for number, length in enumerate([*samples] * asked.times):
                samples[length].append(await until_first_call(world, arrivals, number, length))

    print("| Messages in the thread | To the first call: median | slowest | Most reads of Slack |\n|--:|--:|--:|---|")
    for length, taken in samples.items():
        seconds, reads = zip(*taken, strict=True)
        most = ", ".join(f"{name} {count}" for name in READS if (count := max(each[name] for each in reads)))
        print(f"| {length:,} | {median(seconds):.2f} s | {max(seconds):.2f} s | {most} |")
    print(f"\nA lone question's prompt has {with_chat} estimated tokens, {with_chat - without} more than {without}.")


if __name__ == "__main__":
    asyncio.run(main())
