"""Measuring accuracy: write the `rows`, run `mullover eval` on them, `record` the answers, then `report`."""

import argparse
import asyncio
from pathlib import Path

from benchmarks.accuracy import report
from benchmarks.accuracy.outcomes import Outcome, add_outcomes, outcomes_in, read_outcomes
from benchmarks.accuracy.rows import write_datasets
from storage.sql.database import locate
from storage.store import open_store


async def stored_outcomes(data_dir: Path, commit: str) -> list[Outcome]:
    async with open_store(locate(data_dir, None)) as store:
        return [outcome async for outcome in outcomes_in(store, commit)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    rows = commands.add_parser("rows", help="write the datasets")
    rows.add_argument("data", type=Path, help="the folder that holds gsm8k, dabench and xquad")
    rows.add_argument("folder", type=Path)
    rows.add_argument("--part", type=int, choices=(0, 1), default=0)
    record = commands.add_parser("record", help="add the answers in a data folder to a file of outcomes")
    record.add_argument("data_dir", type=Path)
    record.add_argument("outcomes", type=Path)
    record.add_argument("--commit", required=True, help="the one that gave the answers")
    tables = commands.add_parser("report", help="print the tables")
    tables.add_argument("outcomes", type=Path)

    arguments = parser.parse_args()
    if arguments.command == "rows":
        write_datasets(arguments.data, arguments.folder, arguments.part)
    elif arguments.command == "record":
        add_outcomes(arguments.outcomes, asyncio.run(stored_outcomes(arguments.data_dir, arguments.commit)))
    else:
        outcomes = read_outcomes(arguments.outcomes)
        for table in (report.scores, report.differences, report.statuses, report.mending):
            print(*table(outcomes), "", sep="\n")


if __name__ == "__main__":
    main()
