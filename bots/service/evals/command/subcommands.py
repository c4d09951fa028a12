"""`status`, `history`, `compare`, `baseline`, `cancel` and `models`, which answer at once, in Markdown."""

import asyncio
from dataclasses import replace
from datetime import datetime

from agent.evals.comparison import Comparison, compare_runs
from agent.evals.report import SectionedText, changes, figures, scores
from agent.text.escaping import literal
from agent.text.language import Phrase
from bots.service.audience import Audience
from bots.service.engine import Engine
from bots.service.evals.command import choices
from bots.service.evals.command.arguments import Arguments
from bots.service.evals.results.standing import CANCELLED, how_far, title, why_unfinished
from bots.service.evals.results.visible_runs import VisibleRuns
from bots.service.evals.running.rounds import is_alive
from bots.service.evals.wording import EvalError, Wording
from bots.settings import Settings
from storage.evals.runs import State, StoredRun
from storage.store import Store

RUNS_SHOWN = 10
CHANGES_SHOWN = 5
FLIPS_SHOWN = 25

STATES = {
    State.WAITING: Phrase("not started", "尚未开始"),
    State.RUNNING: Phrase("running", "进行中"),
    State.FINISHED: Phrase("finished", "已完成"),
    State.CANCELLED: Phrase("cancelled", "已取消"),
    State.STOPPED: Phrase("stopped", "已中止"),
}
INTERRUPTED = Phrase("interrupted", "已中断")
PINNED = Phrase("The baseline of {dataset} is run {run}.", "{dataset} 的基线是第 {run} 次评测。")
NONE_PINNED = Phrase(
    "No baseline is pinned. {command} baseline RUN pins one.", "还没有设定基线。用 {command} baseline RUN 设定。"
)
NONE_RUNNING = Phrase("No eval is running.", "没有正在进行的评测。")
NOT_RUNNING = Phrase("Run {run} is not running.", "第 {run} 次评测没有在进行。")
WHICH_ONE = Phrase(
    "Runs {runs} are going on. Say which: {command} cancel RUN.",
    "第 {runs} 次评测都在进行，请指定：{command} cancel RUN。",
)
CHANGES = Phrase("**Changes to the default**", "**默认方案的更改记录**")
CHANGE = Phrase("{at} · {person} applied {arm}, from run {run}", "{at} · {person} 应用了 {arm}（第 {run} 次评测）")
CHANGE_UNDONE = Phrase(" · undone by {person}", " · 已由 {person} 撤销")


class Subcommands:
    def __init__(self, settings: Settings, engine: Engine, store: Store, audience: Audience, wording: Wording) -> None:
        self._timezone = settings.timezone
        self._engine = engine
        self._store = store
        self._runs = VisibleRuns(store, audience, wording.language)
        self._wording = wording

    async def answer(self, arguments: Arguments) -> SectionedText | None:
        """None if the arguments ask for none of these."""
        language, numbers = self._wording.language, arguments.runs
        match arguments.verb:
            case "status":
                return await self._status(numbers)
            case "history":
                text = await self._history()
            case "compare":
                text = changes(await self.comparison(*numbers), language, flips=FLIPS_SHOWN)
            case "baseline":
                text = await self._baseline(numbers)
            case "cancel":
                text = await self._cancel(numbers)
            case "models":
                text = choices.models_listed(await choices.models(self._engine, self._store, language), language)
            case _:
                return None
        return SectionedText(text)

    async def comparison(self, *numbers: int) -> Comparison:
        before, after = [await self._runs.summary(await self._runs.get(number)) for number in numbers]
        return await asyncio.to_thread(compare_runs, before, after)

    async def _status(self, numbers: tuple[int, ...]) -> SectionedText:
        run, *others = await self._named_or_running(numbers) or await self._runs.recent(1)
        text = "\n\n".join([await self._standing(each) for each in (run, *others)])
        if others or await is_alive(self._store, run):
            return SectionedText(text)
        if run.state == State.STOPPED:
            text += f"\n\n{literal(why_unfinished(run, self._wording))}"
        if not (summary := await self._runs.summary(run)).done:
            return SectionedText(text)
        scored = await asyncio.to_thread(scores, summary, self._wording.language)
        return replace(scored, text=f"{text}\n\n{scored.text}")

    async def _history(self) -> str:
        paragraphs = []
        for run in await self._runs.recent(RUNS_SHOWN):
            lines = [f"{await self._standing(run)} · {run.record.started_at.astimezone(self._timezone):%Y-%m-%d %H:%M}"]
            for arm in (await self._runs.summary(run)).arms:
                score = f": {arm.correct}/{arm.total} ({figures.percent(arm.accuracy)})" if arm.total else ""
                lines.append(f"- {literal(figures.arm_name(arm))}{score}")
            paragraphs.append("\n".join(lines))
        if changed := await self._changes_to_default():
            paragraphs += (self._wording.say(CHANGES), changed)
        return "\n\n".join(paragraphs)

    async def _changes_to_default(self) -> str:
        say, lines = self._wording.say, []
        for change in (await self._store.changes.latest())[:CHANGES_SHOWN]:
            at = f"{datetime.fromtimestamp(change.at, self._timezone):%Y-%m-%d %H:%M}"
            made = say(CHANGE, at=at, person=change.person, arm=change.arm, run=change.run)
            undone = say(CHANGE_UNDONE, person=change.undone_by) if change.undone_by else ""
            lines.append(f"- {literal(made + undone)}")
        return "\n".join(lines)

    async def _baseline(self, numbers: tuple[int, ...]) -> str:
        if numbers:
            await self._runs.pin(await self._runs.get(*numbers))
        lines = [
            self._wording.say(PINNED, dataset=literal(figures.one_line(dataset)), run=run.id)
            for dataset, run in (await self._runs.pinned()).items()
            if run.id in numbers or not numbers
        ]
        return "\n\n".join(lines) or self._wording.say(NONE_PINNED)

    async def _cancel(self, numbers: tuple[int, ...]) -> str:
        runs = await self._named_or_running(numbers)
        if len(runs) != 1:
            raise EvalError(WHICH_ONE if runs else NONE_RUNNING, runs=", ".join(str(run.id) for run in runs))
        if not await self._store.runs.end(runs[0], State.CANCELLED):
            raise EvalError(NOT_RUNNING, run=runs[0].id)
        return self._wording.say(CANCELLED, run=runs[0].id)

    async def _named_or_running(self, numbers: tuple[int, ...]) -> list[StoredRun]:
        if numbers:
            return [await self._runs.get(*numbers)]
        running = filter(self._runs.may_mention, await self._store.runs.latest(state=State.RUNNING))
        return [run for run in running if await is_alive(self._store, run)]

    async def _standing(self, run: StoredRun) -> str:
        state = (
            INTERRUPTED if run.state == State.RUNNING and not await is_alive(self._store, run) else STATES[run.state]
        )
        progress = how_far(await self._store.results.count(run), self._wording)
        return f"**{literal(title(run, self._wording))}** · {self._wording.say(state)} · {progress}"
