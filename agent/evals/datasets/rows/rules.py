"""What grades a reply besides its gold answer: a tolerance, a rubric or tests."""

import re

from agent.evals.datasets import names
from agent.evals.datasets.layout import DatasetLayout
from agent.evals.datasets.rows.options import unpacked
from agent.evals.datasets.rows.questions import as_text
from agent.evals.datasets.table import Row, key_of, quoted
from agent.evals.types import CodeTests, Tolerance

_TOLERANCE = re.compile(r"(?:±|\+/?-)? ?(\d{0,20}[.,]?\d{1,20}(?:[eE]-?\d\d?)?) ?([%％])?")


def read_tolerance(row: Row, layout: DatasetLayout) -> Tolerance | None:
    if layout.tolerance is None or not (text := row.text(layout.tolerance)):
        return None
    if not (match := _TOLERANCE.fullmatch(text)):
        raise row.error(f"the tolerance {quoted(text)} should be a number such as 0.5, or a share such as 2%.")
    amount, key = float(match[1].replace(",", ".")), key_of(layout.name_of(layout.tolerance))
    if match[2] or key in names.PERCENT_TOLERANCE:
        return Tolerance(amount / 100, relative=True)
    return Tolerance(amount, relative=key in names.RELATIVE_TOLERANCE)


def read_rubric(row: Row, layout: DatasetLayout) -> str:
    rubric = unpacked(row.cell(layout.rubric))
    if isinstance(rubric, dict):  # RAGAS describes each score
        return "\n".join(f"{name}: {text}" for name, meaning in rubric.items() if (text := as_text(meaning)))
    return as_text(rubric)


def read_tests(row: Row, layout: DatasetLayout) -> CodeTests | None:
    if not layout.tests:
        return None
    code = "\n".join(as_text(unpacked(row.cell(column))) for column in (*layout.test_setup, *layout.tests))
    entry, question = row.text(layout.entry_point), row.text(layout.question)
    if "def check(" in code and not re.search(r"^check\(", code, re.MULTILINE):  # HumanEval only defines it
        if not entry.isidentifier():
            raise row.error("its tests define check() and never call it. Name the function in 'entry_point'.")
        code += f"\n\ncheck({entry})"
    return CodeTests(question if entry and f"def {entry}(" in question else "", code)
