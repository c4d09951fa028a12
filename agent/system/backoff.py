"""How long to wait before trying again."""

import random
from collections.abc import Iterator


def pauses(first: float, longest: float) -> Iterator[float]:
    """Seconds that double, without end. Each is cut by up to half, so that those who failed together spread out."""
    seconds = first
    while True:
        yield seconds * random.uniform(0.5, 1)
        seconds = min(2 * seconds, longest)
