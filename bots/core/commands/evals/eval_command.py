"""/eval: answering a subcommand, or starting a run."""

from agent.text.escaping import literal
from agent.text.language import Language, Phrase
from bots.core.commands.command import Command, CommandCall
from bots.core.commands.evals import buttons, next_steps, scheduling
from bots.core.commands.evals.batches import enqueue_first
from bots.core.commands.evals.following import CANCEL, MOVED_ON, description, follow
from bots.core.commands.evals.manual import manual
from bots.core.commands.evals.planning import plan
from bots.core.commands.evals.replies import reply_of
from bots.core.commands.evals.services import default_for, planner_for, runs_for
from bots.core.delivery.reply import Button, Reply
from bots.service.evals.command.arguments import Arguments, parse, split
from bots.service.evals.command.subcommands import Subcommands
from bots.service.evals.planning.estimate import Estimate, dry_run, estimate
from bots.service.evals.running.rounds import next_round
from bots.service.evals.wording import EvalError, Wording
from storage.evals.runs import State, StoredRun

MOST_RUNNING = 8  # each keeps one of the slots that commands run in

PREPARING = Phrase("⏳ Getting ready…", "⏳ 正在准备…")
START = Phrase("Start", "开始")
UNDO = Phrase("Undo", "撤销")
TOO_MANY = Phrase(
    "{count} evals are already running. Wait for one to end, or cancel one.",
    "已有 {count} 个评测在进行。请等待其中一个结束，或取消一个。",
)


async def evaluate(call: CommandCall) -> Reply | str | None:
    bot, wording = call.bot, Wording(call.language)
    with wording.refusals():
        arguments = parse(split(call.arguments))
        if said := await Subcommands(bot.settings, bot.engine, bot.store, call.audience, wording).answer(arguments):
            return reply_of(said, call.language)
        match arguments.verb:
            case "help":
                return reply_of(await manual(bot, call.language), call.language)
            case "apply":
                text, change = await default_for(call).apply(runs_for(call), arguments, call.sender.id)
                undo = (Button(UNDO(call.language), f"eval_undo:{change.id}"),) if change else ()
                return Reply(text, buttons=undo, language=call.language)
            case "undo":
                return await default_for(call).undo(call.sender.id, origin=call.message.id)
            case "schedule" if not scheduling.runs_now(arguments):
                return await scheduling.schedule(call, arguments)
            case _:
                return await _run(call, arguments)


async def _run(call: CommandCall, arguments: Arguments) -> str | None:
    await call.response.open(Reply(PREPARING(call.language)))
    if arguments.dry_run:
        return (await dry_run(call.bot.store, call.bot.engine.models, await plan(call, arguments))).text(call.language)
    run = await call.bot.store.runs.of_message(call.message.id)  # found when this job runs for a second time
    if run and run.follower != call.message.id:
        raise EvalError(MOVED_ON, run=run.id)
    if run is None or not run.round:
        run = await _begin(call, arguments, run)
    if run:
        await follow(call, run)
    return None


async def _begin(call: CommandCall, arguments: Arguments, run: StoredRun | None) -> StoredRun | None:
    """None when the run is large, and has been offered with a button instead."""
    store, planner = call.bot.store, planner_for(call)
    if sum(bool(other.follower) for other in await store.runs.latest(state=State.RUNNING)) >= MOST_RUNNING:
        raise EvalError(TOO_MANY, count=MOST_RUNNING)
    if arguments.verb == "resume":
        run = await planner.to_resume(arguments, in_chat=True)
    elif run is None and scheduling.runs_now(arguments):
        run = await scheduling.repeat_baseline(call, arguments)
    elif run is None:
        run = await planner.create(await plan(call, arguments), arguments.concurrency, call.message.id)

    expected = await estimate(store, call.bot.engine.models, run)
    was_offered = arguments.verb == "resume" and call.message.reruns is not None
    if expected.large and not was_offered and not scheduling.runs_now(arguments):
        await call.response.show(_offer(run, expected, call.language))
        return None
    async with next_round(store, run, call.message.id) as begun:
        await enqueue_first(call.backlog.jobs, begun)
    return begun


def _offer(run: StoredRun, expected: Estimate, language: Language) -> Reply:
    choices = (Button(START(language), f"eval_start:{run.id}"), Button(CANCEL(language), f"eval_decline:{run.id}"))
    text = f"{description(run, Wording(language))}\n\n{literal(expected.text(language))}"
    return Reply(text, buttons=choices, language=language)


SUMMARY = Phrase("Measure accuracy and cost; /eval help tells more", "评测正确率和费用，详见 /eval help")
COMMANDS = (Command("eval", "[DATASET] [OPTIONS]", SUMMARY, evaluate, admins_only=True),)
ACTIONS = buttons.ACTIONS | next_steps.ACTIONS
