"""The set's own marking, which must be able to fail."""

from datetime import date
from decimal import Decimal

import pytest

from benchmarks.checking.defog import is_right

GOLD = [("Ann", Decimal("1250.456"), date(2026, 3, 1)), ("Ben", 0.125, None)]
WITH_A_FAULT = [*GOLD, ("Cal", 7, None)]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("| Ann | 1,250.46 | March 2026 |\n| Ben | 12.5% | |", True),
        ("Ann: 1,251.46 in March 2026\nBen: 0.125", False),
        ("Ben: 1,250.46 in March 2026\nAnn: 0.125", False),
        ("Ann: 1,250.46 on 2026-03-01", False),
        ("Ann: 1,250.46 on 2026-03-01\nBen: 0.125\nCal: 7", False),
        ("Ann: 1,250.46 on 2026-03-01\n\nSources:\n> Ben, 0.125", False),
    ],
)
def test_a_reply_needs_every_gold_row_and_none_that_a_fault_brought(reply, expected):
    assert is_right([GOLD], WITH_A_FAULT, reply, None) == expected


def test_a_single_value_must_be_the_stated_answer():
    assert is_right([[(9,)]], [], "9 of 12 customers did.", "9")
    assert not is_right([[(9,)]], [], "12 customers did, and 9 did not.", "12")
