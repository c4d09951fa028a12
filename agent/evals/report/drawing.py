"""The chart as SVG, for the page. The browser has fonts for any language, and the page's colours apply."""

from html import escape

from rich.cells import cell_len

from agent.evals.report import chart
from agent.evals.summary import Summary
from agent.text.language import Language

_THEMED = {chart.INK: "var(--ink)", chart.MUTED: "var(--muted)", chart.GRID: "var(--line)", chart.PAPER: "var(--card)"}
_ANCHORS = {"l": "start", "m": "middle", "r": "end"}
_CELL = 0.58  # of the font's size: the width of a Latin letter, or of half a Chinese one


def chart_as_svg(summary: Summary, language: Language) -> str:
    drawing = _Drawing()
    chart.draw(drawing, summary, language)
    return f'<svg viewBox="0 0 {chart.WIDTH} {chart.height_of(summary)}">{"".join(drawing.shapes)}</svg>'


class _Drawing:
    def __init__(self) -> None:
        self.shapes: list[str] = []

    def text(
        self, x: float, y: float, text: str, anchor: str, size: int = chart.SMALL, colour: str = chart.MUTED
    ) -> None:
        looks = f'text-anchor="{_ANCHORS[anchor]}" font-size="{size}" fill="{_THEMED.get(colour, colour)}"'
        self.shapes.append(f'<text x="{x}" y="{y}" dominant-baseline="central" {looks}>{escape(text)}</text>')

    def line(self, x1: int, y1: int, x2: int, y2: int, colour: str, width: int) -> None:
        looks = f'stroke="{_THEMED.get(colour, colour)}" stroke-width="{width}"'
        self.shapes.append(f'<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" {looks}/>')

    def disc(self, x: int, y: int, radius: int, colour: str) -> None:
        self.shapes.append(f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{_THEMED.get(colour, colour)}"/>')

    def length(self, text: str, size: int) -> float:
        return cell_len(text) * size * _CELL

    def can_draw(self, text: str) -> bool:
        return True
