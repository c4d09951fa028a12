"""Measuring the check behind any model, through files.

`run` takes each row as far as the replies in FOLDER allow, and `bundle` writes out the requests that are open. Give
each bundle to a fresh instance of the model, which writes its replies where the bundle says. Repeat until every row
has finished, and then `report`. A changed prompt is a new request, and every other keeps its reply.
"""

import argparse
import asyncio
from pathlib import Path

from benchmarks.checking import (
    chat,
    dabench,
    defog,
    financebench,
    office,
    papers,
    public,
    puzzles,
    report,
    reserved,
    team,
    threads,
)
from benchmarks.checking.bundles import Request, read_replies, write_bundles
from benchmarks.checking.rows import HALVES, Row, records_in
from benchmarks.checking.running import run_round

SETS = (
    *public.TEXTS,
    public.WORKED,
    puzzles.GRIDS,
    puzzles.SPOILED,
    puzzles.HARD,
    "chat",
    "office",
    papers.FILINGS,
    papers.PAPERS,
    threads.NAME,
    defog.NAME,
    dabench.NAME,
    financebench.NAME,
    team.NAME,
)


async def rows_of(dataset: str, data: Path, half: str, count: int, folder: Path) -> list[Row]:
    if dataset == puzzles.SPOILED:
        return await puzzles.spoiled(records_in(folder), count)
    if dataset in (puzzles.GRIDS, puzzles.HARD):
        return list((puzzles.grids if dataset == puzzles.GRIDS else puzzles.hard)(data, half, count))
    if dataset == dabench.NAME:
        return dabench.rows(data, half, count)
    if dataset == "office":
        return await asyncio.to_thread(office.rows, folder)
    if dataset == papers.FILINGS:
        return papers.filings(data)
    if dataset == papers.PAPERS:
        return await asyncio.to_thread(papers.papers, folder)
    if dataset == "chat":
        return chat.rows(half)
    if dataset == threads.NAME:
        return threads.rows(half)
    if dataset == public.WORKED:
        return await public.worked_answers(data, half, count)
    return list(public.texts(data, dataset, half, count))


async def run(asked: argparse.Namespace) -> None:
    finished = {record["name"] for record in records_in(asked.folder) if record["finished"] and not asked.again}

    async def run_open(dataset: str, rows: list[Row], **settings: str) -> None:
        if rows := [row for row in rows if row.name not in finished and asked.only in row.name]:
            await run_round(asked.folder, dataset, asked.half, rows, asked.at_once, asked.patience, **settings)

    for dataset in asked.sets:
        if dataset == defog.NAME:
            with defog.databases(asked.data, asked.half, asked.count) as databases:
                for rows, settings in databases:
                    await run_open(dataset, rows, **settings)
        elif dataset == team.NAME:
            for rows, settings in team.parts(asked.folder):
                await run_open(dataset, rows, **settings)
        elif dataset == financebench.NAME:
            settings = await financebench.library(asked.data, asked.folder)
            await run_open(dataset, financebench.rows(asked.data, asked.half, asked.count), **settings)
        else:
            await run_open(dataset, await rows_of(dataset, asked.data, asked.half, asked.count, asked.folder))
    print(*report.progress(records_in(asked.folder)), sep="\n")


def bundle(folder: Path, most: int) -> None:
    replies = read_replies(folder)
    requests = [(record["subject"], Request(**each)) for record in records_in(folder) for each in record["open"]]
    for path, count in write_bundles(folder, [each for each in requests if each[1].id not in replies], most):
        print(f"{path}\t{count} request(s)\t{len(path.read_text('utf-8')):,} characters")


def parser() -> argparse.ArgumentParser:
    whole = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = whole.add_subparsers(dest="command", required=True)

    def command(name: str, purpose: str, path: str = "folder") -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=purpose)
        added.add_argument(path, type=Path)
        return added

    running = command("run", "run one round")
    running.add_argument("sets", nargs="+", choices=SETS)
    running.add_argument("--data", type=Path, default=Path(), help="holds a folder for each public set")
    running.add_argument("--half", choices=HALVES, default="tune")
    running.add_argument("--count", type=int, default=25, help="rows of each kind, in a public set")
    running.add_argument("--only", default="", metavar="TEXT", help="the rows with this in their name")
    running.add_argument("--again", action="store_true", help="run the finished rows too")
    running.add_argument("--at-once", type=int, default=6, metavar="ROWS")
    running.add_argument("--patience", type=float, default=1, metavar="SECONDS", help="before a request is refused")
    command("bundle", "write out the open requests").add_argument("--most", type=int, default=90_000, metavar="CHARS")
    command("report", "print the tables")
    showing = command("show", "print the misses, with their steps and checks")
    showing.add_argument("--only", default="", metavar="TEXT", help="the rows with this in their name")
    showing.add_argument("--all", action="store_true", help="the other rows too")
    command("reserved", "list the rows that are kept for the published figures", "data")
    return whole


def main() -> None:
    asked = parser().parse_args()
    match asked.command:
        case "run":
            asyncio.run(run(asked))
        case "bundle":
            bundle(asked.folder, asked.most)
        case "report":
            print(*report.tables(records_in(asked.folder)), sep="\n")
        case "show":
            records = [record for record in records_in(asked.folder) if asked.only in record["name"]]
            print(*report.stories(records, only_misses=not asked.all), sep="\n")
        case "reserved":
            print("dabench:", *(row["id"] for row in reserved.dabench(asked.data / "dabench")))
            print(
                "financebench:", *(row["financebench_id"] for row in reserved.financebench(asked.data / "financebench"))
            )


if __name__ == "__main__":
    main()
