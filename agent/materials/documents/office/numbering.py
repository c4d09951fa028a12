"""The numbers of a Word document's clauses. The file holds only the rules for them, yet people ask about "4.2(b)"."""

import re
from collections import defaultdict
from collections.abc import Iterator

from agent.materials.documents.office.elements import Element, value_of

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
LEVELS = 9

_ROMAN = {"M": 1000, "CM": 900, "D": 500, "CD": 400, "C": 100, "XC": 90, "L": 50, "XL": 40}
_ROMAN |= {"X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}


def labels(body: Element, numbering: Element, styles: Element) -> Iterator[tuple[Element, str]]:
    """Each paragraph of a list, with its number or bullet."""
    schemes = {scheme.get(f"{W}abstractNumId"): scheme for scheme in numbering.iterfind(f"{W}abstractNum")}
    lists = {entry.get(f"{W}numId"): entry for entry in numbering.iterfind(f"{W}num")}
    styled = {style.get(f"{W}styleId"): style for style in styles.iterfind(f"{W}style")}
    counts: dict[str | None, dict[int, int]] = defaultdict(dict)  # lists of one scheme count on from each other
    begun = set()
    for paragraph in body.iter(f"{W}p"):
        entry = lists.get(_inherited(paragraph, "numId", styled))
        if entry is None or paragraph.find(f"{W}pPr/{W}rPr/{W}del") is not None:
            continue
        scheme_id, depth = value_of(entry, "abstractNumId"), int(_inherited(paragraph, "ilvl", styled) or 0)
        levels = _levels(entry, schemes.get(scheme_id))
        if depth not in levels:
            continue
        if value_of(levels[depth], "numFmt") == "bullet":
            yield paragraph, "  " * depth + "-"
            continue
        count = counts[scheme_id]
        restart = entry.find(f"{W}lvlOverride[@{W}ilvl='{depth}']/{W}startOverride")
        if restart is not None and (entry, depth) not in begun:
            count[depth] = int(restart.get(f"{W}val", "1"))
        else:
            count[depth] = count[depth] + 1 if depth in count else _start(levels[depth])
        begun.add((entry, depth))
        for deeper in range(depth + 1, LEVELS):
            count.pop(deeper, None)
        yield paragraph, _label(depth, levels, count)


def _inherited(paragraph: Element, setting: str, styled: dict[str | None, Element]) -> str | None:
    holder: Element | None = paragraph
    for _ in range(20):  # styles may be based on each other in a ring
        if holder is None:
            break
        if (value := value_of(holder, "pPr", "numPr", setting)) is not None:
            return value
        holder = styled.get(value_of(holder, "pPr", "pStyle") or value_of(holder, "basedOn"))
    return None


def _levels(entry: Element, scheme: Element | None) -> dict[int, Element]:
    defined = [*(() if scheme is None else scheme.iter(f"{W}lvl")), *entry.iter(f"{W}lvl")]
    return {int(level.get(f"{W}ilvl", "0")): level for level in defined}


def _start(level: Element) -> int:
    return int(value_of(level, "start") or 0)


def _label(depth: int, levels: dict[int, Element], count: dict[int, int]) -> str:
    legal = levels[depth].find(f"{W}isLgl") is not None  # "Article IV" is followed by "4.1"

    def number(place: re.Match[str]) -> str:
        level = levels.get(position := int(place[1]) - 1, levels[depth])
        return _spelled(count.setdefault(position, _start(level)), "" if legal else value_of(level, "numFmt") or "")

    return re.sub(r"%([1-9])", number, value_of(levels[depth], "lvlText") or "")


def _spelled(number: int, form: str) -> str:
    spelled = str(number)
    if form == "none":
        return ""
    if form == "decimalZero":
        return spelled.zfill(2)
    if form.endswith("Letter") and 0 < number < 1000:
        spelled = chr(ord("A") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif form.endswith("Roman") and 0 < number < 4000:
        spelled = ""
        for numeral, worth in _ROMAN.items():
            times, number = divmod(number, worth)
            spelled += numeral * times
    elif "Counting" in form and 0 < number < 100:
        digits = ["", *"一二三四五六七八九"]
        tens, ones = divmod(number, 10)
        spelled = (digits[tens] if tens > 1 else "") + ("十" if tens else "") + digits[ones]
    return spelled.lower() if form.startswith("lower") else spelled
