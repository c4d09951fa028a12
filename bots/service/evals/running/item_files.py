"""The files of a run's items: storing them with the run, and reading them for each arm."""

import asyncio
from dataclasses import replace

from agent.errors import MulloverError
from agent.evals.types import Arm, Dataset, Item, Run
from agent.materials.files import Files
from agent.materials.names import free_name
from agent.materials.reading import TOO_LONG, ReadFiles, Recipient, read_file
from agent.materials.unreadable import Unreadable
from agent.types import Attachment
from bots.service.engine import Engine
from bots.service.window_shares import recipient_for
from storage.evals.candidates import TEAM, candidates
from storage.evals.runs import runs
from storage.store import Store

MOST_CACHED = 64


def files_of(store: Store, run: Run, item: Item) -> Files:
    """Those of the team's benchmark stay with their question, so that they are erased with it."""
    if run.dataset == TEAM:
        return store.files.held_by(candidates, int(item.id))
    return store.files.held_by(runs, run.id)


async def keep_files(store: Store, run: Run, dataset: Dataset) -> None:
    holders = {file: item for item in dataset.items for file in item.files}
    for file, item in holders.items():
        read = dataset.unstored.get(file.id)
        content = await (asyncio.to_thread(read) if read else content_of(store, file))
        await files_of(store, run, item).keep(content)


async def content_of(store: Store, file: Attachment) -> bytes:
    try:
        return await asyncio.to_thread((await store.files.path(file.id)).read_bytes)
    except FileNotFoundError as error:
        raise MulloverError(f"{file.name} is no longer stored. Start a new run.") from error


class ItemFileCache:
    """Many items share a file, and parsing one takes a process, so the latest are kept."""

    def __init__(self, store: Store, engine: Engine, run: Run) -> None:
        self._store = store
        self._engine = engine
        self._run = run
        self._kept: dict[tuple[tuple[Attachment, ...], Recipient], ReadFiles] = {}
        self._turn = asyncio.Lock()

    async def of(self, item: Item, arm: Arm) -> ReadFiles:
        if not item.files:
            return ReadFiles()
        spec = await self._engine.models.described(arm.model)
        recipient = recipient_for(spec, arm.strategy, "en")
        async with self._turn:
            read = self._kept.pop((item.files, recipient), None) or await self._read(item, recipient)
            self._kept[item.files, recipient] = read
            if len(self._kept) > MOST_CACHED:
                del self._kept[next(iter(self._kept))]
        return read

    async def _read(self, item: Item, recipient: Recipient) -> ReadFiles:
        read, files = ReadFiles(), files_of(self._store, self._run, item)
        for position, file in enumerate(item.files):
            share = recipient.share(len(item.files) - position, read.tokens)
            content = await content_of(self._store, file)
            try:
                read += await _as_much_as_fits(file.name, content, files, share, read.names)
            except Unreadable as refusal:
                raise MulloverError(f"{file.name} was not read: {refusal}") from refusal
        return read


async def _as_much_as_fits(
    name: str, content: bytes, files: Files, recipient: Recipient, taken: list[str]
) -> ReadFiles:
    """An arm without tools gets the outline of a long file. That it cannot see the rest is part of its score."""
    name = free_name(name, taken)
    try:
        return await read_file(name, content, files, recipient, taken)
    except Unreadable as refusal:
        if refusal.phrase is not TOO_LONG:
            raise
        outlined = await read_file(name, content, files, replace(recipient, tools=True), taken)
        return outlined + ReadFiles(notes=(str(refusal),))
