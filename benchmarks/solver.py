"""How long the jail takes to solve a logic grid and prove it unique, and whether z3 slows other programs.

    python -m benchmarks.solver [--size N] [--grids N]

A grid has N places and N categories. Seeded clues, true of a hidden solution, are added until it is the only one.
"""

import argparse
import asyncio
import random
import statistics
import time
from contextlib import aclosing

from agent.tools.python import PythonTool
from agent.tools.sandbox import Sandbox

PROGRAM = """import z3
at = [[z3.Int(f"at {{c}} {{v}}") for v in range({size})] for c in range({size})]
rules = [[z3.Distinct(row), [z3.And(0 <= each, each < {size}) for each in row]] for row in at]
deduce({{{clues}}}, {{f"category {{c}}": row for c, row in enumerate(at)}}, rules)
"""


def clue(hidden: list[list[int]], dice: random.Random) -> str:
    (a, first), (b, second) = (
        (f"at[{c}][{v}]", hidden[c][v]) for c, v in (dice.choices(range(len(hidden)), k=2) for _ in range(2))
    )
    if first == second:
        return f"{a} == {b}"
    if abs(first - second) <= 2:
        return dice.choice([f"{a} - {b} == {first - second}", f"z3.Abs({a} - {b}) == {abs(first - second)}"])
    return f"{a} < {b}" if first < second else f"{a} != {b}"


async def grid(python: PythonTool, size: int, seed: int) -> tuple[str, int]:
    dice = random.Random(seed)
    hidden, clues = [dice.sample(range(size), size) for _ in range(size)], []
    while True:
        clues += [clue(hidden, dice) for _ in range(2 * size)]
        code = PROGRAM.format(size=size, clues=", ".join(f"{each!r}: {each}" for each in dict.fromkeys(clues)))
        if (found := (await python({"code": code})).deduction) and found.is_unique:
            assert [list(map(int, result.members)) for result in found.results] == hidden
            return code, len(found.clues)


async def seconds(python: PythonTool, code: str, runs: int) -> float:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        await python({"code": code})
        times.append(time.perf_counter() - started)
    return statistics.median(times)


async def main(size: int, grids: int) -> None:
    async with aclosing(Sandbox("jail")) as sandbox:
        python = PythonTool(sandbox)
        before = await seconds(python, "print(1)", 40)
        for seed in range(grids):
            code, clues = await grid(python, size, seed)
            print(f"{size}×{size}, {clues} clues: solved and proved unique in {await seconds(python, code, 3):.2f} s")
        after = await seconds(python, "print(1)", 40)
        print(f"print(1): {1000 * before:.1f} ms before z3 was loaded, and {1000 * after:.1f} ms after")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, default=8)
    parser.add_argument("--grids", type=int, default=5)
    asyncio.run(main(**vars(parser.parse_args())))
