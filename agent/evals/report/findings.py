"""What a summary says, in plain text. The message and the page each lay it out in their own way."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from agent.evals.recommendation import cost_of
from agent.evals.report import figures, legend
from agent.evals.summary import MANY, ArmSummary, Pair, Subscore, Summary
from agent.text.language import Language, Phrase

_LEVELS = ("easy", "简单", "medium", "中等", "hard", "困难")

_SCOPE = Phrase("Run {run} · {items:,} items", "第 {run} 次评测 · {items:,} 题")
_SCOPE_OF_ONE = Phrase("Run {run} · 1 item", "第 {run} 次评测 · 1 题")
_REPEATS = Phrase(" × {repeats} repeats", " × 重复 {repeats} 次")
_UNFINISHED = Phrase(
    "Run {run} is unfinished: these scores cover {done:,} of {planned:,} answers. Resume it for the rest.",
    "第 {run} 次评测尚未完成：以下得分只包含 {planned:,} 次作答中的 {done:,} 次。继续评测即可补全。",
)
_MANY_ERRORS = Phrase(
    "Many requests failed in run {run}: {counts}. They count against the score, so it may be too low. "
    "Resume the run to retry them.",
    "第 {run} 次评测有大量请求失败：{counts}。失败计入总数，得分可能偏低。继续评测即可重试。",
)
_MANY_UNGRADED = Phrase(
    "Many answers could not be graded in run {run}: {counts}. They count against the score, so it may be too low.",
    "第 {run} 次评测有大量回答无法判分：{counts}。它们计入总数，得分可能偏低。",
)
_SHARE = Phrase("{count:,} of {total:,}", "{total:,} 次中有 {count:,} 次")
_ARM_SHARE = Phrase("{count:,} of {total:,} for {arm}", "{arm} 的 {total:,} 次中有 {count:,} 次")
COMMA = Phrase(", ", "，")

_TIE = Phrase("{first} and {second} score the same{scope}.", "{first} 与 {second} 得分相同{scope}。")
_LEAD = Phrase(
    "{leader} leads {other} by {points} points{scope}: ", "{leader} 比 {other} 高 {points} 个百分点{scope}："
)
_SHARED = Phrase(" on the {total:,} answers that both gave", "（按双方都完成的 {total:,} 次作答计）")
_REAL = Phrase("more than noise.", "差异超出随机波动。")
_NOISE = Phrase("this could be noise.", "可能只是随机波动。")
_RANGE = Phrase(
    "On many more such questions, it would likely score between {low} and {high}.",
    "换成大量同类题目，正确率很可能在 {low} 到 {high} 之间。",
)
_CHANGE = Phrase("{name}: {before} → {after}{scope}, ", "{name}：{before} → {after}{scope}，")
_UP = Phrase("up {points} points: ", "上升 {points} 个百分点：")
_DOWN = Phrase("down {points} points: ", "下降 {points} 个百分点：")
_LEVEL = Phrase("no change.", "没有变化。")
_SPREAD = Phrase(
    "Repeats scored {low} to {high} (standard deviation {deviation} points). Items right only sometimes: {unstable:,}.",
    "各次重复的得分为 {low} 至 {high}（标准差 {deviation} 个百分点），{unstable:,} 题时对时错。",
)

_CATEGORY = Phrase("Category", "类别")
_DIFFICULTY = Phrase("Difficulty", "难度")
_STATUS = Phrase("Status", "状态")


@dataclass(frozen=True, slots=True)
class Breakdown:
    title: str
    rows: Mapping[str, Sequence[Subscore]]  # a score for each arm
    of: str  # the field of an item or a result that names a row
    values: Mapping[str, str] = field(default_factory=dict)  # that field's, where the row has another name


def scope(summary: Summary, language: Language) -> str:
    run, items = summary.run, len(summary.items)
    repeats = _REPEATS(language, repeats=run.repeats) if run.repeats > 1 else ""
    return (_SCOPE_OF_ONE if items == 1 else _SCOPE)(language, run=run.id, items=items) + repeats


def warnings(summary: Summary, language: Language) -> list[str]:
    """What a reader must know before they believe the scores."""
    run = summary.run
    found = [] if summary.finished else [_UNFINISHED(language, run=run.id, done=summary.done, planned=summary.planned)]
    share = _ARM_SHARE if len(summary.arms) > 1 else _SHARE
    for warning, failures in (
        (_MANY_ERRORS, [arm.errors for arm in summary.arms]),
        (_MANY_UNGRADED, [arm.ungraded for arm in summary.arms]),
    ):
        counts = [
            share(language, count=count, total=arm.total, arm=figures.arm_name(arm))
            for arm, count in zip(summary.arms, failures, strict=True)
            if count and count / arm.total >= MANY
        ]
        if counts:
            found.append(warning(language, run=run.id, counts=COMMA(language).join(counts)))
    return found


def ranked(summary: Summary) -> list[ArmSummary]:
    """The highest score first, and of equals the cheapest."""
    return sorted(summary.arms, key=lambda arm: (-arm.accuracy, not arm.total, cost_of(arm, summary)))


def noise(summary: Summary, language: Language, *, by_name: bool = False) -> str:
    """One sentence on how far to trust the top score: its lead over the next, or its range if it stands alone."""
    best, *others = ranked(summary)
    if not others:
        low, high = (figures.percent(end, decimals=0) for end in best.interval)
        return _RANGE(language, low=low, high=high) if best.total and not best.has_gaps else ""
    pair = next((pair for pair in summary.pairs if {pair.first, pair.second} == {best.arm, others[0].arm}), None)
    return lead(summary, pair, language, by_name=by_name) if pair else ""


def lead(summary: Summary, pair: Pair, language: Language, *, by_name: bool = False) -> str:
    """Which of two arms is ahead, and whether that means anything."""
    first, second = (
        figures.arm_name(arm) if by_name else figures.letter(summary.run, arm) for arm in (pair.first, pair.second)
    )
    shared = _shared(summary, pair, language)
    if not pair.difference:
        return _TIE(language, first=first, second=second, scope=shared)
    leader, other = (second, first) if pair.difference > 0 else (first, second)
    gap = _LEAD(language, leader=leader, other=other, points=figures.points(pair.difference), scope=shared)
    return gap + significance(pair, language)


def change(summary: Summary, pair: Pair, language: Language) -> str:
    """From an earlier run to this one."""
    name = " → ".join(figures.arm_name(arm) for arm in dict.fromkeys((pair.first, pair.second)))
    before, after = (figures.percent(correct / pair.total) for correct in (pair.first_correct, pair.second_correct))
    if pair.difference:
        direction = _UP if pair.difference > 0 else _DOWN
        meaning = direction(language, points=figures.points(pair.difference)) + significance(pair, language)
    else:
        meaning = _LEVEL(language)
    return _CHANGE(language, name=name, before=before, after=after, scope=_shared(summary, pair, language)) + meaning


def _shared(summary: Summary, pair: Pair, language: Language) -> str:
    """Said only where a comparison leaves something out."""
    return "" if pair.total == len(summary.items) * summary.run.repeats else _SHARED(language, total=pair.total)


def significance(pair: Pair, language: Language) -> str:
    return (_REAL if pair.significant else _NOISE)(language)


def spread(arm: ArmSummary, language: Language) -> str:
    if not arm.spread:
        return ""
    return _SPREAD(
        language,
        low=figures.percent(min(arm.spread.accuracies)),
        high=figures.percent(max(arm.spread.accuracies)),
        deviation=figures.points(arm.spread.standard_deviation),
        unstable=arm.spread.unstable_items,
    )


def breakdowns(summary: Summary, language: Language) -> list[Breakdown]:
    categories = _side_by_side([arm.by_category for arm in summary.arms])
    difficulties = _side_by_side([arm.by_difficulty for arm in summary.arms])
    statuses = _side_by_side([arm.by_status for arm in summary.arms])
    named = {word(language): status for status, (word, _) in legend.STATUSES.items() if status in statuses}
    by_strength = {word: statuses[status] for word, status in named.items()}
    tables = (
        Breakdown(_CATEGORY(language), categories, "category"),
        Breakdown(_DIFFICULTY(language), difficulties, "difficulty"),
        Breakdown(_STATUS(language), by_strength, "status", named),
    )
    return [table for table in tables if table.rows]


def _side_by_side(columns: Sequence[Mapping[str, Subscore]]) -> dict[str, list[Subscore]]:
    names = sorted({name for column in columns for name in column}, key=_reading_order)
    return {name: [column.get(name, Subscore(0, 0)) for column in columns] for name in names}


def _reading_order(name: str) -> tuple[int, str, str]:
    """Easy before hard, and level 2 before level 10."""
    folded = name.casefold()
    level = _LEVELS.index(folded) if folded in _LEVELS else len(_LEVELS)
    return level, re.sub(r"\d+", lambda digits: digits[0].zfill(10), folded), name
