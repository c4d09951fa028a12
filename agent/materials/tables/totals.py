"""Rows that sum others up, and whether they tie out. A label alone is no proof: Total is also a company."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from agent.materials.tables.grid import Grid
from agent.materials.tables.header import TOTAL, TOTAL_WORDS
from agent.materials.tables.sheet import Cell, CellFormula
from agent.materials.tables.table import Array

MOST_CANDIDATES = 50_000
MOST_STARTS = 60  # of groups above a total, at which its sum may begin
SMALL = 300  # rows. In a longer table, some row will be the sum of its neighbours by chance.

_ONLY_TOTAL = rf"(?i)(?:grand |overall |sub-? ?)?(?:{TOTAL_WORDS})[se]?[:：]?"
_PLAINLY_TOTAL = rf"(?i){_ONLY_TOTAL[4:]}|(?:sub-?total|grand total|zwischensumme)\b.*|.*(?:小计|合计|总计)[:：]?"
_STATISTIC = r"(?i)(?:average|avg|mean|median|count|min|max|minimum|maximum|std ?dev|stdev|平均|平均值)[:：]?"


@dataclass(frozen=True, slots=True)
class Difference:
    """All by their places in the body."""

    row: int
    column: int
    first: int  # of the rows that it should be the sum of
    last: int
    stated: float
    summed: float


@dataclass(slots=True)
class Totals:
    rows: set[int] = field(default_factory=set)
    differences: list[Difference] = field(default_factory=list)
    kept: list[int] = field(default_factory=list)  # that are called totals, and are more likely data
    derived: list[int] = field(default_factory=list)  # that are no plain sums
    closing: int | None = None  # the row that is the total of all above it


@dataclass(frozen=True, slots=True)
class _Fit:
    span: tuple[int, int]
    sums: Array
    ties: Array  # by column


class TotalsFinder:
    """`values` has a column for each of `places`, with NaN where a cell is no number."""

    def __init__(
        self, body: Grid, places: list[int], values: Array, formulas: Mapping[Cell, CellFormula], rates: Array
    ) -> None:
        self._body, self._places, self._values, self._rates = body, places, values, rates
        self._labels = [place for place in range(len(body.columns)) if body.words[:, place].any()]
        self._has_figures = ~np.isnan(values).all(axis=1) | body.errors[:, places].any(axis=1)
        self._steps = np.array([_step(column) for column in values.T])
        self._lacks_label = self._rows_without_label()
        self._formulas = self._by_row(formulas)
        self._no_sums = {cell for cell, formula in formulas.items() if not formula.adds}

    def totals(self) -> Totals:
        called = self._body.says_total & self._has_figures
        if called.sum() > MOST_CANDIDATES or (called.mean() > 0.6 and len(called) > 6):  # it is a word of the data's
            called = called & self._saying(_ONLY_TOTAL) & (np.arange(len(called)) == len(called) - 1)
        marked = {*np.flatnonzero(called).tolist(), *self._formulas}
        totals = self._tied(marked, called)
        if totals.kept:
            totals = self._tied(marked := marked - set(totals.kept), called, totals.kept)
        # A row that is worked out from others may be an item all the same, such as "Other". The totals show which.
        if totals.differences and (items := {row for row in totals.derived if not called[row]}):
            totals = min(
                totals, self._tied(marked - items, called, totals.kept), key=lambda each: len(each.differences)
            )
        return totals

    def _tied(self, marked: set[int], called: Array, kept: list[int] | None = None) -> Totals:
        """`marked` rows are totals by their label or their formula. `kept` were found to be data, in a first pass."""
        statistics = self._statistics(marked)
        self._begin(marked | statistics)
        totals, untied = Totals(marked | statistics, kept=kept or []), {}
        unmarked = np.flatnonzero(self._has_figures & (self._lacks_label | (len(called) <= SMALL)))
        for row in sorted({*marked, *unmarked[-MOST_CANDIDATES:].tolist(), len(called) - 1} - statistics):
            fit = self._best_fit(row, row in marked)
            if row not in marked:
                if not self._is_unmarked_total(row, fit):
                    continue
                totals.rows.add(row)
                self._leave_out(row)
            elif self._is_derived(row, fit, totals.rows):
                totals.derived.append(row)
                continue
            if not fit.ties.any() and row not in self._formulas:
                untied[row] = fit
            totals.differences += self._differences(row, fit)
            if fit.ties.any() and fit.span[0] == 0 and fit.span[1] <= row:
                totals.closing = row
        if kept is None:
            has_others = len(marked) > len(untied)
            totals.kept = [row for row in untied if called[row] and not self._stands_as_total(row, has_others)]
        return totals

    def _begin(self, left_out: set[int]) -> None:
        self._is_data = self._has_figures.copy()
        self._is_data[list(left_out)] = False
        self._running = np.vstack([np.zeros(len(self._places)), np.nancumsum(self._values * self._is_data[:, None], 0)])
        self._counted = np.concatenate([[0], np.cumsum(self._is_data)])
        is_start = self._body.after_gap | np.roll(self._ends_group(left_out), 1)
        self._starts = sorted({0, *np.flatnonzero(is_start).tolist(), len(is_start)})
        self._left_out = sorted(left_out)

    def _ends_group(self, left_out: set[int]) -> Array:
        """The totals and the headings."""
        lacking = (self._body.counts == 1) & ~self._has_figures
        lacking[list(left_out)] = True
        return lacking

    def _leave_out(self, row: int) -> None:
        self._is_data[row] = False
        self._running[row + 1 :] -= np.nan_to_num(self._values[row])
        self._counted[row + 1 :] -= 1
        self._starts.insert(bisect_left(self._starts, row + 1), row + 1)
        self._left_out.insert(bisect_left(self._left_out, row), row)

    def _spans(self, row: int, is_marked: bool) -> Iterator[tuple[int, int]]:
        """The rows that it may be the sum of, the likeliest first. A sum begins where a group does."""
        before = bisect_right(self._starts, row)
        yield from ((start, row) for start in (*reversed(self._starts[max(0, before - MOST_STARTS) : before]), 0))
        if is_marked:  # a total may also stand above its rows
            ends = self._starts[bisect_right(self._starts, row + 1) :]
            yield from ((row + 1, end) for end in (*ends[:MOST_STARTS], len(self._is_data)))
            yield 0, len(self._is_data)

    def _best_fit(self, row: int, is_marked: bool) -> _Fit:
        spans = np.array([*self._spans(row, is_marked), *self._written_spans(row)])
        counts = self._counted[spans[:, 1]] - self._counted[spans[:, 0]]
        stated, sums = self._values[row], self._running[spans[:, 1]] - self._running[spans[:, 0]]
        ties = self._ties(stated, sums, counts[:, None]) & (counts > 0)[:, None]
        # Where nothing ties, the nearest sum shows which rows were meant.
        miss = np.nansum(abs(sums - stated) / (abs(sums) + abs(stated) + 1e-9), axis=1) + 1e3 * (counts == 0)
        best = int(np.argmax(ties.sum(axis=1)) if ties.any() else np.argmin(miss.round(9)))
        return _Fit((int(spans[best, 0]), int(spans[best, 1])), sums[best], ties[best])

    def _written_spans(self, row: int) -> Iterator[tuple[int, int]]:
        """A formula may sum a group that nothing else sets apart, if the labels beside it change where it begins."""
        if not (formula := self._formulas.get(row)) or not self._labels:
            return
        start = int(np.searchsorted(self._body.rows, self._body.rows[row] + min(first for first, _ in formula.spans)))
        labels = self._body.texts.iloc[max(start - 1, 0) : row, self._labels[0]].tolist()
        if 0 < start < row - 1 and labels[0] != labels[1] and set(labels[2:]) <= {labels[1], ""}:
            yield start, row

    def _ties(self, stated: Array, sums: Array, counts: Array) -> Array:
        return (abs(stated - sums) <= _slack(stated, self._steps, counts)) & (stated != 0)

    def _is_unmarked_total(self, row: int, fit: _Fit) -> bool:
        start, end = fit.span
        count, is_last = self._counted[end] - self._counted[start], row == len(self._is_data) - 1
        if self._lacks_label[row] and fit.ties.all() and self._lacks_label[self._left_out[:3]].any():
            return True  # this table's totals go without labels
        if count < 2 or not self._has_figures[row]:
            return False
        if not fit.ties.any():  # a last row without a label, that is about the sum, was meant as the sum
            is_near = abs(self._values[row] - fit.sums) < abs(fit.sums) / 4
            return bool(is_last and self._lacks_label[row] and count > 2 and is_near.all())
        varied = (np.nan_to_num(self._values[start:end][self._is_data[start:end]]) != 0).sum(axis=0) >= 2
        proofs = fit.ties & varied & (abs(self._values[row] - fit.sums) <= self._steps * 1.001)
        if self._lacks_label[row] and (is_last or len(self._is_data) <= SMALL or self._lacks_label.mean() < 0.3):
            return bool(proofs.any()) and not self._differences(row, fit)
        digits = np.log10(np.maximum(abs(self._values[row][proofs]) / self._coarsest(row, fit)[proofs], 1)).sum()
        is_whole = proofs.sum() == varied.sum() > 0
        return bool(
            is_whole and (digits >= 4.5 or (is_last and count >= 3 and proofs.sum() * count >= 6 and digits >= 2))
        )

    def _coarsest(self, row: int, fit: _Fit) -> Array:
        """What each column's figures are multiples of, since round figures add up by chance more often."""
        whole = np.nan_to_num(self._values[fit.span[0] : row] / self._steps).round().clip(-1e15, 1e15).astype(np.int64)
        return np.maximum(np.gcd.reduce(whole, axis=0), 1) * self._steps

    def _is_derived(self, row: int, fit: _Fit, others: set[int]) -> bool:
        """Whether it is no plain sum, but a profit, a ratio or a sum of chosen rows, so that nothing is to be tied."""
        if (formula := self._formulas.get(row)) and not formula.adds:
            return True
        if not self._differences(row, fit):
            return False
        if formula:
            return self._picks_rows(row, formula, others)
        earlier = self._left_out[: bisect_left(self._left_out, row)][-5:]
        pairs = [self._values[a] + sign * self._values[b] for a, b in combinations(earlier, 2) for sign in (1, -1)]
        return bool(pairs) and self._ties(self._values[row], np.array(pairs), 2).sum(axis=1).max() > fit.ties.sum()

    def _picks_rows(self, row: int, formula: CellFormula, others: set[int]) -> bool:
        """A single run of rows that stops short of its neighbours is the classic slip. Any other choice is meant."""
        spans = [
            np.searchsorted(self._body.rows, self._body.rows[row] + np.array([a, b + 1])) for a, b in formula.spans
        ]
        chosen = {place for start, end in spans for place in range(start, end)}
        between = range(min(chosen, default=0), max(chosen, default=-1) + 1)
        is_of_totals = len(spans) > 1 and bool(chosen & others)
        return not chosen or is_of_totals or any(self._is_data[place] and place not in chosen for place in between)

    def _differences(self, row: int, fit: _Fit) -> list[Difference]:
        (start, end), stated = fit.span, self._values[row]
        rows = start + np.flatnonzero(self._is_data[start:end])
        differences = []
        for place in np.flatnonzero(~fit.ties & (abs(stated - fit.sums) > 1e-9) & ~self._rates).tolist():
            if self._body.cell(row, self._places[place]) in self._no_sums:
                continue
            cells = self._values[rows, place]
            if not len(cells := cells[~np.isnan(cells)]) or self._body.errors[rows, self._places[place]].any():
                continue
            is_numbering = bool(self._labels) and self._places[place] < self._labels[0] and fit.ties.any()
            if is_numbering or abs(stated[place] - fit.sums[place]) <= _slack(stated[place], _step(cells), len(cells)):
                continue
            # Beside columns that add up, a price has an average and a balance has its last value.
            is_typical = 0 <= cells.min() <= stated[place] <= cells.max() or stated[place] == cells[-1]
            if not (fit.ties.any() and is_typical and len(cells) > 1):
                differences.append(
                    Difference(row, self._places[place], int(rows[0]), int(rows[-1]), stated[place], fit.sums[place])
                )
        return differences

    def _stands_as_total(self, row: int, has_others: bool) -> bool:
        """For a row that is called a total and ties with nothing."""
        body = self._body
        is_described = body.words[row].sum() > 1 and not self._lacks_label[row]  # as fully as the data is
        is_last = row == len(body) - 1 or body.after_gap[row + 1] or not self._is_data[row + 1]
        words = body.texts.iloc[row]
        opens = words.str.contains(f"^(?:{TOTAL})|(?:{TOTAL})$", case=False).any()
        has_rows = row > 1 and self._has_figures[row - 2 : row].all()
        is_placed = opens and has_rows and (has_others or is_last)
        return not is_described and bool(words.str.fullmatch(_PLAINLY_TOTAL).any() or is_placed)

    def _statistics(self, marked: set[int]) -> set[int]:
        """An average and its like, where they follow a total or end a table that is not made of them."""
        rows = set(np.flatnonzero(self._saying(_STATISTIC)).tolist())
        found: set[int] = set()
        for row in sorted(rows):
            is_mean = np.isclose(self._values[row], np.nansum(self._values[:row], 0) / max(row, 1), 1e-3).any()
            if row - 1 in marked or row - 1 in found or (row > 1 and is_mean and row > len(self._values) - 6):
                found.add(row)
        return found

    def _saying(self, pattern: str) -> Array:
        columns = [self._body.texts.iloc[:, place].str.fullmatch(pattern).to_numpy(bool) for place in self._labels[:2]]
        return np.any(columns, axis=0) if columns else np.zeros(len(self._body), bool)

    def _rows_without_label(self) -> Array:
        """Those that leave empty a column of labels which nearly all others fill."""
        filled = self._body.filled[:, [0, *self._labels[:2]]]
        usual = filled[self._has_figures].mean(axis=0) >= 0.6 if self._has_figures.any() else []
        return ~filled[:, usual].all(axis=1) & self._has_figures

    def _by_row(self, formulas: Mapping[Cell, CellFormula]) -> dict[int, CellFormula]:
        """The rows in which half of the figures come from other rows. Most of a table's rows cannot be totals."""
        rows = {number: place for place, number in enumerate(self._body.rows.tolist())} if formulas else {}
        columns = set(self._body.columns[self._places].tolist())
        found: dict[int, list[CellFormula]] = {}
        for (row, column), formula in formulas.items():
            if row in rows and column in columns:
                found.setdefault(rows[row], []).append(formula)
        chosen = {
            row: max(own, key=lambda formula: formula.adds)
            for row, own in found.items()
            if self._body.says_total[row] or 2 * len(own) >= (~np.isnan(self._values[row])).sum()
        }
        return chosen if len(chosen) <= 0.7 * self._has_figures.sum() else {}


def _slack(stated: Array, step: Array, count: Array) -> Array:
    """Each figure that was added may have been rounded, and so may the total."""
    own = np.where((stated == np.round(stated)) & (step < 1), 0.5, step / 2)
    return np.minimum(step * count / 2, abs(stated) / 1000) + np.minimum(own, abs(stated) / 100) + 1e-9


def _step(values: Array) -> float:
    """The worth of the last digit that a column's figures have."""
    sample = np.nan_to_num(values[:2000])
    return next((10.0**-places for places in range(6) if np.allclose(sample, sample.round(places), 0, 1e-9)), 1e-6)
