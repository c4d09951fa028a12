"""/eval and its buttons."""

import time
from dataclasses import asdict

from agent.errors import MulloverError
from agent.evals.report import SectionedText
from agent.text.escaping import literal
from agent.text.language import Phrase
from bots.core.commands.buttons import TOO_LATE
from bots.core.commands.command import ADMINS_ONLY, Command, Invocation, Tap
from bots.core.commands.evals import next_steps, scheduling
from bots.core.commands.evals.batches import enqueue_first, lab_of
from bots.core.commands.evals.following import CANCEL, MOVED_ON, description, follow
from bots.core.commands.evals.manual import manual
from bots.core.commands.evals.planning import plan
from bots.core.commands.evals.pressing import DECIDED, lab_for, on_run
from bots.core.commands.evals.showing import reply_of
from bots.core.delivery.reply import Button, Reply
from bots.service.evals import applying
from bots.service.evals.arguments import Arguments, parse, split
from bots.service.evals.estimate import estimate, rehearse
from bots.service.evals.inquiries import INQUIRIES
from bots.service.evals.lab import Lab
from bots.service.evals.voice import Voice
from storage.evals.runs import State, StoredRun
from storage.messages import MessageKind
from storage.types import Incoming

MOST_RUNNING = 8  # each keeps one of the slots that commands run in

PREPARING = Phrase("⏳ Getting ready…", "⏳ 正在准备…")
START = Phrase("Start", "开始")
NOT_STARTED = Phrase(
    "Run {run} was not started. {command} resume {run} offers it again.",
    "第 {run} 次评测没有开始。需要时可发送 {command} resume {run}。",
)
UNDO = Phrase("Undo", "撤销")
TOO_MANY = Phrase(
    "{count} evals are already running. Wait for one to end, or cancel one.",
    "已有 {count} 个评测在进行。请等待其中一个结束，或取消一个。",
)


async def evaluate(call: Invocation) -> Reply | str | None:
    lab = lab_of(call.bot, Voice(call.language, audience=call.audience))
    arguments = parse(split(call.arguments), lab.voice)
    if arguments.verb == "help":
        return reply_of(await manual(lab), call.language)
    if arguments.verb in INQUIRIES:
        said = await INQUIRIES[arguments.verb](lab, arguments)
        return reply_of(said, call.language) if isinstance(said, SectionedText) else said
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
        planned = await plan(call, lab, arguments)
        return (await rehearse(lab, planned.record, planned.dataset)).text(call.language)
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
        planned = await plan(call, lab, arguments)
        run = await lab.create(planned.record, planned.dataset, arguments.concurrency, call.message.id, planned.home)

    expected = await estimate(lab, run)
    was_offered = arguments.verb == "resume" and call.message.reruns is not None
    if expected.large and not was_offered and not scheduling.runs_now(arguments):
        await call.response.show(_offer(lab, run, expected.text(call.language)))
        return None
    async with lab.beginning(run, call.message.id) as begun:
        await enqueue_first(call.backlog.jobs, begun)
    return begun


def _offer(lab: Lab, run: StoredRun, expected: str) -> Reply:
    say = lab.voice.say
    buttons = (Button(say(START), f"eval_start:{run.id}"), Button(say(CANCEL), f"eval_decline:{run.id}"))
    return Reply(f"{description(lab, run)}\n\n{literal(expected)}", buttons=buttons, language=lab.voice.language)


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
        text = await applying.undo(lab_for(tap), tap.press.sender.id, only=tap.number)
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
    **next_steps.ACTIONS,
}
