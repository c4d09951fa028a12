"""Running a program as a notebook would run a cell. All of this happens in the jail."""

import ast
import io
import mmap
import os
import random
import re
import sys
import tempfile
import time
import traceback
import warnings
from contextlib import suppress
from datetime import datetime
from functools import partial
from importlib import import_module
from itertools import count, takewhile
from pathlib import Path
from types import ModuleType
from typing import Any

import time_machine

from agent.materials.tables.bundles import Tables
from agent.tools.execution import PRELOADED
from agent.tools.jail import charts
from agent.tools.jail.deduction import deduce
from agent.tools.jail.workspace import BUNDLE, MAX_ERROR, RunRequest, Workspace
from agent.tools.result_function import result

_NAME = "program.py"
_LIBRARY = re.compile("|".join(re.escape(f"{path}/") for path in sorted(sys.path, key=len, reverse=True) if path))


class _PrivateMap(mmap.mmap):
    """The jail refuses shared mappings. To a reader, such as pandas with a large CSV, a private one is the same."""

    def __new__(cls, fileno: int, length: int, *more: Any, **options: Any) -> "_PrivateMap":
        if options.get("access") == mmap.ACCESS_READ:
            options |= {"access": mmap.ACCESS_DEFAULT, "flags": mmap.MAP_PRIVATE, "prot": mmap.PROT_READ}
        return super().__new__(cls, fileno, length, *more, **options)


def run(request: RunRequest, workspace: Workspace) -> str | None:
    """Why it failed, if it did."""
    main = _set_up(request, workspace)
    with io.TextIOWrapper(io.FileIO(1, "w"), "utf-8", "replace", line_buffering=True) as output:
        sys.stdout = sys.stderr = sys.__stdout__ = output  # type: ignore[misc]
        try:
            with charts.kept():
                _execute(request.code, vars(main))
        except BaseException as error:
            return _LIBRARY.sub("", _account(error, request.code).replace(f"{workspace.work}/", ""))
    return None


def _set_up(request: RunRequest, workspace: Workspace) -> ModuleType:
    tempfile.tempdir = str(workspace.scratch)
    sys.argv, sys.dont_write_bytecode = [_NAME], True
    sys.path.append(str(workspace.work))
    warnings.formatwarning = lambda message, category, *_, **__: f"{category.__name__}: {message}\n"
    for noise in (DeprecationWarning, FutureWarning, SyntaxWarning):
        warnings.simplefilter("ignore", noise)
    mmap.mmap = _PrivateMap  # type: ignore[misc]
    random.seed(0)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(0)
    if request.now:
        _set_clock(datetime.fromisoformat(request.now), request.zone)
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update({name: import_module(name) for name in PRELOADED}, __file__=_NAME, display=print, result=result)
    vars(main).update(request.given, deduce=partial(deduce, proposed=request.given.get("PROPOSED", {})))
    bundles = takewhile(Path.exists, (workspace.work / BUNDLE.format(number) for number in count()))
    vars(main)["tables"] = Tables.among(bundles)
    return main


def _set_clock(now: datetime, zone: str | None) -> None:
    offset = now.strftime("%z") or "+0000"
    os.environ["TZ"] = zone or f"<{offset[:5]}>{'-' if offset[0] == '+' else '+'}{offset[1:3]}:{offset[3:5]}"
    time.tzset()
    time_machine.travel(now.timestamp()).start()


def _execute(code: str, names: dict[str, object]) -> None:
    tree = ast.parse(code, _NAME)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    try:
        exec(compile(tree, _NAME, "exec"), names)
        if isinstance(last, ast.Expr):
            value = eval(compile(ast.Expression(last.value), _NAME, "eval"), names)
            if value is not None and not charts.is_drawing(value):
                print(repr(value))
    except SystemExit as leaving:
        if leaving.code:
            raise


def _account(error: BaseException, code: str) -> str:
    """The exception, and the last line of the program's own that led to it."""
    numbers = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code.co_filename == _NAME]
    message = ""
    if isinstance(error, SyntaxError) and error.filename == _NAME:
        numbers, message = [error.lineno or 1], error.msg
    else:
        with suppress(Exception):
            message = str(error).strip()
    account = f"{type(error).__name__}: {message[:MAX_ERROR]}".removesuffix(": ")
    lines = code.split("\n")
    if numbers and 0 < numbers[-1] <= len(lines):
        account += f"\nLine {numbers[-1]}: {lines[numbers[-1] - 1].strip()[:200]}"
    return account
