"""Accuracy against cost, as a PNG that reads on a phone.

Pillow draws it in its built-in font, which has no Chinese: a name that the font cannot draw is left out, and the
arm's letter stands for it.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from agent.evals.report import figures
from agent.evals.summary import ArmSummary, Summary
from agent.money import money

# Also in report.css.
_COLOURS = ("#2563eb", "#d9620a", "#0b8f68", "#b83a9b", "#7048e8", "#8a6d00", "#0c8599", "#c92a2a")
_INK, _MUTED, _GRID = "#1a1f2b", "#5f6878", "#e4e7ec"

_WIDTH, _MARGIN = 1080, 48
_LEFT, _RIGHT, _TOP, _BOTTOM = 160, 990, 200, 720  # the plot's edges
_LEGEND_TOP, _LEGEND_ROW = 900, 66
_LARGE, _NORMAL, _SMALL = 46, 35, 31  # font sizes
_WIDE_RANGE = 30  # past this ratio of costs, a linear axis would crowd the cheap arms together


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


class _Canvas:
    def __init__(self, height: int) -> None:
        self.image = Image.new("RGB", (_WIDTH, height), "white")
        self.draw = ImageDraw.Draw(self.image)

    def text(self, x: float, y: float, text: str, anchor: str, size: int = _SMALL, colour: str = _MUTED) -> None:
        self.draw.text((x, y), text, colour, _font(size), anchor)

    def disc(self, x: int, y: int, radius: int, colour: str) -> None:
        # Pillow does not smooth shapes, so draw it large and shrink it.
        mask = Image.new("L", (8 * radius, 8 * radius))
        ImageDraw.Draw(mask).ellipse((0, 0, *mask.size), fill=255)
        self.image.paste(colour, (x - radius, y - radius), mask.reduce(4))

    def badge(self, x: int, y: int, letter: str, colour: str) -> None:
        self.disc(x, y, 24, colour)
        self.text(x, y, letter, "mm", colour="white")


def draw_chart(summary: Summary, scope: str = "") -> bytes:
    """`scope` says what was measured, where that is not one run."""
    arms = [arm for arm in summary.arms if arm.total]
    canvas = _Canvas(_LEGEND_TOP + _LEGEND_ROW * len(arms))
    _draw_heading(canvas, summary, scope or f"Run {summary.run.id}")

    priced = bool(arms) and all(arm.usage.cost is not None for arm in arms)
    costs = [1000 * (arm.usage.cost or 0) / arm.total if priced else arm.usage.tokens / arm.total for arm in arms]
    across, up = _cost_axis(costs), _accuracy_axis(arms)
    spell = money if priced else figures.count
    _draw_axes(canvas, across, up, spell, "Cost per 1,000 questions" if priced else "Tokens per question")

    badges: list[tuple[int, int]] = []
    spots = [(across.place(cost), up.place(arm.accuracy)) for arm, cost in zip(arms, costs, strict=True)]
    for arm, (x, y) in zip(arms, spots, strict=True):
        _draw_interval(canvas, x, up.place(arm.interval.low), up.place(arm.interval.high), _colour(summary, arm))
        badges.append(_free_spot(x, y, [*spots, *badges]))
    for row, arm in enumerate(arms):
        letter, colour = figures.letter(summary.run, arm.arm), _colour(summary, arm)
        canvas.disc(*spots[row], 16, "white")
        canvas.disc(*spots[row], 13, colour)
        canvas.badge(*badges[row], letter, colour)
        y = _LEGEND_TOP + _LEGEND_ROW * row
        canvas.badge(_MARGIN + 24, y, letter, colour)
        _draw_legend_row(canvas, y, arm, spell(costs[row]))

    png = BytesIO()
    canvas.image.save(png, "PNG")
    return png.getvalue()


def _draw_heading(canvas: _Canvas, summary: Summary, scope: str) -> None:
    title = _drawable(summary.run.dataset, _LARGE, _WIDTH - 2 * _MARGIN) or "Accuracy and cost"
    canvas.text(_MARGIN, 68, title, "lm", _LARGE, _INK)
    state = "" if summary.finished else " (unfinished)"
    canvas.text(_MARGIN, 124, f"{scope}{state}: accuracy, with 95% intervals", "lm")


def _draw_axes(canvas: _Canvas, across: _Axis, up: _Axis, spell: Callable[[float], str], title: str) -> None:
    for tick in up.ticks:
        y = up.place(tick)
        canvas.draw.line((_LEFT, y, _RIGHT, y), _GRID, 2)
        canvas.text(_LEFT - 26, y, f"{tick * 100:.4g}%", "rm")
    for tick in across.ticks:
        x = across.place(tick)
        canvas.draw.line((x, _TOP, x, _BOTTOM + 10), _GRID, 2)
        canvas.text(x, _BOTTOM + 44, spell(tick), "mm")
    scale = " (log scale)" if across.logarithmic else ""
    canvas.text((_LEFT + _RIGHT) / 2, _BOTTOM + 100, title + scale, "mm", colour=_INK)


def _draw_interval(canvas: _Canvas, x: int, low: int, high: int, colour: str) -> None:
    canvas.draw.line((x, low, x, high), colour, 5)
    for y in (low, high):
        canvas.draw.line((x - 12, y, x + 12, y), colour, 5)


def _draw_legend_row(canvas: _Canvas, y: int, arm: ArmSummary, cost: str) -> None:
    name = " / ".join(part for part in (arm.strategy, arm.model) if part.isascii())
    canvas.text(_MARGIN + 66, y, _drawable(name, _NORMAL, 610), "lm", _NORMAL, _INK)
    canvas.text(_WIDTH - _MARGIN - 175, y, figures.percent(arm.accuracy), "rm", _NORMAL, _INK)
    canvas.text(_WIDTH - _MARGIN, y, cost, "rm", _NORMAL)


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


def _drawable(name: str, size: int, room: int) -> str:
    """The name, cut in the middle to fit, since models differ at the end. Nothing, if the font cannot draw it."""
    text = whole = figures.one_line(name)
    kept = len(whole) // 2
    while _font(size).getlength(text) > room:
        kept -= 1
        text = f"{whole[:kept]}...{whole[-kept:]}"
    return text if whole.isascii() else ""


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
