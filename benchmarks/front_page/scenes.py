"""Three made-up scenes, played through the real bot. Each leaves a panel: what people wrote, and what the bot sent."""

import asyncio
import tempfile
from collections.abc import Callable

import time_machine

from benchmarks.checking.rows import Post
from benchmarks.checking.running import SETTINGS, TODAY, SlackThread
from bots.settings import Settings
from bots.wiring import open_database
from storage.evals.runs import State
from storage.store import Store
from tests.fakes.slack import FakeSlack
from tests.fakes.telegram import FakeTelegram
from tests.harness import MEMBER, World

MODEL = "relayed"

THREAD = (
    ("Priya", "For the offsite: the venue is $1,850 a day, and we need it for 2 days."),
    ("Tom", "Catering is $42 a head per day. 23 of us are coming."),
    ("Priya", "Sorry, I misread. The venue is $1,580 a day."),
    ("Dana", "does that fit our $5,000 budget?"),
)
PUZZLE = """\
王、李、张、陈四人周一到周四各值一天班：
1. 王不值周一和周四
2. 李排在张之后
3. 陈和王不相邻
4. 张不值周一
怎么排？"""
EVAL = "builtin --limit 8 --strategy direct,verified"

_EVAL_CHANNEL = "C2"
# The first refusal stops an eval, so all its trials must be under way by then for a round to collect their requests.
# It keeps to a quarter of these while a question is open.
_AT_ONCE = 64


async def play(script: Callable) -> tuple[list[dict], bool]:
    """The panels, and whether both questions were answered and the eval finished."""
    with tempfile.TemporaryDirectory() as scratch, time_machine.travel(TODAY.timestamp()):
        async with World(scratch, script=script) as world:
            world.env |= SETTINGS | {"LLM_MODEL": MODEL, "MULLOVER_CONCURRENCY": _AT_ONCE}
            settings = Settings(**{name.lower(): value for name, value in world.env.items()})
            async with world.serving(), open_database(settings) as store, asyncio.timeout(900):
                played = await asyncio.gather(
                    _thread(world, store), _private_chat(world.telegram, store), _eval(world.slack, store)
                )
    panels, went_well = zip(*played, strict=True)
    return list(panels), all(went_well)


async def _thread(world: World, store: Store) -> tuple[dict, bool]:
    start = TODAY.timestamp() - 60 * len(THREAD)
    *earlier, question = (Post(start + 60 * turn, name, "UTC", text) for turn, (name, text) in enumerate(THREAD))
    thread = SlackThread(world, 1, earlier)
    answered = await _answered(store, f"{thread.key}:{thread.say(question.text, {}, question)}")
    messages = [
        *({"from": post.author, "text": post.text} for post in earlier),
        {"from": question.author, "text": question.text, "mentions_bot": True},
        *({"blocks": reply.blocks} for reply in thread.replies() if reply.blocks),  # not the nudge after a long wait
    ]
    panel = {"caption": "Ask in a Slack thread", "client": "slack", "title": "Thread in #offsite"}
    return panel | {"messages": messages}, answered


async def _private_chat(telegram: FakeTelegram, store: Store) -> tuple[dict, bool]:
    sent = telegram.say(PUZZLE, user=MEMBER, language="zh-hans", date=int(TODAY.timestamp()))
    answered = await _answered(store, f"telegram:{MEMBER}:{sent}")
    *_, answer = (call.params for call in telegram.calls if call.params.get("reply_markup"))
    messages = [{"from": "you", "text": PUZZLE}, {"html": answer["text"], **answer["reply_markup"]}]
    panel = {"caption": "Open the trace, here on Telegram", "client": "telegram", "title": "Mullover"}
    return panel | {"messages": messages}, answered


async def _eval(slack: FakeSlack, store: Store) -> tuple[dict, bool]:
    slack.command("eval", EVAL, user="U9", channel=_EVAL_CHANNEL)
    while not slack.messages(_EVAL_CHANNEL) or await store.messages.unfinished(["slack"]):
        await asyncio.sleep(0.2)
    messages = [{"blocks": slack.messages(_EVAL_CHANNEL)[0].blocks, "opened": True}]
    panel = {"caption": "Score it with /eval", "client": "slack", "title": "#models", "command": f"/eval {EVAL}"}
    return panel | {"messages": messages}, bool(await store.runs.latest(state=State.FINISHED))


async def _answered(store: Store, key: str) -> bool:
    while not ((message := await store.messages.find(key)) and message.done):
        await asyncio.sleep(0.2)
    return message.outcome is not None
