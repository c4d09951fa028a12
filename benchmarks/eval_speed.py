"""How much time and memory `mullover eval` adds to a model's own, and how lm-eval does on the same work.

    python -m benchmarks.eval_speed [--lm-eval PATH]

Each harness runs as a whole process, from an empty data folder to its reports, against one loopback model.
"""

import argparse
import asyncio
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tests.fakes.model import FakeModel, prompt_of

ROOT = Path(__file__).parent.parent
QUESTION = (
    "A warehouse began the week with {} crates of jars. On Monday a lorry brought {} more, and nothing left the "
    "warehouse for the rest of the week. How many crates were there on Friday evening?"
)
REASONING = "Take the crates at the start of the week, and add those that the lorry brought on Monday. " * 7
LM_EVAL_TASK = {
    "task": "crates",
    "dataset_path": "json",
    "dataset_kwargs": {"data_files": {"test": "items.jsonl"}},
    "test_split": "test",
    "output_type": "generate_until",
    "doc_to_text": "question",
    "doc_to_target": "answer",
    "generation_kwargs": {"until": [], "do_sample": False},
    "filter_list": [
        {"name": "last", "filter": [{"function": "regex", "regex_pattern": r"is (\d+)"}, {"function": "take_first"}]}
    ],
    "metric_list": [{"metric": "exact_match", "aggregation": "mean", "higher_is_better": True}],
}


class TimedModel:
    """Adds up the two numbers after a delay, and keeps the time that it spent on requests."""

    def __init__(self, delay: float) -> None:
        self.delay = delay
        self.busy = 0.0
        self.first = self.last = 0.0

    async def __call__(self, body: dict[str, object]) -> str:
        arrived = time.monotonic()
        self.first = self.first or arrived
        await asyncio.sleep(self.delay)
        start, more = re.findall(r"(\d+) (?:crates|more)", prompt_of(body))
        self.last = time.monotonic()
        self.busy += self.last - arrived
        return f"{REASONING}\nThe final answer is {int(start) + int(more)}"


@dataclass(frozen=True)
class Harness:
    name: str
    command: Callable[[Path, str, int], list[str]]  # given its folder, the model's URL and the slots
    right: Callable[[Path], int]  # how many answers its files hold as right


def mullover_command(folder: Path, url: str, slots: int) -> list[str]:
    (folder / ".env").write_text(f"LLM_BASE_URL={url}\nLLM_MODEL=fake\n")
    return [
        sys.executable,
        "-m",
        "bots",
        "eval",
        "items.jsonl",
        "--strategy=cot",
        f"--concurrency={slots}",
        "--out=out",
    ]


def mullover_right(folder: Path) -> int:
    with (folder / "out" / "results.json").open() as lines:  # one item a line; loading it whole would swell us
        return sum('"outcome": "right"' in line for line in lines)


def lm_eval(executable: Path) -> Harness:
    def command(folder: Path, url: str, slots: int) -> list[str]:
        (folder / "task.yaml").write_text(json.dumps(LM_EVAL_TASK))
        model = f"model=fake,base_url={url}/chat/completions,num_concurrent={slots}"
        options = f"--model_args {model} --tasks task.yaml --apply_chat_template --log_samples --output_path out"
        return [str(executable.absolute()), "--model", "local-chat-completions", *options.split()]

    def right(folder: Path) -> int:
        with next(folder.glob("out/*/samples_*.jsonl")).open() as lines:
            return sum(json.loads(line)["exact_match"] == 1 for line in lines)

    return Harness("lm-eval", command, right)


def write_items(path: Path, count: int) -> None:
    numbers = random.Random(0)
    with path.open("w") as file:
        for number in range(count):
            start, more = number + 10, numbers.randrange(10, 1000)
            print(json.dumps({"question": QUESTION.format(start, more), "answer": str(start + more)}), file=file)


def run_process(command: list[str], folder: Path) -> tuple[float, float, float]:
    """Its seconds, its seconds of CPU and its peak megabytes. None of the user's settings reach it."""
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "PYTHONPATH": str(ROOT), "HF_HUB_OFFLINE": "1"}
    with (folder / "log").open("w") as log:
        started = time.monotonic()
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit((folder / "log").read_text()[-3000:])
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.monotonic() - started, usage.ru_utime + usage.ru_stime, peak / 1e6


async def measure(harness: Harness, items: int, slots: int, delay: float) -> str:
    """A row of the table."""
    timed = TimedModel(delay)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_items(folder / "items.jsonl", items)
        async with FakeModel(timed, record=False) as model:
            command = harness.command(folder, model.url, slots)
            seconds, cpu, megabytes = await asyncio.to_thread(run_process, command, folder)
        right = harness.right(folder)
    if (right, model.calls) != (items, items) or model.most_in_flight > slots:
        sys.exit(f"{harness.name}: {right} right, {model.calls} calls and {model.most_in_flight} at once.")
    calling = timed.last - timed.first
    cells = (f"{items:,}", f"{items * delay / slots:.1f} s", f"{seconds:.1f} s", f"{calling:.1f} s")
    cells += (f"{timed.busy / (slots * calling):.1%}", f"{cpu:.1f} s", f"{megabytes:.0f} MB")
    return f"| {harness.name} | {' | '.join(cells)} |"


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--items", type=int, default=2560)
    parser.add_argument("--slots", type=int, default=64)
    parser.add_argument("--delay", type=float, default=0.25, help="the model's seconds for a reply")
    parser.add_argument("--scale", type=int, default=10, help="also run this many times the items; 1 skips it")
    parser.add_argument("--lm-eval", type=Path, help="the lm_eval executable, from an install of lm-eval[api]")
    options = parser.parse_args()

    mullover = Harness("Mullover", mullover_command, mullover_right)
    print("| Harness | Items | Limit | Whole process | Calling | Slots busy | CPU | Peak memory |")
    print("|---|---|---|---|---|---|---|---|")
    for harness in [mullover, lm_eval(options.lm_eval)] if options.lm_eval else [mullover]:
        await measure(harness, 4, options.slots, 0)  # so that neither is timed compiling its bytecode
        print(await measure(harness, options.items, options.slots, options.delay), flush=True)
    if options.scale > 1:
        print(await measure(mullover, options.items * options.scale, options.slots, options.delay))


if __name__ == "__main__":
    asyncio.run(main())
