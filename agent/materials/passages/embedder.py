"""The seam between a search and whatever turns text into vectors."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from agent.errors import MulloverError

log = logging.getLogger(__name__)

BATCH = 8  # few enough for every provider, and a query never waits long behind them
QUERY_SECONDS = 10
_LONGEST_TEXT = 2000  # characters


class NoEmbedder(MulloverError):
    """It cannot be fetched, started or reached. Words alone serve meanwhile."""


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Vectors can be compared only with others made under the same name."""
        ...

    @property
    def at_hand(self) -> bool:
        """False if using it would begin with a download."""
        ...

    @property
    def floor(self) -> float:
        """The cosine that it gives unrelated texts. Known once it has embedded something."""
        ...

    async def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row for each text. Raises NoEmbedder."""
        ...

    async def aclose(self) -> None: ...


def sendable(texts: Sequence[str]) -> list[str]:
    """Of bounded length, and without half of a surrogate pair."""
    return [text[:_LONGEST_TEXT].encode(errors="replace").decode() for text in texts]


async def embed_promptly(embedder: Embedder | None, texts: Sequence[str]) -> NDArray[np.float32] | None:
    """For a search that someone is waiting on, and that can do without."""
    if not (embedder and embedder.at_hand and texts):
        return None
    try:
        async with asyncio.timeout(QUERY_SECONDS):
            return np.concatenate([await embedder.embed(texts[at : at + BATCH]) for at in range(0, len(texts), BATCH)])
    except (NoEmbedder, TimeoutError) as error:
        log.warning("Searching by words alone. %s", str(error) or f"The embedder took over {QUERY_SECONDS} s.")
        return None
