import asyncio
import json
import subprocess
import sys

import pytest

from agent.answers import algebra_worker
from agent.answers.algebra import Algebra

ENDLESS = r"(9^{99999})^{99999} + x"


async def test_a_stuck_worker_is_killed_and_replaced_while_the_loop_runs():
    algebra = Algebra(deadline=1)
    stuck = await algebra._started()
    comparison = asyncio.create_task(algebra.compare(ENDLESS, "x + 1"))
    await asyncio.sleep(0.01)
    assert not comparison.done()
    assert await comparison is None
    assert stuck.returncode is not None

    algebra._deadline = 60
    assert (await algebra.compare("x + x", "2x")).equal
    replacement = algebra._worker
    await algebra.aclose()
    assert replacement.returncode is not None


async def test_cancelling_a_comparison_ends_its_worker():
    algebra = Algebra()
    comparison = asyncio.create_task(algebra.compare(ENDLESS, "x + 1"))
    while not (worker := algebra._worker):
        await asyncio.sleep(0)
    comparison.cancel()
    with pytest.raises(asyncio.CancelledError):
        await comparison
    assert worker.returncode is not None


def test_a_stuck_worker_ends_itself_when_no_parent_does():
    command = [sys.executable, "-P", algebra_worker.__file__, "0.2"]
    worker = subprocess.run(command, input=json.dumps([ENDLESS, "x"]), text=True, capture_output=True, timeout=120)
    assert "Timeout" in worker.stderr


def test_plain_answers_need_neither_a_worker_nor_sympy():
    script = """
import asyncio, sys
from agent.answers.compare import Comparer
comparer = Comparer()
for a, b in [("1/2", "0.5"), ("x = 5", "6"), ("Paris", "Rome"), ("9^9^9^9", "1"), ("1e999999999", "1")]:
    asyncio.run(comparer.same(a, b))
print(comparer._algebra._worker, {"sympy", "math_verify"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "None set()"
