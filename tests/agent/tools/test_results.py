"""What a program hands back, in the jail and on Monty."""

import pytest

from agent.tools.python import PythonTool
from agent.tools.results import printed_results
from agent.tools.sandbox import Sandbox

PLAIN = """
from fractions import Fraction
result("total", 0.1 + 0.2, "EUR")
result("order", ["Ann", "Cal"])
result("by region", {"North": 3, "South": Fraction(1, 4)})
result("due", datetime.date(2027, 3, 1))
result("fits", 3 > 4)
result("blank", float("nan"))
"""
HANDED_BACK = ["total: 0.3 EUR", "order: Ann, Cal", "by region, North: 3", "by region, South: 0.25"]
HANDED_BACK += ["due: 2027-03-01", "fits: no"]
PANDAS = "import pandas as pd\ns = pd.Series({'a': 2, 'b': 5})\nresult('each', s)\nresult('sum', s.sum())"


@pytest.mark.parametrize(
    ("mode", "code", "expected"),
    [
        ("monty", PLAIN, HANDED_BACK),
        ("auto", PLAIN + PANDAS, [*HANDED_BACK, "each, a: 2", "each, b: 5", "sum: 7"]),
    ],
)
async def test_results_come_back_as_values_and_read_as_lines(mode, code, expected):
    sandbox = Sandbox(mode)
    try:
        ran = await PythonTool(sandbox)({"code": code})
    finally:
        await sandbox.aclose()
    assert ran.text.splitlines() == expected
    assert list(map(str, ran.results)) == expected


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("total: 29.999999999999996 USD\nat: 14:30", ["total: 30 USD", "at: 14:30"]),
        ("region\nNorth    12.5\nName: amount, dtype: float64", ["North: 12.5"]),
        ("42", ["42"]),
        ("row_count[101]", ["row_count: 101"]),
        ("low[2], high[9.5]\nfits[no]", ["low: 2", "high: 9.5", "fits: no"]),
        ("unit_prices[0] is 7", ["unit_prices[0] is 7"]),
        ("mean: nan", []),
    ],
)
def test_printed_lines_can_stand_for_results(printed, expected):
    assert list(map(str, printed_results(printed))) == expected
