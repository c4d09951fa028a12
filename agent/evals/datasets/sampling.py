"""Seeded samples that stay the same on every machine."""

import hashlib
from collections import defaultdict
from dataclasses import replace

from agent.evals.types import Dataset


def lot(*parts: object) -> bytes:
    """A key that sorts things into a random but repeatable order."""
    return hashlib.sha256(ascii(parts).encode()).digest()


def sample(dataset: Dataset, limit: int | None, seed: int) -> Dataset:
    """One item of each category, then more in proportion to its size, so the score stands for the whole dataset.

    Items keep the file's order, and a larger sample holds every item of a smaller one.
    """
    if limit is None or limit >= len(dataset.items):
        return dataset
    categories = defaultdict(list)
    for position, item in enumerate(dataset.items):
        categories[item.category].append((lot(seed, position), position))
    queue = [
        ((turn + 0.5) / len(members) if turn else 0, lot(seed, category), position)
        for category, members in categories.items()
        for turn, (_, position) in enumerate(sorted(members))
    ]
    chosen = sorted(position for *_, position in sorted(queue)[:limit])
    note = f"Sampled {limit:,} of {len(dataset.items):,} items with seed {seed}."
    return replace(dataset, items=tuple(dataset.items[position] for position in chosen), notes=(*dataset.notes, note))
