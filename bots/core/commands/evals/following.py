"""Following a chat run: its progress in one message, then its scores and files.

This is all done by the job of the command that started the round. So there is one writer however many workers
solve the items, and if its process dies, the job runs again and carries on.
"""

import asyncio
import tempfile
import time
import zipfile
from dataclasses import replace
from pathlib import Path

from agent.evals.recommendation import recommend
from agent.evals.report import SectionedText, contents, figures, findings
from agent.evals.summary import Summary
from agent.text.escaping import literal
from agent.text.language import Phrase
from bots.core.commands.command import CommandCall
from bots.core.commands.evals import next_steps
from bots.core.commands.evals.replies import reply_of
from bots.core.commands.evals.services import default_for, runs_for
from bots.core.delivery.outlet import BadSetting, PlatformError, Unreachable
from bots.core.delivery.reply import Button, File, Reply
from bots.service.evals.results.report import RunReport
from bots.service.evals.results.standing import ALL_FAILED, how_far, title, why_unfinished
from bots.service.evals.wording import EvalError, Wording
from storage.evals.results import Count
from storage.evals.runs import State, StoredRun

LOOK_SECONDS = 0.3
BAR_LENGTH = 12
LARGEST_FILE = 49_000_000  # Telegram takes 50 MB

CANCEL = Phrase("Cancel", "取消")
TRYING_AGAIN = Phrase(" · trying them again", " · 正在重试")
APPLY = Phrase("Make {arm} the default", "把 {arm} 设为默认")
STEADY = Phrase("{title} · against run {baseline} · {changes}", "{title} · 与第 {baseline} 次相比 · {changes}")
MOVED_ON = Phrase(
    "Run {run} was resumed elsewhere, or erased. See {command} status {run}.",
    "第 {run} 次评测已在别处继续，或已被删除。详见 {command} status {run}。",
)
NOT_SENT = Phrase(
    "📎 {name} was not sent: {reason} In a terminal, `mullover eval resume {run}` writes the files.",
    "📎 未能发送 {name}：{reason}可在终端运行 `mullover eval resume {run}` 生成这些文件。",
)
SOME_WITHHELD = Phrase(
    "Questions from other chats are scored, but their words are not shown here ({count:,}). "
    "For the whole report, send {command} resume {run} in a private chat with me.",
    "来自其他聊天的 {count:,} 题已计分，但内容不在这里显示。完整报告请私聊我发送 {command} resume {run}。",
)
TOO_LARGE = Phrase("even zipped, it is too large for chat.", "压缩后仍然过大。")


def description(run: StoredRun, wording: Wording) -> str:
    """What is being run, in Markdown."""
    return f"**{literal(title(run, wording))}**\n\n{contents(run.record, run.notes)}"


async def follow(call: CommandCall, run: StoredRun) -> None:
    store = call.bot.store
    if await store.runs.goes_on(run):
        await _show_progress(call, run)
    ended = await store.runs.get(run.id)
    if ended is None or ended.round != run.round:
        raise EvalError(MOVED_ON, run=run.id)
    await _deliver(call, await RunReport.of(store, ended, call.audience, call.language))


async def _show_progress(call: CommandCall, run: StoredRun) -> None:
    store, response, wording = call.bot.store, call.response, Wording(call.language)
    shown = _progress(run, await store.results.count(run), wording)
    await response.show(shown)
    interval = response.courier.platform.progress_interval
    due = time.monotonic() + interval
    while await store.runs.goes_on(run):
        if time.monotonic() >= due:
            reply = _progress(run, await store.results.count(run), wording)
            if reply != shown and await response.show_progress(reply):
                shown = reply
            due = time.monotonic() + interval
        await asyncio.sleep(LOOK_SECONDS)


def _progress(run: StoredRun, count: Count, wording: Wording) -> Reply:
    filled = BAR_LENGTH * count.done // max(count.planned, 1)
    bar = "▰" * filled + "▱" * (BAR_LENGTH - filled)
    again = wording.say(TRYING_AGAIN) if count.errors and count.done == count.planned else ""
    text = f"⏳ {bar} {how_far(count, wording)}{again}\n\n{description(run, wording)}"
    return Reply(text, buttons=(Button(wording.say(CANCEL), f"eval_cancel:{run.id}"),), language=wording.language)


