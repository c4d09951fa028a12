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

from agent.evals.gate import Gate
from agent.evals.recommendation import recommend
from agent.evals.report import SectionedText, figures, findings
from agent.evals.summary import Summary
from agent.text.escaping import literal
from agent.text.language import Phrase
from bots.core.commands.evals import next_steps
from bots.core.commands.evals.showing import reply_of
from bots.core.delivery.outlet import BadSetting, PlatformError, Unreachable
from bots.core.delivery.reply import Button, File, Reply
from bots.core.delivery.response import Response
from bots.service.evals.applying import applied_to
from bots.service.evals.baselines import summary_of
from bots.service.evals.inquiries import ALL_FAILED, how_far, title, why_unfinished
from bots.service.evals.lab import Lab
from bots.service.evals.reporting import gate_on, scores_and_change, write_files
from bots.service.evals.veil import veil_over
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


def description(lab: Lab, run: StoredRun) -> str:
    """What is being run, in Markdown."""
    arms = "\n".join(f"- {literal(figures.arm_name(arm))}" for arm in run.record.arms)
    return "\n\n".join((f"**{literal(title(lab, run))}**", arms, *map(literal, run.notes)))


async def follow(lab: Lab, run: StoredRun, response: Response) -> None:
    if await lab.store.runs.goes_on(run):
        await _show_progress(lab, run, response)
    ended = await lab.store.runs.get(run.id)
    if ended is None or ended.round != run.round:
        await response.show(Reply(lab.voice.say(MOVED_ON, run=run.id)))
    else:
        await _deliver(lab, ended, response)


async def _show_progress(lab: Lab, run: StoredRun, response: Response) -> None:
    shown = await _progress(lab, run)
    await response.show(shown)
    interval = response.courier.platform.progress_interval
    due = time.monotonic() + interval
    while await lab.store.runs.goes_on(run):
        if time.monotonic() >= due:
            reply = await _progress(lab, run)
            if reply != shown and await response.show_progress(reply):
                shown = reply
            due = time.monotonic() + interval
        await asyncio.sleep(LOOK_SECONDS)


async def _progress(lab: Lab, run: StoredRun) -> Reply:
    count = await lab.store.results.count(run)
    filled = BAR_LENGTH * count.done // max(count.planned, 1)
    bar = "▰" * filled + "▱" * (BAR_LENGTH - filled)
    cancel = Button(lab.voice.say(CANCEL), f"eval_cancel:{run.id}")
    again = lab.voice.say(TRYING_AGAIN) if count.errors and count.done == count.planned else ""
    text = f"⏳ {bar} {how_far(lab, count)}{again}\n\n{description(lab, run)}"
    return Reply(text, buttons=(cancel,), language=lab.voice.language)


async def _deliver(lab: Lab, run: StoredRun, response: Response) -> None:
    language = lab.voice.language
    summary = await summary_of(lab.store, run, lab.voice)
    gate = await gate_on(lab.store, summary, lab.voice)
    if run.record.terms.scheduled and (line := _one_line(lab, run, summary, gate)):
        await response.show(Reply(line, language=language), once=True)
        return
    paragraphs = [] if run.state == State.FINISHED else [literal(why_unfinished(lab, run))]
    sheet = SectionedText("")
    if summary.done:
        sheet = await scores_and_change(lab.store, summary, gate, lab.voice)
        paragraphs += [sheet.text, *map(literal, run.notes)]
        veil = await veil_over(lab.store, run, lab.voice)
        if withheld := sum(veil.hides(item.id) for item in summary.items):
            paragraphs.append(literal(lab.voice.say(SOME_WITHHELD, count=withheld, run=run.id)))
    buttons = await _apply_button(lab, summary)
    if run.state == State.FINISHED and not (run.record.terms.scheduled or summary.all_failed):
        buttons += next_steps.buttons(lab, run)
    reply = reply_of(replace(sheet, text="\n\n".join(paragraphs) or description(lab, run)), language, buttons)
    await response.show(reply, once=True)
    if run.state == State.FINISHED and (notes := await _send_files(lab, run, summary, gate, response)):
        await response.show(replace(reply, text="\n\n".join(paragraphs + notes)), once=True)


def _one_line(lab: Lab, run: StoredRun, summary: Summary, gate: Gate | None) -> str:
    """All that a scheduled run says. Empty where its score fell, which takes the whole report."""
    if run.state != State.FINISHED:
        return f"⚠️ {literal(why_unfinished(lab, run))}"
    if summary.all_failed:
        return f"⚠️ {literal(lab.voice.say(ALL_FAILED, run=run.id))}"
    if not (gate and gate.passed and gate.comparison):
        return ""
    language, comparison = lab.voice.language, gate.comparison
    changes = [findings.change(summary, pair, language) for pair in comparison.pairs]
    said = " ".join((*changes, *findings.warnings(summary, language)))
    return literal(lab.voice.say(STEADY, title=title(lab, run), baseline=comparison.before.run.id, changes=said))


async def _apply_button(lab: Lab, summary: Summary) -> tuple[Button, ...]:
    chosen = recommend(summary).chosen if len(summary.arms) > 1 else None
    default = await lab.store.preferences.of_whole_bot()
    if chosen is None or applied_to(lab, default, summary.run, chosen.arm) == default:
        return ()
    return (Button(lab.voice.say(APPLY, arm=figures.letter(summary.run, chosen.arm)), f"eval_apply:{summary.run.id}"),)


async def _send_files(lab: Lab, run: StoredRun, summary: Summary, gate: Gate | None, response: Response) -> list[str]:
    """Those that have not gone yet. Returns a note for each that cannot go."""
    notes = []
    with tempfile.TemporaryDirectory(prefix="mullover-") as folder:
        paths = await write_files(lab.store, run, summary, gate, Path(folder), lab.voice)
        paths = [path for path in paths if path.name != "junit.xml"]  # only CI reads it
        for count, path in enumerate(paths[run.files_sent :], run.files_sent + 1):
            name = f"run-{run.id}-{path.name}"
            try:
                file = await asyncio.to_thread(_packed, path, name)
                if file is None:
                    raise PlatformError(lab.voice.say(TOO_LARGE))
                await response.courier.upload([file])
            except (Unreachable, BadSetting):
                raise
            except PlatformError as error:
                notes.append(lab.voice.say(NOT_SENT, name=literal(name), reason=literal(str(error)), run=run.id))
            await lab.store.runs.update(run, files_sent=count)
    return notes


def _packed(path: Path, name: str) -> File | None:
    if path.stat().st_size > LARGEST_FILE:
        zipped = path.with_name(f"{path.name}.zip")
        with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(path, name)
        path, name = zipped, f"{name}.zip"
    return File(name, path.read_bytes()) if path.stat().st_size <= LARGEST_FILE else None
