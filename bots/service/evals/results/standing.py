"""Where a run stands, in plain text."""

from agent.evals.report import figures
from agent.text.language import Phrase
from agent.text.money import money
from bots.service.evals.running.cost_cap import CAP_REACHED
from bots.service.evals.wording import Wording
from storage.evals.results import Count
from storage.evals.runs import State, StoredRun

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


def title(run: StoredRun, wording: Wording) -> str:
    return wording.say(TITLE, run=run.id, dataset=figures.one_line(run.record.dataset))


def why_unfinished(run: StoredRun, wording: Wording) -> str:
    if run.reason == CAP_REACHED and (cap := run.record.terms.max_cost):
        return wording.say(CAPPED, run=run.id, cap=money(cap))
    return wording.say(STOPPED if run.state == State.STOPPED else CANCELLED, run=run.id, reason=run.reason)


def how_far(count: Count, wording: Wording) -> str:
    errors = wording.say(ERRORS, errors=count.errors) if count.errors else ""
    return wording.say(DONE, done=count.done, planned=count.planned) + errors
