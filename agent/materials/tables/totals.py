"""Rows that sum other rows up, and so would be counted twice. A label alone is no proof: Total is also a company."""

import numpy as np
import pandas as pd

from agent.materials.tables.loading import MINUS, Column, Frame, Loading, clip
from agent.notation.digits import GROUPING

_LATIN = "total|totaux|totaal|summe|gesamt|sum"
_OTHER = "合计|总计|小计|汇总|共计|合計|總計|小計|итого|всего"
WORDS = f"{_LATIN}|{_OTHER}"
TOTAL = rf"(?i)\b(?:sub|zwischen|gesamt)?(?:{_LATIN})[se]?\b|{_OTHER}"

_ONLY_TOTAL = rf"(?i)(?:grand |overall |sub-?)?(?:{WORDS})[se]?[:：]?"
_STATISTIC = r"(?i)(?:average|avg|mean|median|count|min|max|minimum|maximum|平均|平均值)[:：]?"
_FIGURE = rf"[-+({MINUS}]?(?:[$€£¥￥₹]|[A-Z]{{3}} )? ?-?\d[\d.,{GROUPING}]*(?:[$€£元]|[A-Z]{{3}})?\)?"
MOST_LABELS = 20_000


def totals_in(body: Frame, loading: Loading) -> tuple[list[int], list[int]]:
    """The rows to leave out, and those of them that only their label speaks against."""
    if len(body) < 2:
        return [], []
    numeric = [column for column in body.columns if _is_numeric(body[column])]
    labels = body.drop(columns=numeric)
    # A total's label may stand in a column of numbers, such as that of the ids.
    labelled = _any(body.iloc[:, : (numeric[0] if numeric else 0) + 1], TOTAL) | _any(labels, TOTAL)
    last = _last_row(body)
    blank = (body.iloc[last] == "").to_numpy() & (body.iloc[:last].tail(50) != "").all().to_numpy()
    found: list[int] = []
    for decimal in ".,":
        if numeric and not found and (labelled.any() or last >= 2):
            values = np.column_stack([_values(body[column], decimal) for column in numeric])
            found = _labelled_sums(values, labelled)
            if last not in found and _sums_all(values, found, last, stands_out=bool(blank.any())):
                found.append(last)
    only_total = _any(body.iloc[[last]], f"^{_ONLY_TOTAL}$")[0] and (blank.any() or len(labels.columns) <= 1)
    doubtful = [last] if numeric and only_total and last not in found and labelled.sum() - len(found) == 1 else []
    found += doubtful
    if last in found or (last < len(body) - 1 and (body.iloc[last + 1 :] == "").any(axis=None)):
        found += range(last + 1, len(body))
    if len(others := np.setdiff1d(np.flatnonzero(_any(labels.iloc[:, :2], rf"^(?:{TOTAL[4:]})", case=False)), found)):
        example = clip(" | ".join(filter(None, body.iloc[others[0]])), 60)
        loading.remarks.append(f"It keeps {len(others)} row(s) like {example!r}. If they are totals, do not add them.")
    return body.index[sorted(found)].tolist(), body.index[doubtful].tolist()


def _is_numeric(cells: Column) -> bool:
    sample = cells[cells != ""].head(200)
    return bool(len(sample) and sample.str.fullmatch(_FIGURE).mean() >= 0.5)


def _any(cells: Frame, pattern: str, *, case: bool = True) -> "np.ndarray[tuple[int], np.dtype[np.bool_]]":
    found = np.zeros(len(cells), dtype=bool)
    for column in cells.columns:
        found |= (cells[column].str.contains(pattern, case=case) & (cells[column].str.len() < 60)).to_numpy()
    return found


def _last_row(body: Frame) -> int:
    """The last but for an average and its like, which follow a total."""
    last = len(body) - 1
    while last > max(1, len(body) - 6) and _any(body.iloc[[last], :2], f"^{_STATISTIC}$")[0]:
        last -= 1
    return last


def _values(cells: Column, decimal: str) -> Column:
    signed = cells.where(cells.str.fullmatch(_FIGURE), "").str.replace(f"^[({MINUS}]", "-", regex=True)
    digits = signed.str.replace(rf"[^\d{decimal}-]", "", regex=True).str.replace(",", ".")
    return pd.Series(digits.where(digits.str.fullmatch(r"-?\d+\.?\d*"), "0")).astype(float).to_numpy()


def _matches(row: Column, sums: Column, rows: int) -> int:
    """In how many columns. Each figure that was added may have been rounded."""
    slack = np.where(
        sums == np.round(sums), 1e-6, np.minimum(0.005 * rows + 0.5 * (row == np.round(row)), abs(row) / 1000)
    )
    return int(((abs(row - sums) <= slack + abs(row) * 1e-12) & (row != 0)).sum())


def _labelled_sums(values: Column, labelled: Column) -> list[int]:
    """Those that add up the plain rows since an earlier total, the rows up to the next one, or all the others."""
    places = np.flatnonzero(labelled).tolist()
    if not 0 < len(places) <= MOST_LABELS:
        return []
    running = np.vstack([np.zeros(values.shape[1]), np.cumsum(values * ~labelled[:, None], axis=0)])
    starts = [0, *(place + 1 for place in places)]
    everything = values.sum(axis=0)
    found: list[int] = []
    for count, (place, following) in enumerate(zip(places, [*places[1:], len(values)], strict=True)):
        spans = [(start, place) for start in {0, *starts[max(0, count - 12) : count + 1]}] + [(place + 1, following)]
        # One row with the same figure is chance, unless the table has shown that it has subtotals.
        sums = [running[end] - running[start] for start, end in spans if end - start > (0 if found else 1)]
        sums.append(
            everything - values[place] - values[found].sum(axis=0) if count == len(places) - 1 else 0 * everything
        )
        if any(_matches(values[place], total, len(values)) for total in sums):
            found.append(place)
    if found and places[0] == 1 and 1 not in found and _matches(values[1], values[0], 1):
        found.insert(0, 1)
    # Among many rows that merely mention the word, a few will match by chance.
    return found if len(found) * 2 >= len(places) else [place for place in found if place == len(values) - 1 > 4]


def _sums_all(values: Column, totals: list[int], last: int, *, stands_out: bool) -> bool:
    """For a last row that has no label, or one in a language of its own."""
    above = np.delete(values[:last], [row for row in totals if row < last], axis=0)
    varied = (above != 0).sum(axis=0) >= 2
    matches = _matches(values[last][varied], above.sum(axis=0)[varied], len(above))
    return matches > 0 if stands_out else len(above) >= 3 and matches == varied.sum() > 0 and matches * len(above) >= 6
