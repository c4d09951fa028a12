"""How soon a result of 100,000 rows is in a program, and what that costs somebody else's answer.

The real bot, DBHub and PostgreSQL, with a model that answers at once. It needs `dbhub` on the PATH.
"""

import argparse
import asyncio
import statistics
import tempfile
import time
from unittest.mock import patch

from agent.tools.outside.server import Server
from tests.fakes.model import Call, is_check, offered, prompt_of, results_of
from tests.fakes.readings import reads
from tests.harness import World
from tests.warehouse import SQL, following_the_page, own_postgres

QUERY = """SELECT n AS id, 'customer ' || n % 977 AS customer, n % 1000 * 1.25 AS amount,
DATE '2026-01-01' + n % 365 AS day, 'paid' AS status FROM generate_series({first}, {last}) n"""
PROGRAM = "rows = [*tables.values()][0]\nprint('counted', len(rows), rows['amount'].sum())"


class Analyst:
    """Fetches the rows and counts them. To anyone else it says hello."""

    def __init__(self, count: int) -> None:
        self.count, self.asked = count, 0
        self.arrived = self.counted = 0.0

    def __call__(self, body: dict) -> object:
        if is_check(body):
            return "I cannot tell." if offered(body) else reads()(prompt_of(body))
        if "orders" not in str(body["messages"][1]["content"]):
            return "Hello."
        match results_of(body):
            case []:
                self.asked += 1  # other rows each time, since the same would be stored only once
                return Call(SQL, {"sql": QUERY.format(first=self.asked, last=self.asked + self.count - 1)})
            case [_]:
                return Call("python", {"code": PROGRAM})
            case [_, printed]:
                assert f"counted {self.count} " in printed, printed
                self.counted = time.monotonic()
        return "Done."


async def greeting(world: World) -> float:
    began = time.monotonic()
    await world.on_slack("Hello")
    return time.monotonic() - began


async def measure(world: World, analyst: Analyst, repeats: int) -> None:
    async def noting_arrival(*arguments: object) -> object:
        result = await call(*arguments)
        analyst.arrived = time.monotonic()
        return result

    call, ready, alone, beside = Server.call, [], [], []
    with patch.object(Server, "call", noting_arrival):
        await world.on_slack("Count the orders", user="U2")  # the jail and the server start
        for _ in range(repeats):
            alone += [await greeting(world) for _ in range(10)]
            counting = asyncio.create_task(world.on_slack("Count the orders", user="U2"))
            while not counting.done():
                beside.append(await greeting(world))
            await counting
            assert analyst.counted > analyst.arrived, "The program did not count the rows"
            ready.append(analyst.counted - analyst.arrived)
    print(f"{analyst.count:,} rows, from their arrival to a program's output (target 2 s): {_spread(ready)}")
    print(f"Someone else's greeting, alone: {_spread(alone)}; meanwhile: {_spread(beside)}")
    print(f"Ratio of the medians: {statistics.median(beside) / statistics.median(alone):.2f}")


def _spread(seconds: list[float]) -> str:
    return f"median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s"


async def main(count: int, repeats: int) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        own_postgres() as url,
        following_the_page(url, folder, chats=["slack:C1"]) as settings,
    ):
        async with World(folder, script=(analyst := Analyst(count))) as world, world.serving(**settings):
            await measure(world, analyst, repeats)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--repeats", type=int, default=5)
    asked = parser.parse_args()
    asyncio.run(main(asked.rows, asked.repeats))
