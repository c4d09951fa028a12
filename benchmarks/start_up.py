"""How long `mullover --help` takes, and `mullover ask` until its first request, beside a Python that does nothing.

python -m benchmarks.start_up
"""

import argparse
import asyncio
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.eval_speed import run_process
from tests.fakes.model import FakeModel

MULLOVER = [sys.executable, "-m", "bots"]


async def until_first_request(folder: Path) -> tuple[float, float]:
    """Its seconds, and the CPU's for the whole process."""
    arrivals = []

    def script(body: dict[str, object]) -> str:
        arrivals.append(time.monotonic())
        return "Hello."

    async with FakeModel(script) as model:
        (folder / ".env").write_text(f"LLM_BASE_URL={model.url}\nLLM_MODEL=fake\n")
        started = time.monotonic()
        _, cpu, _ = await asyncio.to_thread(run_process, [*MULLOVER, "ask", "Good morning"], folder)
    return arrivals[0] - started, cpu


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--times", type=int, default=7)
    times = range(parser.parse_args().times)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        samples = {
            "`python -c pass`": [run_process([sys.executable, "-c", "pass"], folder)[:2] for _ in times],
            "`mullover --help`": [run_process([*MULLOVER, "--help"], folder)[:2] for _ in times],
            "`mullover ask`, to its first request": [await until_first_request(folder) for _ in times],
        }
    print("| Command | Median | CPU, to its end |\n|---|--:|--:|")
    for command, taken in samples.items():
        seconds, cpu = map(median, zip(*taken, strict=True))
        print(f"| {command} | {seconds:.2f} s | {cpu:.2f} s |")


if __name__ == "__main__":
    asyncio.run(main())
