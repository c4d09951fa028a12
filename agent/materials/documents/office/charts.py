"""The figures behind a chart in Word or PowerPoint, as a table."""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from decimal import Decimal, InvalidOperation

from agent.materials.documents.markdown import table
from agent.materials.documents.office.elements import Element, name_of, value_of

_LITERAL = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]|General')
_AXES = {"xVal": "X", "yVal": "Y", "bubbleSize": "size"}

Points = dict[int, str]


def chart_text(chart: Element) -> str:
    """Nothing if the file does not hold them."""
    epoch = datetime(1904, 1, 1) if value_of(chart, "date1904") in ("1", "true", "") else datetime(1899, 12, 30)
    tables: dict[tuple[str, ...], list[tuple[str, Points]]] = {}  # series over the same categories share one
    for series in chart.iter("{*}ser"):
        name = " ".join(text.text or "" for text in series.iterfind("{*}tx//{*}v"))
        categories = _points(series.find("{*}cat"), epoch)
        columns = tables.setdefault(tuple(categories.values()), [("", categories)])
        columns.append((name, _points(series.find("{*}val"), epoch, series)))
        columns += [(f"{name} {axis}", _points(series.find("{*}" + tag), epoch)) for tag, axis in _AXES.items()]
    if not any(points for columns in tables.values() for _, points in columns[1:]):
        return ""
    grids = (_grid([column for column in columns if column[1]]) for columns in tables.values())
    return "\n\n".join([f"Chart: {'; '.join(_captions(chart))}".strip(), *map(table, grids)])


def _grid(columns: list[tuple[str, Points]]) -> list[list[str]]:
    places = sorted({place for _, points in columns for place in points})
    return [[name for name, _ in columns], *([points.get(place, "") for _, points in columns] for place in places)]


def _captions(chart: Element) -> Iterator[str]:
    """Its title, those of its axes, and labels that were typed in."""
    for caption in chart.iter("{*}title", "{*}dLbl", "{*}builtInUnit"):
        if name_of(caption) == "builtInUnit":
            yield f"its axis shows {caption.get('val')}"
        elif caption.find(".//{*}fld") is None:
            yield from filter(None, ["".join(text.text or "" for text in caption.iter("{*}t", "{*}v"))])


def _points(data: Element | None, epoch: datetime, series: Element | None = None) -> Points:
    if data is None:
        return {}
    form = data.findtext(".//{*}formatCode")
    labelled = None if series is None else series.find("{*}dLbls/{*}numFmt[@sourceLinked='0']")
    form = form if labelled is None else labelled.get("formatCode")
    points: Points = {}
    for point in data.iter("{*}pt"):  # of categories in several levels, the outer come last
        place, text = int(point.get("idx", 0)), point.findtext("{*}v") or ""
        points[place] = f"{text if form is None else _shown(text, form, epoch)} {points.get(place, '')}".strip()
    return points


def _shown(text: str, form: str, epoch: datetime) -> str:
    codes = _LITERAL.sub("", form)
    try:
        number = Decimal(f"{Decimal(text):.15g}")
        if re.search("[dy]|mmm", codes, re.IGNORECASE):
            return str(epoch + timedelta(float(number))).removesuffix(" 00:00:00")
    except (InvalidOperation, OverflowError, ValueError):
        return text
    if "%" in codes:
        return f"{(number * 100).normalize():f}%"
    sign = re.search("[$€£¥]", re.sub(r"\[\$", "[", form))
    return f"{sign[0] if sign else ''}{number.normalize():f}"
