"""Seeded sheets, laid out as people lay them out, each with the true sum of its amounts."""

import csv
import io
import random
from dataclasses import dataclass

from openpyxl.utils import get_column_letter

from tests.fakes.files import workbook

GROUPS = ("People", "Office", "Travel", "市场", "Vertrieb")
SUBTOTALS = ("Subtotal", "Subtotal {}", "{} total", "Total {}", "小计", "Summe {}", None)
NOTATIONS = (
    lambda amount: f"{amount:.2f}",
    lambda amount: f"${amount:,.2f}" if amount >= 0 else f"(${-amount:,.2f})",
    lambda amount: f"{amount:,.2f} €".translate(str.maketrans(",.", ".,")),
    lambda amount: f"{amount:,.2f}".replace(",", "'"),
)


@dataclass(frozen=True)
class Layout:
    name: str
    content: bytes
    total: float  # of the column whose name ends in "Amount"


def layout(seed):
    dice = random.Random(seed)
    is_workbook, has_units, has_group_column = (dice.random() < 0.5 for _ in range(3))
    has_formulas = is_workbook and dice.random() < 0.5
    written = dice.choice(NOTATIONS) if not is_workbook or (not has_formulas and dice.random() < 0.2) else float
    left, step = dice.choice((0, 0, 1, 3)), dice.choice((0.01, 1, 50))
    labels = ["Team"] * has_group_column + ["Item"]
    letter = get_column_letter(left + len(labels) + has_units + 1)
    rows, merges = [[]] * dice.randrange(3), []
    rows += dice.choice(([], [["Costs 2026"]], [["Costs"], ["Draft"], []], [["Period:", 2026], []]))

    if has_units and is_workbook and dice.random() < 0.5:
        rows += [[*labels, "Actual"], [*[None] * len(labels), "Units", "Amount"]]
        merges.append((len(rows) - 1, left + len(labels) + 1))
    else:
        rows.append([*labels, *["Units"] * has_units, "Amount"])
        rows += [[*[None] * len(labels), *["kg"] * has_units, "EUR"]] * (dice.random() < 0.15)

    def sum_row(label, items, formula):
        amount = formula if has_formulas else written(round(sum(amount for _, amount in items), 2))
        return [label, *[None] * has_group_column, *[sum(units for units, _ in items)] * has_units, amount]

    groups = dice.sample(GROUPS, dice.randint(1, 4))
    has_subtotals, has_headings, has_gaps = (len(groups) > 1 and dice.random() < share for share in (0.7, 0.4, 0.4))
    subtotal, everything, spans = dice.choice(SUBTOTALS), [], []
    for group in groups:
        rows += [[group]] * has_headings
        count = dice.randint(1 if subtotal else 2, 6)
        items = [
            (dice.randint(1, 40), round(dice.randint(-8, 90) * dice.choice((1, 37)) * step, 2)) for _ in range(count)
        ]
        spans.append(f"{letter}{len(rows) + 1}:{letter}{len(rows) + count}")
        for units, amount in items:
            rows.append([*[group] * has_group_column, f"Line {len(rows)}", *[units] * has_units, written(amount)])
        everything += items
        rows += [sum_row(subtotal and subtotal.format(group), items, f"=SUM({spans[-1]})")] * has_subtotals
        rows += [[]] * has_gaps
    if len(everything) > 1 and dice.random() < 0.7:
        rows.append(
            sum_row(dice.choice(("Total", "Grand total", "合计", None)), everything, f"=SUM({','.join(spans)})")
        )
    other = [[], ["Owed to suppliers"], ["Supplier", "Owed"], ["Ash", 5000], ["Elm", 700]]
    rows += dice.choice(([], [], [[], ["Source: the ledger"]], other))

    rows = [[None] * left + row for row in rows]
    total = round(sum(amount for _, amount in everything), 2)
    return (
        Layout("a.xlsx", _workbook(rows, merges), total) if is_workbook else Layout("a.csv", _text(rows, dice), total)
    )


def _workbook(rows, merges):
    def adjust(book):
        for row, column in merges:
            book["S"].merge_cells(start_row=row, end_row=row, start_column=column, end_column=column + 1)

    return workbook(adjust, S=rows)


def _text(rows, dice):
    width = max(map(len, rows)) * (dice.random() < 0.7)
    csv.writer(text := io.StringIO(), delimiter=dice.choice(",;\t")).writerows(
        row + [None] * (width - len(row)) for row in rows
    )
    return text.getvalue().encode(dice.choice(("utf-8", "utf-8-sig", "utf-16")))


def outcome(case, tables):
    """Whether the tables that were read are "right", raise a "doubt", or are "silently wrong"."""
    if any(table.faults or table.doubts for table in tables):
        return "doubt"
    columns = [cells for table in tables for name, cells in table.frame.items() if name.endswith("Amount")]
    is_right = columns and columns[0].dtype.kind in "if" and round(columns[0].sum() - case.total, 2) == 0
    return "right" if is_right else "silently wrong"
