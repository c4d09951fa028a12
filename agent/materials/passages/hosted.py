"""An embedder behind an OpenAI-compatible `/embeddings` endpoint."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from agent.errors import MulloverError
from agent.materials.passages.embedder import NoEmbedder, sendable
from agent.models.catalog import Models

_UNRELATED = ("The ferry leaves at dawn.", "Rinse the lentils twice.", "Which tax form is due?", "A bug in the parser")


class HostedEmbedder:
    at_hand = True

    def __init__(self, models: Models, model: str) -> None:
        self.name = models.spec(model).model
        self.floor = 0.0
        self._models = models
        self._model = model
        self._calibrated = False

    async def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if not self._calibrated:  # some models put any two texts at 0.7
            first, *others = await self._request(_UNRELATED)
            self.floor, self._calibrated = float(np.mean([first @ other for other in others])), True
        return await self._request(sendable(texts))

    async def aclose(self) -> None:
        """Its connection is closed with the models'."""

    async def _request(self, texts: Sequence[str]) -> NDArray[np.float32]:
        try:
            client = await self._models.client(self._model)
            reply = await client.post("/embeddings", {"model": self.name, "input": list(texts)})
            items = sorted(reply["data"], key=lambda item: item.get("index") or 0)
            rows = np.array([item["embedding"] for item in items], np.float32)
            if rows.ndim != 2 or len(rows) != len(texts) or not rows.size or not np.isfinite(rows).all():
                raise ValueError
        except MulloverError as error:
            raise NoEmbedder(f"The model that MULLOVER_EMBEDDER names failed. {error}") from error
        except (ValueError, LookupError, TypeError, AttributeError):
            raise NoEmbedder(f"{self.name} sent something other than vectors. Check MULLOVER_EMBEDDER.") from None
        unit: NDArray[np.float32] = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-9)
        return unit
