"""The heavy packages, imported in the parent so that no program pays for them, and set up for a chat."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

from agent.system.fonts import chinese_font

_MODULES = {
    "numpy": ("numpy", "numpy.random"),
    "pandas": ("pandas", "pandas.io.formats.string", "pyarrow.pandas_compat", "pyarrow.parquet", "python_calamine"),
    "scipy": ("scipy.stats", "scipy.optimize"),
    "sympy": ("sympy",),
    "z3": ("z3",),
    "openpyxl": ("openpyxl",),
    "matplotlib": ("matplotlib.pyplot", "matplotlib.backends.backend_agg"),
}


def preload(packages: Iterable[str]) -> None:
    for package in packages:
        with suppress(Exception):  # the program's own import will say what is wrong
            _load(package)


@cache
def _load(package: str) -> None:
    for module in _MODULES[package]:
        import_module(module)
    if set_up := _SET_UPS.get(package):
        set_up(import_module(package))


def _set_up_pandas(pandas: Any) -> None:
    # As it comes, pandas hides the middle columns and prints a total as 1.234568e+06.
    pandas.set_option("display.max_columns", 60, "display.width", 200, "display.float_format", "{:.14g}".format)
    for form in ("xlsx", "xlsm", "xlsb", "xls", "ods"):
        pandas.set_option(f"io.excel.{form}.reader", "calamine")  # reads them all, many times as fast as openpyxl
    pandas.set_option("io.excel.xlsx.writer", "openpyxl")


def _set_up_matplotlib(matplotlib: Any) -> None:
    """Whatever font a program asks for, one with Chinese stands behind it."""
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    if chinese := chinese_font():
        manager = matplotlib.font_manager.fontManager
        find = manager._find_fonts_by_props
        manager._find_fonts_by_props = lambda *wanted, **how: [*find(*wanted, **how), chinese]


_SET_UPS: dict[str, Callable[[Any], None]] = {"pandas": _set_up_pandas, "matplotlib": _set_up_matplotlib}
