"""Accuracy against cost, laid out to read on a phone. A canvas makes a PNG of it, or the page's SVG."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from agent.evals.report import figures
from agent.evals.summary import ArmSummary, Summary
from agent.text.language import Language, Phrase
from agent.text.money import money

# Also in report.css.
_COLOURS = ("#2563eb", "#d9620a", "#0b8f68", "#b83a9b", "#7048e8", "#8a6d00", "#0c8599", "#c92a2a")
INK, MUTED, GRID, PAPER = "#1a1f2b", "#5f6878", "#e4e7ec", "#fff"

WIDTH, _MARGIN = 1080, 48
_LEFT, _RIGHT, _TOP, _BOTTOM = 160, 990, 200, 720  # the plot's edges
_LEGEND_TOP, _LEGEND_ROW = 900, 66
_LARGE, _NORMAL, SMALL = 46, 35, 31  # font sizes
_WIDE_RANGE = 30  # past this ratio of costs, a linear axis would crowd the cheap arms together

_TITLE = Phrase("Accuracy and cost", "正确率与成本")
_RUN = Phrase("Run {run}", "第 {run} 次评测")
_UNFINISHED = Phrase(" (unfinished)", "（未完成）")
_SUBTITLE = Phrase("{scope}: accuracy, with 95% intervals", "{scope}：正确率及其 95% 区间")
_COST = Phrase("Cost per 1,000 questions", "每 1,000 题的费用")
_TOKENS = Phrase("Tokens per question", "每题的 token 数")
_LOG_SCALE = Phrase(" (log scale)", "（对数刻度）")


@dataclass(frozen=True, slots=True)
class _Axis:
    ticks: Sequence[float]
    start: int
    end: int
    logarithmic: bool = False

    def place(self, value: float) -> int:
        low, high = self.ticks[0], self.ticks[-1]
        share = math.log(value / low, high / low) if self.logarithmic else (value - low) / (high - low)
        return round(self.start + share * (self.end - self.start))


class Canvas(Protocol):
    def text(self, x: float, y: float, text: str, anchor: str, size: int = SMALL, colour: str = MUTED) -> None:
        """`anchor` is l, m or r."""

    def line(self, x1: int, y1: int, x2: int, y2: int, colour: str, width: int) -> None: ...

    def disc(self, x: int, y: int, radius: int, colour: str) -> None: ...

    def length(self, text: str, size: int) -> float: ...

    def can_draw(self, text: str) -> bool: ...


def height_of(summary: Summary) -> int:
    return _LEGEND_TOP + _LEGEND_ROW * sum(arm.total > 0 for arm in summary.arms)


def draw(canvas: Canvas, summary: Summary, language: Language, scope: str = "") -> None:
    """`scope` says what was measured, where that is not one run."""
    arms = [arm for arm in summary.arms if arm.total]
    title = _fitted(canvas, summary.run.dataset, _LARGE, WIDTH - 2 * _MARGIN) or _TITLE(language)
    canvas.text(_MARGIN, 68, title, "l", _LARGE, INK)
    scope = (scope or _RUN(language, run=summary.run.id)) + ("" if summary.finished else _UNFINISHED(language))
    canvas.text(_MARGIN, 124, _SUBTITLE(language, scope=scope), "l")

    priced = bool(arms) and all(arm.usage.cost is not None for arm in arms)
    costs = [1000 * (arm.usage.cost or 0) / arm.total if priced else arm.usage.tokens / arm.total for arm in arms]
    across, up = _cost_axis(costs), _accuracy_axis(arms)
    spell = money if priced else figures.count
    scale = _LOG_SCALE(language) if across.logarithmic else ""
    _draw_axes(canvas, across, up, spell, (_COST if priced else _TOKENS)(language) + scale)

    badges: list[tuple[int, int]] = []
    spots = [(across.place(cost), up.place(arm.accuracy)) for arm, cost in zip(arms, costs, strict=True)]
    for arm, (x, y) in zip(arms, spots, strict=True):
        _draw_interval(canvas, x, up.place(arm.interval.low), up.place(arm.interval.high), _colour(summary, arm))
        badges.append(_free_spot(x, y, [*spots, *badges]))
    for row, arm in enumerate(arms):
        letter, colour = figures.letter(summary.run, arm.arm), _colour(summary, arm)
        canvas.disc(*spots[row], 16, PAPER)
        canvas.disc(*spots[row], 13, colour)
        y = _LEGEND_TOP + _LEGEND_ROW * row
        for spot in (badges[row], (_MARGIN + 24, y)):
            canvas.disc(*spot, 24, colour)
            canvas.text(*spot, letter, "m", colour="white")
        _draw_legend_row(canvas, y, arm, spell(costs[row]))


def _draw_axes(canvas: Canvas, across: _Axis, up: _Axis, spell: Callable[[float], str], title: str) -> None:
    for tick in up.ticks:
        y = up.place(tick)
        canvas.line(_LEFT, y, _RIGHT, y, GRID, 2)
        canvas.text(_LEFT - 26, y, f"{tick * 100:.4g}%", "r")
    for tick in across.ticks:
        x = across.place(tick)
        canvas.line(x, _TOP, x, _BOTTOM + 10, GRID, 2)
        canvas.text(x, _BOTTOM + 44, spell(tick), "m")
    canvas.text((_LEFT + _RIGHT) / 2, _BOTTOM + 100, title, "m", colour=INK)


def _draw_interval(canvas: Canvas, x: int, low: int, high: int, colour: str) -> None:
    canvas.line(x, low, x, high, colour, 5)
    for y in (low, high):
        canvas.line(x - 12, y, x + 12, y, colour, 5)


def _draw_legend_row(canvas: Canvas, y: int, arm: ArmSummary, cost: str) -> None:
    name = " / ".join(part for part in (arm.strategy, arm.model, arm.instructions) if part and canvas.can_draw(part))
    canvas.text(_MARGIN + 66, y, _fitted(canvas, name, _NORMAL, 610), "l", _NORMAL, INK)
    canvas.text(WIDTH - _MARGIN - 175, y, figures.percent(arm.accuracy), "r", _NORMAL, INK)
    canvas.text(WIDTH - _MARGIN, y, cost, "r", _NORMAL)


def _free_spot(x: int, y: int, taken: Sequence[tuple[int, int]]) -> tuple[int, int]:
    """A place for a point's letter, near it and clear of other points and letters."""
    nearby = [(x + side, y + rise) for rise in (0, -50, 50, -100, 100) for side in (46, -46)]
    return next((spot for spot in nearby if all(math.dist(spot, other) >= 45 for other in taken)), nearby[0])


