"""The one way from a dataset's name to its items."""

import asyncio

from agent.evals.datasets import Columns, load, sample
from agent.evals.types import Dataset
from bots.service.evals.team import team_dataset
from bots.settings import Settings
from storage.evals.candidates import TEAM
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
