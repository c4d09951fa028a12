"""Accuracy against cost, laid out to read on a phone: as a PNG for chat, and as SVG for the page."""

import math
import warnings
from collections.abc import Callable, Sequence
from functools import cache
from io import BytesIO
from typing import Any
from xml.etree import ElementTree

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, fontManager, get_font
from rich.cells import cell_len

from agent.evals.report import figures
from agent.evals.summary import ArmSummary, Summary
from agent.system.fonts import chinese_font
from agent.text.language import Language, Phrase
from agent.text.money import money

# Also in report.css.
_COLOURS = ("#2563eb", "#d9620a", "#0b8f68", "#b83a9b", "#7048e8", "#8a6d00", "#0c8599", "#c92a2a")
_INK, _MUTED, _GRID = "#1a1f2b", "#5f6878", "#e4e7ec"
_THEMED = {_INK: "var(--ink)", _MUTED: "var(--muted)", _GRID: "var(--line)"}

_DPI = 72  # at which a point is a pixel
_WIDTH, _MARGIN = 1080, 48
_LEFT, _RIGHT, _TOP, _BOTTOM = 160, 990, 200, 720  # the plot's edges
_LEGEND_TOP, _LEGEND_ROW = 900, 66
_LARGE, _NORMAL, _SMALL = 44, 32, 29  # font sizes
_CELL = 0.6  # of the font's size: the width of a Latin letter, or of half a Chinese one
_WIDE_RANGE = 30  # past this ratio of costs, a linear axis would crowd the cheap arms together
_LATIN = "DejaVu Sans"  # comes with matplotlib

_TITLE = Phrase("Accuracy and cost", "正确率与成本")
_SUBTITLE = Phrase("Run {run}{state}: accuracy, with 95% intervals", "第 {run} 次评测{state}：正确率及其 95% 区间")
_UNFINISHED = Phrase(" (unfinished)", "（未完成）")
_COST = Phrase("Cost per 1,000 questions", "每 1,000 题的费用")
_TOKENS = Phrase("Tokens per question", "每题的 token 数")
_LOG_SCALE = Phrase(" (log scale)", "（对数刻度）")

# Set once, and not around each chart, since charts are drawn in threads.
matplotlib.rcdefaults()
matplotlib.rcParams.update({"font.size": _SMALL, "text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": ""})
matplotlib.rcParams.update({"axes.autolimit_mode": "round_numbers", "axes.xmargin": 0, "axes.ymargin": 0})
warnings.filterwarnings("ignore", "Glyph .* missing from font", module=__name__)  # the browser has it, for the SVG


def chart_as_png(summary: Summary, language: Language) -> bytes:
    """What no font here can draw is left out: an arm's letter stands for its name, and English for the language."""
    figure = _draw(summary, language if _can_draw(_TITLE(language)) else "en", _can_draw)
    figure.savefig(png := BytesIO(), format="png", pil_kwargs={"compress_level": 3})
    return png.getvalue()


def chart_as_svg(summary: Summary, language: Language) -> str:
    """In the page's own font and colours. Its policy forbids inline styles, so they become attributes."""
    _draw(summary, language, lambda _: True).savefig(file := BytesIO(), format="svg", transparent=True)
    svg = ElementTree.fromstring(file.getvalue())
    for element in svg.iter():
        element.tag = element.tag.rpartition("}")[2]
        element[:] = [child for child in element if not child.tag.endswith(("style", "metadata"))]
        styles = dict(rule.split(": ") for rule in element.attrib.pop("style", "").split("; ") if rule)
        pairs = ((name.rpartition("}")[2], value) for name, value in (element.attrib | styles).items())
        element.attrib = {name: _THEMED.get(value, value) for name, value in pairs if name != "font-family"}
    svg.attrib = {"viewBox": svg.attrib["viewBox"]}
    return ElementTree.tostring(svg, encoding="unicode")


