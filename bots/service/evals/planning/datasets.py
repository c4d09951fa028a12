"""From a dataset's name to its items. That of the team's benchmark leads to the accepted candidates."""

import asyncio
import io
import json
import zipfile
from collections.abc import Mapping, Sequence

from agent.errors import DatasetError
from agent.evals.datasets import Columns, load, sample
from agent.evals.types import Dataset, Item
from bots.service.evals.running.item_files import content_of
from bots.settings import Settings
from storage.evals.candidates import TEAM, Stage
from storage.store import Store


def is_team(name: str) -> bool:
    return name.lower() == TEAM


async def find_dataset(
    name: str,
    settings: Settings,
    store: Store | None,
    columns: Columns,
    *,
    limit: int | None = None,
    seed: int = 0,
    anywhere: bool,
) -> Dataset:
    """Only the team's benchmark needs the store. Without `anywhere`, a file must be in the dataset folder."""
    if store and is_team(name):
        return sample(await team_dataset(store), limit, seed)
    folder = settings.datasets_dir
    return await asyncio.to_thread(
        load, name, seed=seed, limit=limit, columns=columns, folder=folder, anywhere=anywhere
    )


async def team_dataset(store: Store) -> Dataset:
    items = tuple(
        Item(
            str(entry.id),
            entry.question,
            entry.answer or "",
            category="corrected" if entry.corrected else "confirmed",
            files=entry.files,
        )
        for entry in await store.candidates.in_stage(Stage.ACCEPTED)
    )
    if not items:
        raise DatasetError("The team's benchmark is empty. Press 👍 or 👎 under answers, then accept them with /team.")
    return Dataset(TEAM, items)


async def exported(store: Store, items: Sequence[Item]) -> tuple[str, bytes]:
    """The name and content of a dataset file: JSON Lines, in a zip where the questions have files."""
    lines = []
    members: dict[str, bytes] = {}
    for item in items:
        paths = {f"files/{file.id[:8]}/{file.name}": file for file in item.files}
        members |= {path: await content_of(store, file) for path, file in paths.items()}
        row = {"id": item.id, "category": item.category, "question": item.question, "answer": item.answer}
        lines.append(json.dumps({**row, "files": list(paths)} if paths else row, ensure_ascii=False) + "\n")
    questions = "".join(lines).encode()
    if not members:
        return "team.jsonl", questions
    return "team.zip", await asyncio.to_thread(_zipped, {"team.jsonl": questions, **members})


def _zipped(members: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in members.items():
            archive.writestr(path, content)
    return packed.getvalue()
