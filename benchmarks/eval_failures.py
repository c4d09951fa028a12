"""Whether a provider's failures move an eval's score: one run on a healthy loopback model, and two on a failing one.

    python -m benchmarks.eval_failures

The model is scripted to miss every tenth item, so this measures the harness and no model.
"""

import argparse
import asyncio
import json
import random
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from tests.fakes.model import Drop, Failure, FakeModel
from tests.fakes.sums import Adder, sums
from tests.harness import mullover

FAILURES = (Failure(500, headers={}), Failure(503, headers={}), Drop(), Drop("The final answer"))


async def measure(name: str, fails: Callable[[float], bool], items: int, strategy: str) -> str:
    """A row of the table. `fails` is told the seconds since the first request."""
    adder, chance = Adder(dict.fromkeys(range(0, items, 10), "The final answer is 7.")), random.Random(0)
    arrivals = []

    def script(body: dict[str, object]) -> object:
        arrivals.append(time.monotonic())
        return chance.choice(FAILURES) if fails(arrivals[-1] - arrivals[0]) else adder(body)

    with tempfile.TemporaryDirectory() as folder:
        (dataset := Path(folder, "sums.jsonl")).write_bytes(sums(items))
        async with FakeModel(script, record=False) as model:
            options = (f"--strategy={strategy}", "--concurrency=64", f"--out={folder}/out", "--json")
            finished = await mullover("eval", dataset, *options, env=model.environment | {"MULLOVER_DATA_DIR": folder})
    [arm] = json.loads(finished.out)["arms"]
    return f"| {name} | {len(arrivals):,} | {arm['correct']}/{arm['total']} | {arm['errors']} |"


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--items", type=int, default=300)
    parser.add_argument("--strategy", default="vote")
    options, chance = parser.parse_args(), random.Random(1)
    providers = {
        "Healthy": lambda seconds: False,
        "A third of all tries fail at random": lambda seconds: chance.random() < 1 / 3,
        "Down for the first 15 s": lambda seconds: seconds < 15,
    }
    print("| Provider | Requests | Score | Errors |\n|---|--:|--:|--:|")
    for name, fails in providers.items():
        print(await measure(name, fails, options.items, options.strategy), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
