"""/eval and its buttons."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict

from agent.errors import MulloverError
from agent.evals.datasets import MAX_BYTES, read_uploads, sample
from agent.evals.types import Dataset, Run
from agent.language import Phrase
from agent.markdown import literal
from bots.core.commands.buttons import TOO_LATE
from bots.core.commands.command import ADMINS_ONLY, Action, Command, Invocation, Tap
from bots.core.commands.evals import scheduling
from bots.core.commands.evals.batches import enqueue_first, lab_of
from bots.core.commands.evals.following import CANCEL, MOVED_ON, description, follow
from bots.core.delivery.reply import Button, Reply
from bots.service.evals import applying
from bots.service.evals.arguments import Arguments, parse, split
from bots.service.evals.baselines import NO_SUCH_RUN
from bots.service.evals.estimate import estimate, rehearse
from bots.service.evals.grammar import usage
from bots.service.evals.inquiries import INQUIRIES
from bots.service.evals.lab import Lab
from bots.service.evals.voice import Voice
from storage.documents import EVERYONE
from storage.messages import MessageKind
from storage.runs import State, StoredRun
from storage.types import Incoming

MOST_RUNNING = 8  # each keeps one of the slots that commands run in

PREPARING = Phrase("⏳ Getting ready…", "⏳ 正在准备…")
START = Phrase("Start", "开始")
NOT_STARTED = Phrase(
    "Run {run} was not started. {command} resume {run} offers it again.",
    "第 {run} 次评测没有开始。需要时可发送 {command} resume {run}。",
)
DECIDED = Phrase("That has already been decided.", "已经处理过了。")
UNDO = Phrase("Undo", "撤销")
ONE_FILE = Phrase("Attach the dataset or name one, not both.", "请附上数据集文件，或指定一个数据集，二者选一。")
SAME_NAME = Phrase("Two files are called {name!r}. Rename one.", "有两个文件都叫 {name!r}，请重命名其中一个。")
TOO_MANY = Phrase(
    "{count} evals are already running. Wait for one to end, or cancel one.",
    "已有 {count} 个评测在进行。请等待其中一个结束，或取消一个。",
)


async def evaluate(call: Invocation) -> str | None:
    lab = lab_of(call.bot, Voice(call.language, audience=call.audience))
    arguments = parse(split(call.arguments), lab.voice)
    if arguments.verb == "help":
        synopsis, lines = usage(lab.voice)
        return "\n".join((literal(synopsis), "", *(f"- `{form}` — {meaning}" for form, meaning in lines)))
    if arguments.verb in INQUIRIES:
        return await INQUIRIES[arguments.verb](lab, arguments)
    if arguments.verb == "apply":
        text, change = await applying.apply(lab, arguments, call.sender.id)
        buttons = (Button(lab.voice.say(UNDO), f"eval_undo:{change.id}"),) if change else ()
        await call.response.show(Reply(text, buttons=buttons, language=call.language))
        return None
    if arguments.verb == "undo":
        return await applying.undo(lab, call.sender.id, origin=call.message.id)
    if arguments.verb == "schedule" and not scheduling.runs_now(arguments):
        return await scheduling.schedule(call, lab, arguments)
    return await _run(call, lab, arguments)


async def _run(call: Invocation, lab: Lab, arguments: Arguments) -> str | None:
    await call.response.open(Reply(PREPARING(call.language)))
    if arguments.dry_run:
        return (await rehearse(lab, *await _plan(call, lab, arguments))).text(call.language)
    run = await lab.store.runs.of_message(call.message.id)  # found when this job runs for a second time
    if run and run.follower != call.message.id:
        return lab.voice.say(MOVED_ON, run=run.id)
    if run is None or not run.round:
        run = await _begin(call, lab, arguments, run)
    if run:
        await follow(lab, run, call.response)
    return None


async def _begin(call: Invocation, lab: Lab, arguments: Arguments, run: StoredRun | None) -> StoredRun | None:
    """None when the run is large, and has been offered with a button instead."""
    if sum(bool(other.follower) for other in await lab.store.runs.latest(state=State.RUNNING)) >= MOST_RUNNING:
        raise lab.voice.refusal(TOO_MANY, count=MOST_RUNNING)
    if arguments.verb == "resume":
        run = await lab.to_resume(arguments)
    elif run is None and scheduling.runs_now(arguments):
        run = await scheduling.repeat_baseline(call, lab, arguments)
    elif run is None:
        home = call.place.chat_key if call.message.incoming.uploads else EVERYONE
        run = await lab.create(*await _plan(call, lab, arguments), arguments.concurrency, call.message.id, home)

    expected = await estimate(lab, run)
    if expected.large and call.message.reruns is None and not scheduling.runs_now(arguments):
        await call.response.show(_offer(lab, run, expected.text(call.language)))
        return None
    async with lab.beginning(run, call.message.id) as begun:
        await enqueue_first(call.backlog.jobs, begun)
    return begun


async def _plan(call: Invocation, lab: Lab, arguments: Arguments) -> tuple[Run, Dataset]:
    """Attached files that are not instructions make the dataset, as a folder's would."""
    attached: dict[str, bytes] = {}
    for upload in call.message.incoming.uploads:
        if upload.name in attached:
            raise lab.voice.refusal(SAME_NAME, name=upload.name)
        attached[upload.name] = await call.response.courier.download(
            upload, MAX_BYTES - sum(map(len, attached.values()))
        )
    files = {name: content for name, content in attached.items() if name not in arguments.instructions}
    if not files:
        dataset = await lab.dataset(arguments)
    elif arguments.dataset in (None, *files):
        whole = await asyncio.to_thread(read_uploads, files, arguments.columns)
        dataset = await asyncio.to_thread(sample, whole, arguments.limit, arguments.seed)
    else:
        raise lab.voice.refusal(ONE_FILE)
    return await lab.plan(arguments, dataset, attached), dataset