async def _deliver(call: CommandCall, report: RunReport) -> None:
    run, summary, language, wording = report.run, report.summary, call.language, Wording(call.language)
    if run.record.terms.scheduled and (line := _one_line(report, wording)):
        await call.response.show(Reply(line, language=language), once=True)
        return
    paragraphs = [] if run.state == State.FINISHED else [literal(why_unfinished(run, wording))]
    scores = await report.scores() if summary.done else SectionedText("")
    if summary.done:
        paragraphs += [scores.text, *map(literal, run.notes)]
        withholding = await runs_for(call).withholding(run)
        if withheld := sum(withholding.hides(item.id) for item in summary.items):
            paragraphs.append(literal(wording.say(SOME_WITHHELD, count=withheld, run=run.id)))
    buttons = await _apply_button(call, summary)
    if run.state == State.FINISHED and not (run.record.terms.scheduled or summary.all_failed):
        buttons += next_steps.buttons(run, language)
    reply = reply_of(replace(scores, text="\n\n".join(paragraphs) or description(run, wording)), language, buttons)
    await call.response.show(reply, once=True)
    if run.state == State.FINISHED and (notes := await _send_files(call, report)):
        await call.response.show(replace(reply, text="\n\n".join(paragraphs + notes)), once=True)


def _one_line(report: RunReport, wording: Wording) -> str:
    """All that a scheduled run says. Empty where its score fell, which takes the whole report."""
    run, summary, gate = report.run, report.summary, report.gate
    if run.state != State.FINISHED:
        return f"⚠️ {literal(why_unfinished(run, wording))}"
    if summary.all_failed:
        return f"⚠️ {literal(wording.say(ALL_FAILED, run=run.id))}"
    if not (gate and gate.passed and gate.comparison):
        return ""
    changes = [findings.change(summary, pair, wording.language) for pair in gate.comparison.pairs]
    said = " ".join((*changes, *findings.warnings(summary, wording.language)))
    return literal(wording.say(STEADY, title=title(run, wording), baseline=gate.comparison.before.run.id, changes=said))


async def _apply_button(call: CommandCall, summary: Summary) -> tuple[Button, ...]:
    run, chosen = summary.run, recommend(summary).chosen if len(summary.arms) > 1 else None
    if chosen is None or await default_for(call).is_already(run, chosen.arm):
        return ()
    return (Button(APPLY(call.language, arm=figures.letter(run, chosen.arm)), f"eval_apply:{run.id}"),)


async def _send_files(call: CommandCall, report: RunReport) -> list[str]:
    """Those that have not gone yet. Returns a note for each that cannot go."""
    run, notes = report.run, []
    with tempfile.TemporaryDirectory(prefix="mullover-") as folder:
        paths = [path for path in await report.write_files(Path(folder)) if path.name != "junit.xml"]  # only for CI
        for count, path in enumerate(paths[run.files_sent :], run.files_sent + 1):
            name = f"run-{run.id}-{path.name}"
            try:
                file = await asyncio.to_thread(_packed, path, name)
                if file is None:
                    raise PlatformError(TOO_LARGE(call.language))
                await call.response.courier.upload([file])
            except (Unreachable, BadSetting):
                raise
            except PlatformError as error:
                notes.append(NOT_SENT(call.language, name=literal(name), reason=literal(str(error)), run=run.id))
            await call.bot.store.runs.update(run, files_sent=count)
    return notes


def _packed(path: Path, name: str) -> File | None:
    if path.stat().st_size > LARGEST_FILE:
        zipped = path.with_name(f"{path.name}.zip")
        with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(path, name)
        path, name = zipped, f"{name}.zip"
    return File(name, path.read_bytes()) if path.stat().st_size <= LARGEST_FILE else None
