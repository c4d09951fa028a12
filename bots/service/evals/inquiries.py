"""`status`, `history`, `compare`, `baseline` and `cancel`, which answer at once, in Markdown."""

import asyncio
from collections.abc import Awaitable, Callable

from agent.evals.comparison import Comparison, compare_runs
from agent.evals.report import SectionedText, changes, figures, scores
from agent.text.escaping import literal
from agent.text.language import Phrase
from agent.text.money import money
from bots.service.evals import applying, choices
from bots.service.evals.arguments import Arguments
from bots.service.evals.baselines import pinned_runs, require_fit, summary_of
from bots.service.evals.lab import Lab
from bots.service.evals.purse import CAP_REACHED
from storage.evals.results import Count
from storage.evals.runs import State, StoredRun

HISTORY = 10
FLIPS_SHOWN = 25

STATES = {
    State.WAITING: Phrase("not started", "尚未开始"),
    State.RUNNING: Phrase("running", "进行中"),
    State.FINISHED: Phrase("finished", "已完成"),
    State.CANCELLED: Phrase("cancelled", "已取消"),
    State.STOPPED: Phrase("stopped", "已中止"),
}
INTERRUPTED = Phrase("interrupted", "已中断")
TITLE = Phrase("Run {run} · {dataset}", "第 {run} 次评测 · {dataset}")
DONE = Phrase("{done:,} of {planned:,} done", "进度 {done:,}/{planned:,}")
ERRORS = Phrase(" · errors: {errors:,}", " · 失败 {errors:,} 次")
CANCELLED = Phrase(
    "Run {run} is cancelled. {command} resume {run} carries on from there.",
    "第 {run} 次评测已取消。{command} resume {run} 可以接着进行。",
)
STOPPED = Phrase(
    "Run {run} stopped. {reason} Nothing is lost: once that is mended, {command} resume {run} carries on.",
    "第 {run} 次评测已中止。{reason} 已有结果都已保存，解决之后用 {command} resume {run} 继续。",
)
CAPPED = Phrase(
    "Run {run} stopped at its cap of {cap}. {command} resume {run} finishes it, "
    "and with --max-cost it stops at a higher total.",
    "第 {run} 次评测已达到 {cap} 的费用上限。{command} resume {run} 可以完成它；加上 --max-cost 可设定更高的总额。",
)
ALL_FAILED = Phrase(
    "Every request of run {run} failed, so it measured nothing. {command} resume {run} tries them again.",
    "第 {run} 次评测的请求全部失败，没有得到结果。{command} resume {run} 可以重试。",
)
PINNED = Phrase("The baseline of {dataset} is run {run}.", "{dataset} 的基线是第 {run} 次评测。")
NONE_PINNED = Phrase(
    "No baseline is pinned. {command} baseline RUN pins one.", "还没有设定基线。用 {command} baseline RUN 设定。"
)


def title(lab: Lab, run: StoredRun) -> str:
    """In plain text."""
    return lab.voice.say(TITLE, run=run.id, dataset=figures.one_line(run.record.dataset))


def why_unfinished(lab: Lab, run: StoredRun) -> str:
    """In plain text."""
    if run.reason == CAP_REACHED and (cap := run.record.terms.max_cost):
        return lab.voice.say(CAPPED, run=run.id, cap=money(cap))
    return lab.voice.say(STOPPED if run.state == State.STOPPED else CANCELLED, run=run.id, reason=run.reason)


def how_far(lab: Lab, count: Count) -> str:
    errors = lab.voice.say(ERRORS, errors=count.errors) if count.errors else ""
    return lab.voice.say(DONE, done=count.done, planned=count.planned) + errors


async def status(lab: Lab, arguments: Arguments) -> SectionedText:
    runs = [await lab.get(*arguments.runs)] if arguments.runs else await lab.running() or await lab.recent(1)
    paragraphs = [await _standing(lab, run) for run in runs]
    if len(runs) == 1:
        if runs[0].state == State.STOPPED:
            paragraphs.append(literal(why_unfinished(lab, runs[0])))
        if not await lab.is_alive(runs[0]) and (summary := await summary_of(lab.store, runs[0], lab.voice)).done:
            sheet = await asyncio.to_thread(scores, summary, lab.voice.language)
            return SectionedText("\n\n".join((*paragraphs, sheet.text)), sheet.sections)
    return SectionedText("\n\n".join(paragraphs))


async def history(lab: Lab, arguments: Arguments) -> str:
    paragraphs = []
    for run in await lab.recent(HISTORY):
        started = run.record.started_at.astimezone(lab.settings.timezone)
        lines = [f"{await _standing(lab, run)} · {started:%Y-%m-%d %H:%M}"]
        for arm in (await summary_of(lab.store, run, lab.voice)).arms:
            score = f": {arm.correct}/{arm.total} ({figures.percent(arm.accuracy)})" if arm.total else ""
            lines.append(f"- {literal(figures.arm_name(arm))}{score}")
        paragraphs.append("\n".join(lines))
    return "\n\n".join(filter(None, (*paragraphs, await applying.record(lab))))


async def comparison_of(lab: Lab, arguments: Arguments) -> Comparison:
    before, after = [await summary_of(lab.store, await lab.get(run_id), lab.voice) for run_id in arguments.runs]
    return await asyncio.to_thread(compare_runs, before, after)


async def compare(lab: Lab, arguments: Arguments) -> str:
    return changes(await comparison_of(lab, arguments), lab.voice.language, flips=FLIPS_SHOWN)


async def pin(lab: Lab, run: StoredRun) -> None:
    require_fit(await summary_of(lab.store, run, lab.voice), lab.voice)
    await lab.store.baselines.pin(run.record.dataset, run.id)


async def baseline(lab: Lab, arguments: Arguments) -> str:
    if arguments.runs:
        await pin(lab, await lab.get(*arguments.runs))
    lines = [
        lab.voice.say(PINNED, dataset=literal(figures.one_line(dataset)), run=run.id)
        for dataset, run in (await pinned_runs(lab.store, lab.voice)).items()
        if run.id in arguments.runs or not arguments.runs
    ]
    return "\n\n".join(lines) or lab.voice.say(NONE_PINNED)


async def cancel(lab: Lab, arguments: Arguments) -> str:
    return lab.voice.say(CANCELLED, run=(await lab.cancel(arguments)).id)


async def _standing(lab: Lab, run: StoredRun) -> str:
    state = INTERRUPTED if run.state == State.RUNNING and not await lab.is_alive(run) else STATES[run.state]
    count = await lab.store.results.count(run)
    return f"**{literal(title(lab, run))}** · {lab.voice.say(state)} · {how_far(lab, count)}"


INQUIRIES: dict[str | None, Callable[[Lab, Arguments], Awaitable[SectionedText | str]]] = {
    "status": status,
    "history": history,
    "compare": compare,
    "baseline": baseline,
    "cancel": cancel,
    "models": lambda lab, _: choices.models_listed(lab),
}