def _offer(lab: Lab, run: StoredRun, expected: str) -> Reply:
    say = lab.voice.say
    buttons = (Button(say(START), f"eval_start:{run.id}"), Button(say(CANCEL), f"eval_decline:{run.id}"))
    return Reply(f"{description(lab, run)}\n\n{literal(expected)}", buttons=buttons, language=lab.voice.language)


def on_run(handler: Callable[[Tap, StoredRun], Awaitable[str | None]]) -> Action:
    """An admin's action, whose number is that of a run."""

    async def action(tap: Tap) -> str | None:
        if not tap.admin:
            return ADMINS_ONLY(tap.language, id=tap.press.sender.id)
        run = await tap.bot.store.runs.get(tap.number)
        return await handler(tap, run) if run else Voice(tap.language).say(NO_SUCH_RUN, run=tap.number)

    return action


async def start(tap: Tap, run: StoredRun) -> str | None:
    """The press becomes a command that asks for the run again, and so needs no second offer."""
    return await _decide(tap, MessageKind.COMMAND, f"/eval resume {run.id}", reruns=run.follower or 0)


async def decline(tap: Tap, run: StoredRun) -> str | None:
    notice = Reply(Voice(tap.language).say(NOT_STARTED, run=run.id))
    return await _decide(tap, MessageKind.NOTICE, "", notice=asdict(notice))


async def _decide(tap: Tap, kind: MessageKind, text: str, **fields: object) -> str | None:
    """Answer an offer in its own message. Both buttons store one key, so only the first press counts."""
    press = tap.press
    pressed = Incoming(press.place, press.message_id, press.sender, text, time.time())
    fields |= {"key": f"offer:{press.place.chat_key}:{press.message_id}", "posted": (press.message_id,)}
    return None if await tap.backlog.accept(pressed, kind, tap.language, **fields) else DECIDED(tap.language)


async def cancel(tap: Tap, run: StoredRun) -> str | None:
    return None if await tap.bot.store.runs.end(run, State.CANCELLED) else TOO_LATE(tap.language)


async def apply(tap: Tap, run: StoredRun) -> str | None:
    """The press becomes a command, since finding the arm means reading every result."""
    press = tap.press
    pressed = Incoming(press.place, press.message_id, press.sender, f"/eval apply {run.id}", time.time())
    await tap.backlog.accept(
        pressed,
        MessageKind.COMMAND,
        tap.language,
        key=f"apply:{press.place.chat_key}:{press.message_id}:{press.handle}",
    )
    return None


async def undo(tap: Tap) -> str | None:
    if not tap.admin:
        return ADMINS_ONLY(tap.language, id=tap.press.sender.id)
    try:
        text = await applying.undo(lab_of(tap.bot, Voice(tap.language)), tap.press.sender.id, only=tap.number)
    except MulloverError as error:
        return str(error)
    await tap.follow(Reply(text, language=tap.language), in_place=True)
    return None


SUMMARY = Phrase("Measure accuracy and cost; /eval help tells more", "评测正确率和费用，详见 /eval help")
COMMANDS = (Command("eval", "[DATASET] [OPTIONS]", SUMMARY, evaluate, admins_only=True),)
ACTIONS = {
    "eval_start": on_run(start),
    "eval_decline": on_run(decline),
    "eval_cancel": on_run(cancel),
    "eval_apply": on_run(apply),
    "eval_undo": undo,
}
