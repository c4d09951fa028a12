"""The figures of docs/sandbox.md. Linux only; run `small` and `large` on an idle machine.

python -m benchmarks.programs small
python -m benchmarks.programs large
python -m benchmarks.programs humaneval PATH/TO/HumanEval.jsonl.gz
python -m benchmarks.programs tables PATH/TO/dabench/tables
"""

import argparse
import ast
import asyncio
import gzip
import json
import random
import re
import statistics
import tempfile
import time
from contextlib import aclosing
from pathlib import Path

import numpy as np
import pandas as pd

from agent.checks.code import check_code
from agent.materials.files import Folder
from agent.materials.reading import Recipient, read_paths
from agent.text.tokens import tokens_in
from agent.tools.jail.limits import Limits
from agent.tools.python import PythonTool
from agent.tools.sandbox import Sandbox
from agent.types import Verdict
from tests.fakes.loopback import eventually
from tests.fakes.model import Call, offered, prompt_of, results_of
from tests.harness import World, peak_megabytes

ROWS = 1_000_000
GROUP_BY = "print(tables['sales.csv'].groupby('region')['amount'].sum().round(2))"
SWAPS = {
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.Mult: ast.Add,
    ast.FloorDiv: ast.Mult,
    ast.Mod: ast.FloorDiv,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
}


async def timed(job):
    began = time.perf_counter()
    await job
    return time.perf_counter() - began


async def small(_):
    async with aclosing(Sandbox("jail")) as sandbox:
        first = await timed(sandbox.run("print(3 * 399.5)"))
        warm = statistics.median([await timed(sandbox.run("print(3 * 399.5)")) for _ in range(100)])
    print(f"A small program: median {1000 * warm:.0f} ms; the first, with the imports and the test, {first:.1f} s")


def write_sales(path):
    dice = np.random.default_rng(0)
    days = np.datetime64("2026-01-01") + dice.integers(0, 365, ROWS)
    regions, amounts = dice.choice(["North", "South", "East", "West"], ROWS), dice.uniform(1, 900, ROWS).round(2)
    pd.DataFrame({"order": range(ROWS), "day": days, "region": regions, "amount": amounts}).to_csv(path, index=False)


async def large(_):
    with tempfile.TemporaryDirectory() as folder:
        write_sales(path := Path(folder, "sales.csv"))
        plain = lambda: asyncio.to_thread(lambda: pd.read_csv(path).groupby("region")["amount"].sum())  # noqa: E731
        async with aclosing(Sandbox("jail")) as sandbox, aclosing(Folder()) as files:
            began = time.perf_counter()
            python = PythonTool(sandbox, files, (await read_paths([path], files, Recipient(room=4000))).attachments)
            print(f"Reading it, once: {time.perf_counter() - began:.1f} s")
            assert "North" in (await python.run(GROUP_BY)).output
            pairs = [(await timed(python.run(GROUP_BY)), await timed(plain())) for _ in range(9)]
        jailed, bare = map(statistics.median, zip(*pairs, strict=True))
        print(f"A group-by on {ROWS:,} rows: {jailed:.2f} s, {jailed / bare:.2f} times plain pandas")
        await through_slack(folder, path)


async def through_slack(folder, path):
    def model(body):
        if results := results_of(body):
            return "North sold " + re.search(r"North\s+(\S+)", results[0])[1]
        return Call("python", {"code": GROUP_BY}) if offered(body) and "sales" in prompt_of(body) else "Hello."

    async with World(folder, script=model) as world:
        process = await world.spawn()
        await world.on_slack("Hello", dm=True)
        before = peak_megabytes(process)
        world.slack.say("Total by region?", dm=True, files={path.name: path.read_bytes()})
        await eventually(lambda: any(m.text.startswith("North sold") for m in world.slack.messages("D1")))
        longest = max(tokens_in(prompt_of(body)) for body in world.model.requests)
        print(f"In chat, {path.stat().st_size / 1e6:.0f} MB: the longest prompt has about {longest:,} tokens")
        print(f"`serve` grew by {peak_megabytes(process) - before:.0f} MB")


def with_one_fault(problem):
    """The solution with one operator swapped or one whole number raised, in each such way, in a seeded order."""
    source, start = problem["prompt"] + problem["canonical_solution"], problem["prompt"].count("\n")
    places = list(range(len(list(ast.walk(ast.parse(source))))))
    random.Random(problem["task_id"]).shuffle(places)
    for place in places:
        node = list(ast.walk(tree := ast.parse(source)))[place]
        if getattr(node, "lineno", 0) <= start:
            continue
        if isinstance(node, ast.Compare) and type(node.ops[0]) in SWAPS:
            node.ops[0] = SWAPS[type(node.ops[0])]()
        elif type(getattr(node, "op", None)) in SWAPS:
            node.op = SWAPS[type(node.op)]()
        elif isinstance(node, ast.Constant) and type(node.value) is int:
            node.value += 1
        else:
            continue
        yield ast.unparse(tree)


async def humaneval(path):
    problems = [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]
    passed, faulty, caught, flagged = 0, 0, 0, []
    async with aclosing(Sandbox("jail", Limits(cpu_seconds=2))) as sandbox:

        async def passes(code, problem):
            return not (await sandbox.run(f"{code}\n{problem['test']}\ncheck({problem['entry_point']})")).error

        async def objections(code, problem):
            checks = await check_code(f"```python\n{code}\n```", problem["prompt"], sandbox.run)
            return [check.evidence for check in checks if check.verdict is Verdict.WRONG]

        for problem in problems:
            solution = problem["prompt"] + problem["canonical_solution"]
            passed += await passes(solution, problem)
            flagged += (f"  {problem['task_id']}: {each}" for each in await objections(solution, problem))
            for code in with_one_fault(problem):
                if not await passes(code, problem):
                    found = set(await objections(code, problem)) - {each.partition(": ")[2] for each in flagged}
                    faulty, caught = faulty + 1, caught + bool(found)
                    break
    print(f"{passed} of {len(problems)} reference solutions pass their tests")
    print(f"{caught} of {faulty} seeded faults are caught by the prompts' examples ({caught / faulty:.0%})")
    print(f"Objections to reference solutions: {len(flagged)}", *flagged, sep="\n")


async def tables(folder):
    paths, right = sorted(folder.iterdir()), 0
    async with aclosing(Sandbox("jail")) as sandbox, aclosing(Folder()) as files:
        for path in paths:
            (table,) = (await read_paths([path], files, Recipient(room=4000))).attachments
            program = f"print(len(tables[{path.name!r}]))"
            loaded, rows = await PythonTool(sandbox, files, [table]).run(program), len(pd.read_csv(path))
            if is_right := loaded.output.strip() == str(rows) and f"{rows:,} rows" in table.text:
                right += is_right
            else:
                print(f"{path.name}: pandas gives {rows}, we load {loaded.error or loaded.output.strip()}")
    print(f"{right} of {len(paths)} tables are described and loaded with the rows that pandas gives")


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (small, large, humaneval, tables)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path, nargs="?")
    arguments = parser.parse_args()
    asyncio.run(measures[arguments.measure](arguments.data))
