"""Making an arm the bot's default, and taking that back."""

from dataclasses import replace

from agent.evals.recommendation import recommend
from agent.evals.report import figures
from agent.evals.types import Arm, Run
from agent.models.catalog import require_key
from agent.text.escaping import literal
from agent.text.language import Phrase
from bots.service.engine import Engine
from bots.service.evals.command.arguments import Arguments
from bots.service.evals.results.visible_runs import VisibleRuns
from bots.service.evals.wording import EvalError, Wording
from bots.settings import Settings
from storage.evals.default_changes import DefaultChange
from storage.evals.runs import StoredRun
from storage.preferences import Preference
from storage.store import Store

APPLIED = Phrase(
    "The bot's default is now **{arm}**, from run {run}. A conversation's own /mode still comes first. "
    "{command} undo takes this back.",
    "机器人的默认方案已改为 **{arm}**（依据第 {run} 次评测）。各对话自己的 /mode 仍然优先。{command} undo 可以撤销。",
)
ALREADY = Phrase("**{arm}** is already the bot's default.", "**{arm}** 已经是机器人的默认方案。")
NO_RECOMMENDATION = Phrase(
    "Run {run} recommends no arm. To choose one yourself, write {command} apply {run} ARM, with one of: {arms}.",
    "第 {run} 次评测没有推荐的方案。如要自行选择，请写 {command} apply {run} 方案，可选：{arms}。",
)
WHICH_ARM = Phrase(
    "That names no single arm of run {run}. Give one of these letters: {arms}.",
    "无法确定是第 {run} 次评测中的哪个方案。请给出字母：{arms}。",
)
UNDONE = Phrase("Took back {arm}. The bot's default is **{now}** again.", "已撤销 {arm}，默认方案恢复为 **{now}**。")
NOTHING_TO_UNDO = Phrase("No arm is applied, so there is nothing to undo.", "没有应用过的方案可以撤销。")
SUPERSEDED = Phrase(
    "That was already undone, or another arm was applied since. See {command} history.",
    "这次更改已被撤销，或之后又应用了别的方案。详见 {command} history。",
)


class BotDefault:
    """What it says is in Markdown."""

    def __init__(self, settings: Settings, engine: Engine, store: Store, wording: Wording) -> None:
        self._usual_strategy = settings.mullover_strategy
        self._models = engine.models
        self._store = store
        self._say = wording.say

    async def apply(self, runs: VisibleRuns, arguments: Arguments, person: str) -> tuple[str, DefaultChange | None]:
        """What to say, and the change if there was one."""
        run = await runs.get(*arguments.runs) if arguments.runs else (await runs.recent())[0]
        arm = _named(run.record, arguments.words) if arguments.words else await _recommended(runs, run)
        require_key(self._models.spec(arm.model))
        before = await self._store.preferences.of_whole_bot()
        after, name = self._applied_to(before, run.record, arm), figures.arm_name(arm)
        if after == before:
            return self._say(ALREADY, arm=literal(name)), None
        change = await self._store.changes.make(person, run.id, name, before, after)
        return self._say(APPLIED, arm=literal(name), run=run.id), change

    async def is_already(self, run: Run, arm: Arm) -> bool:
        default = await self._store.preferences.of_whole_bot()
        return self._applied_to(default, run, arm) == default

    async def undo(self, person: str, *, only: int | None = None, origin: int | None = None) -> str:
        """The latest change that stands, if it is `only` that one. `origin` is the message that asks, perhaps twice."""
        changes = await self._store.changes.latest()
        change = next((change for change in changes if origin and change.undone_in == origin), None)
        if change is None:
            change = next((change for change in changes if change.undone_by is None), None)
            if change is None or only not in (None, change.id):
                raise EvalError(SUPERSEDED if only else NOTHING_TO_UNDO)
            default = await self._store.preferences.of_whole_bot()
            # Instructions that someone has rewritten since then stay.
            untouched = default.instructions == change.after.instructions
            restored = change.before if untouched else replace(change.before, instructions=default.instructions)
            await self._store.changes.undo(change, restored, person, origin)
        return self._say(UNDONE, arm=literal(change.arm), now=literal(figures.arm_name(self._in_effect(change.before))))

    def _applied_to(self, default: Preference, run: Run, arm: Arm) -> Preference:
        """Only what differs is set, so that the rest goes on following the settings."""
        now = self._in_effect(default)
        return Preference(
            default.strategy if arm.strategy == now.strategy else arm.strategy,
            default.model if arm.model == now.model else arm.model,
            (run.instructions[arm.instructions] or None) if arm.instructions else default.instructions,
        )

    def _in_effect(self, default: Preference) -> Arm:
        return Arm(default.strategy or self._usual_strategy, default.model or self._models.spec().name)


async def _recommended(runs: VisibleRuns, run: StoredRun) -> Arm:
    if chosen := recommend(await runs.summary(run)).chosen:
        return chosen.arm
    raise EvalError(NO_RECOMMENDATION, run=run.id, arms=_listed(run.record))


def _named(run: Run, words: tuple[str, ...]) -> Arm:
    """By its letter, or by enough of its strategy, model and instructions."""
    wanted = {word.casefold() for word in words} - {"·"}
    lettered = [arm for arm in run.arms if wanted == {figures.letter(run, arm).casefold()}]
    named = [arm for arm in run.arms if wanted <= set(map(str.casefold, (arm.strategy, arm.model, arm.instructions)))]
    if len(arms := lettered or named) != 1:
        raise EvalError(WHICH_ARM, run=run.id, arms=_listed(run))
    return arms[0]


def _listed(run: Run) -> str:
    return "; ".join(f"{figures.letter(run, arm)} ({figures.arm_name(arm)})" for arm in run.arms)