def _draw(summary: Summary, language: Language, can_draw: Callable[[str], bool]) -> Figure:
    arms = [arm for arm in summary.arms if arm.total]
    height = _LEGEND_TOP + _LEGEND_ROW * len(arms)
    figure = Figure((_WIDTH / _DPI, height / _DPI), _DPI)

    def write(x: float, y: float, text: str, size: int = _SMALL, color: str = _MUTED, **looks: Any) -> None:
        """From the top left, in pixels."""
        family = [_LATIN] if text.isascii() else list(_fonts())
        figure.text(x / _WIDTH, 1 - y / height, text, size=size, color=color, family=family, va="center", **looks)

    def named(parts: Sequence[str | None], size: int, room: int) -> str:
        return _fitted(" / ".join(filter(can_draw, map(figures.one_line, filter(None, parts)))), size, room)

    write(_MARGIN, 68, named([summary.run.dataset], _LARGE, _WIDTH - 2 * _MARGIN) or _TITLE(language), _LARGE, _INK)
    write(
        _MARGIN, 124, _SUBTITLE(language, run=summary.run.id, state="" if summary.finished else _UNFINISHED(language))
    )

    priced = bool(arms) and all(arm.usage.cost is not None for arm in arms)
    costs = [1000 * (arm.usage.cost or 0) / arm.total if priced else arm.usage.tokens / arm.total for arm in arms]
    colours = [_COLOURS[summary.run.arms.index(arm.arm) % len(_COLOURS)] for arm in arms]
    spell = money if priced else figures.count
    box = (_LEFT / _WIDTH, 1 - _BOTTOM / height, (_RIGHT - _LEFT) / _WIDTH, (_BOTTOM - _TOP) / height)
    _plot(axes := figure.add_axes(box, frameon=False), arms, costs, colours, spell)
    scale = _LOG_SCALE(language) if axes.get_xscale() == "log" else ""
    across = (_COST if priced else _TOKENS)(language) + scale
    write((_LEFT + _RIGHT) / 2, _BOTTOM + 100, across, color=_INK, ha="center")

    points = (axes.transData.transform((cost, arm.accuracy)) for arm, cost in zip(arms, costs, strict=True))
    taken = [(x, height - y) for x, y in points]
    for row, (arm, cost, colour) in enumerate(zip(arms, costs, colours, strict=True)):
        y = _LEGEND_TOP + _LEGEND_ROW * row
        taken.append(_free_spot(*taken[row], taken))
        for left, top in (taken[-1], (_MARGIN + 24, y)):
            badge = {"boxstyle": "circle,pad=0.25", "color": colour}
            write(left, top, figures.letter(summary.run, arm.arm), color="white", ha="center", bbox=badge)
        write(_MARGIN + 66, y, named([arm.strategy, arm.model, arm.instructions], _NORMAL, 610), _NORMAL, _INK)
        write(_WIDTH - _MARGIN - 175, y, figures.percent(arm.accuracy), _NORMAL, _INK, ha="right")
        write(_WIDTH - _MARGIN, y, spell(cost), _NORMAL, ha="right")
    return figure


def _plot(
    axes: Axes, arms: list[ArmSummary], costs: list[float], colours: list[str], spell: Callable[[float], str]
) -> None:
    for arm, cost, colour in zip(arms, costs, colours, strict=True):
        looks: dict[str, Any] = {"color": colour, "clip_on": False, "markersize": 24}
        axes.plot([cost, cost], [arm.interval.low, arm.interval.high], "_-", linewidth=5, markeredgewidth=5, **looks)
        axes.plot(cost, arm.accuracy, "o", **looks)
    axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
    if 0 < min(costs, default=0) < max(costs, default=0) / _WIDE_RANGE:
        axes.set_xscale("log")
        axes.minorticks_off()
    else:
        axes.set_xlim(axes.xaxis.get_major_locator().view_limits(0, max(costs, default=0) or 1))
    axes.xaxis.set_major_formatter(lambda cost, _: spell(cost))
    axes.yaxis.set_major_formatter(lambda share, _: f"{share * 100:.4g}%")
    axes.set_ylim(*(min(max(limit, 0), 1) for limit in (axes.get_ylim() if arms else (0, 1))))
    axes.tick_params(length=0, pad=26, labelcolor=_MUTED)
    axes.grid(color=_GRID, linewidth=2, clip_on=False)


def _free_spot(x: float, y: float, taken: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """A place for a point's letter, near it and clear of other points and letters."""
    nearby = [(x + side, y + rise) for rise in (0, -50, 50, -100, 100) for side in (46, -46)]
    return next((spot for spot in nearby if all(math.dist(spot, other) >= 45 for other in taken)), nearby[0])


def _fitted(name: str, size: int, room: int) -> str:
    """Cut in the middle to fit, since models differ at the end."""
    text, kept = name, len(name) // 2
    while cell_len(text) * size * _CELL > room:
        kept -= 1
        text = f"{name[:kept]}...{name[-kept:]}"
    return text


def _can_draw(text: str) -> bool:
    return text.isascii() or all(
        any(get_font(path).get_char_index(ord(character)) for path in _fonts().values()) for character in text
    )


@cache
def _fonts() -> dict[str, str]:
    """Their paths, by family."""
    fonts: dict[str, str] = {_LATIN: findfont(_LATIN)}
    if path := chinese_font():
        fontManager.addfont(path)
        fonts[get_font(path).family_name] = path
    return fonts