def _cost_axis(costs: Sequence[float]) -> _Axis:
    least, most = min(costs, default=0), max(costs, default=0)
    if least and most / least > _WIDE_RANGE:
        powers = range(math.floor(math.log10(least)), math.ceil(math.log10(most)) + 1)
        return _Axis([10.0**power for power in powers], _LEFT, _RIGHT, logarithmic=True)
    return _Axis(_round_ticks(0, most or 1), _LEFT, _RIGHT)


def _accuracy_axis(arms: Sequence[ArmSummary]) -> _Axis:
    low = min((arm.interval.low for arm in arms), default=0)
    high = max((arm.interval.high for arm in arms), default=1)
    return _Axis(_round_ticks(low, high), _BOTTOM, _TOP)


def _round_ticks(low: float, high: float) -> list[float]:
    """A handful of round numbers that cover the range."""
    least_step = (high - low) / 5
    power = 10.0 ** math.floor(math.log10(least_step))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least_step)
    first, last = math.floor(round(low / step, 9)), math.ceil(round(high / step, 9))
    return [step * index for index in range(first, last + 1)]


def _colour(summary: Summary, arm: ArmSummary) -> str:
    return _COLOURS[summary.run.arms.index(arm.arm) % len(_COLOURS)]


def _fitted(canvas: Canvas, name: str, size: int, room: int) -> str:
    """The name, cut in the middle to fit, since models differ at the end. Nothing, if the font cannot draw it."""
    text = whole = figures.one_line(name)
    kept = len(whole) // 2
    while canvas.length(text, size) > room:
        kept -= 1
        text = f"{whole[:kept]}...{whole[-kept:]}"
    return text if canvas.can_draw(whole) else ""
