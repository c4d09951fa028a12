from io import BytesIO
from itertools import product
from xml.etree import ElementTree

import pytest
from PIL import Image

from agent.evals.report import chart
from agent.evals.report.chart import chart_as_png, chart_as_svg
from agent.evals.types import Arm
from agent.types import Usage
from tests.fakes.results import COT, DIRECT, Scripted, hostile_run

BLUE, ORANGE = (0x25, 0x63, 0xEB), (0xD9, 0x62, 0x0A)


def plotted(scripted):
    """The middle of each arm's marks in the plot, above the legend."""
    plot = Image.open(BytesIO(chart_as_png(scripted.summary, "en"))).crop((0, 0, 1080, 800)).convert("RGB").reduce(2)
    pixels = plot.load()
    middles = []
    for colour in (BLUE, ORANGE):
        marks = [(x, y) for x in range(plot.width) for y in range(plot.height) if pixels[x, y] == colour]
        middles.append([sum(axis) / len(marks) for axis in zip(*marks, strict=True)])
    return middles


def test_money_is_the_cost_only_when_every_arm_has_a_price():
    scripted = Scripted({DIRECT: "-", COT: "+"}).change(0, usage=Usage(1, 100, cost=0.9))
    (x1, y1), (x2, y2) = plotted(scripted.change(1, usage=Usage(1, 900)))
    assert x1 < x2
    assert y1 > y2
    (x1, _), (x2, _) = plotted(scripted.change(1, usage=Usage(1, 900, cost=0.001)))
    assert x1 > x2


def named(name):
    return Scripted({Arm("cot", name): "+-"}, dataset=name).summary


def test_a_name_that_no_font_can_draw_is_left_out(monkeypatch):
    monkeypatch.setattr(chart, "chinese_font", lambda: None)
    monkeypatch.setattr(chart, "_fonts", chart._fonts.__wrapped__)
    assert chart_as_png(named("智谱"), "zh") == chart_as_png(named("深度求索"), "en") != chart_as_png(named("é"), "en")


def test_chinese_is_drawn_where_there_is_a_font_for_it():
    if not chart.chinese_font():
        pytest.skip("there is no Chinese font")
    assert len({chart_as_png(named(name), language) for name, language in product(("智谱", "求索"), ("en", "zh"))}) == 4


def test_the_pages_chart_keeps_names_as_text_and_has_no_inline_style():
    svg = ElementTree.fromstring(chart_as_svg(named("<b>$智谱$</b>"), "zh"))
    assert {"cot / <b>$智谱$</b>", "每题的 token 数"} <= {text.text for text in svg.iter("text")}
    assert not [element for element in svg.iter() if element.tag == "style" or "style" in element.attrib]


@pytest.mark.parametrize(
    "scripted",
    [
        Scripted({COT: ".."}),
        Scripted({COT: "!!"}),
        Scripted({DIRECT: "+", COT: "+"}).change_all(usage=Usage(1, 5, cost=0.0)),
        Scripted({Arm("cot", "long-name-" * 30 + str(n)): "+-" for n in range(30)}),
        hostile_run(),
    ],
    ids=["empty", "all errors", "free", "many arms", "hostile"],
)
def test_odd_runs_still_get_a_chart(scripted):
    image = Image.open(BytesIO(chart_as_png(scripted.summary, "en")))
    assert (image.format, image.width) == ("PNG", 1080)
    assert len(image.getcolors(100_000)) > 2
