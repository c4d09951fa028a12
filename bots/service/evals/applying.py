"""Making an arm the bot's default, and taking that back."""

from dataclasses import replace
from datetime import datetime

from agent.evals.recommendation import recommend
from agent.evals.report import figures
from agent.evals.types import Arm, Run
from agent.models.catalog import require_key
from agent.text.escaping import literal
from agent.text.language import Phrase
from bots.service.evals.arguments import Arguments
from bots.service.evals.baselines import summary_of
from bots.service.evals.lab import Lab
from storage.evals.default_changes import DefaultChange
from storage.evals.runs import StoredRun
from storage.preferences import Preference

SHOWN = 5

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
RECORD = Phrase("**Changes to the default**", "**默认方案的更改记录**")
ENTRY = Phrase("{at} · {person} applied {arm}, from run {run}", "{at} · {person} 应用了 {arm}（第 {run} 次评测）")
ENTRY_UNDONE = Phrase(" · undone by {person}", " · 已由 {person} 撤销")


async def apply(lab: Lab, arguments: Arguments, person: str) -> tuple[str, DefaultChange | None]:
    """What to say, in Markdown, and the change if there was one."""
    run = await lab.get(*arguments.runs) if arguments.runs else (await lab.recent(1))[0]
    arm = _named(lab, run.record, arguments.words) if arguments.words else await _recommended(lab, run)
    require_key(lab.engine.models.spec(arm.model))
    before = await lab.store.preferences.of_whole_bot()
    after = applied_to(lab, before, run.record, arm)
    name = figures.arm_name(arm)
    if after == before:
        return lab.voice.say(ALREADY, arm=literal(name)), None
    change = await lab.store.changes.make(person, run.id, name, before, after)
    return lab.voice.say(APPLIED, arm=literal(name), run=run.id), change


def applied_to(lab: Lab, default: Preference, run: Run, arm: Arm) -> Preference:
    """Only what differs is set, so that the rest goes on following the settings."""
    strategy, model = _in_effect(lab, default)
    return Preference(
        default.strategy if arm.strategy == strategy else arm.strategy,
        default.model if arm.model == model else arm.model,
        (run.instructions[arm.instructions] or None) if arm.instructions else default.instructions,
    )


async def undo(lab: Lab, person: str, *, only: int | None = None, origin: int | None = None) -> str:
    """The latest change that stands, if it is `only` that one. `origin` is the message that asks, perhaps twice."""
    changes = await lab.store.changes.latest()
    change = next((change for change in changes if origin and change.undone_in == origin), None)
    if change is None:
        change = next((change for change in changes if change.undone_by is None), None)
        if change is None or only not in (None, change.id):
            raise lab.voice.refusal(SUPERSEDED if only else NOTHING_TO_UNDO)
        default = await lab.store.preferences.of_whole_bot()
        # Instructions that someone has rewritten since then stay.
        untouched = default.instructions == change.after.instructions
        restored = change.before if untouched else replace(change.before, instructions=default.instructions)
        await lab.store.changes.undo(change, restored, person, origin)
    now = figures.arm_name(Arm(*_in_effect(lab, change.before)))
    return lab.voice.say(UNDONE, arm=literal(change.arm), now=literal(now))


async def record(lab: Lab) -> str:
    """The latest changes, in Markdown. Empty if there are none."""
    lines = []
    for change in (await lab.store.changes.latest())[:SHOWN]:
        at = f"{datetime.fromtimestamp(change.at, lab.settings.timezone):%Y-%m-%d %H:%M}"
        undone = lab.voice.say(ENTRY_UNDONE, person=change.undone_by) if change.undone_by else ""
        lines.append(
            f"- {literal(lab.voice.say(ENTRY, at=at, person=change.person, arm=change.arm, run=change.run) + undone)}"
        )
    return "\n".join((lab.voice.say(RECORD), "", *lines)) if lines else ""


def _in_effect(lab: Lab, default: Preference) -> tuple[str, str]:
    return default.strategy or lab.settings.mullover_strategy, default.model or lab.engine.models.spec().name


async def _recommended(lab: Lab, run: StoredRun) -> Arm:
    if chosen := recommend(await summary_of(lab.store, run, lab.voice)).chosen:
        return chosen.arm
    raise lab.voice.refusal(NO_RECOMMENDATION, run=run.id, arms=_listed(run.record))


def _named(lab: Lab, run: Run, words: tuple[str, ...]) -> Arm:
    """By its letter, or by enough of its strategy, model and instructions."""
    wanted = {word.casefold() for word in words} - {"·"}
    lettered = [arm for arm in run.arms if wanted == {figures.letter(run, arm).casefold()}]
    named = [arm for arm in run.arms if wanted <= set(map(str.casefold, (arm.strategy, arm.model, arm.instructions)))]
    if len(arms := lettered or named) != 1:
        raise lab.voice.refusal(WHICH_ARM, run=run.id, arms=_listed(run))
    return arms[0]


def _listed(run: Run) -> str:
    return "; ".join(f"{figures.letter(run, arm)} ({figures.arm_name(arm)})" for arm in run.arms)
