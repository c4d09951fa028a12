"""The default embedder, which runs in a process of its own for as long as it has work."""

import asyncio
import base64
import json
import os
import time
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from agent.materials.passages.embedder import NoEmbedder, sendable
from agent.models.embedded.weights import folder_of
from agent.system.processes import kill, python_module

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
FILES = ("config.json", "sentencepiece.bpe.model", "model.safetensors")
RETRY_SECONDS = 600


def folder() -> Path:
    return folder_of(REPOSITORY)


def is_fetched() -> bool:
    return all((folder() / name).is_file() for name in FILES)


class LocalEmbedder:
    name = REPOSITORY
    floor = 0.0

    def __init__(self, announce: Callable[[str], None]) -> None:
        self._announce = announce
        self._turn = asyncio.Lock()
        self._process: Process | None = None
        self._exchanges: set[asyncio.Task[dict[str, str]]] = set()
        self._failure, self._retry_at = "", 0.0

    @property
    def at_hand(self) -> bool:
        return is_fetched()

    async def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        # If the caller gives up, the reply must still be read, or the next caller would take it for its own.
        exchange = asyncio.create_task(self._exchange(sendable(texts)))
        self._exchanges.add(exchange)
        exchange.add_done_callback(self._exchanges.discard)
        reply = await asyncio.shield(exchange)
        if "error" in reply:
            raise NoEmbedder(reply["error"])
        return np.frombuffer(base64.b64decode(reply["vectors"]), np.float32).reshape(len(texts), -1)

    async def aclose(self) -> None:
        for exchange in self._exchanges:
            exchange.cancel()
        await asyncio.gather(*self._exchanges, return_exceptions=True)
        await self._stop()

    async def _exchange(self, texts: list[str]) -> dict[str, str]:
        async with self._turn:
            if time.monotonic() < self._retry_at:
                return {"error": self._failure}
            if not self._process or self._process.returncode is not None:
                self._process = await self._start()
            assert self._process.stdin and self._process.stdout
            self._process.stdin.write(json.dumps(texts).encode() + b"\n")
            line = await self._process.stdout.readline()
            reply: dict[str, str] = json.loads(line) if line else {"error": "The embedder stopped. Check the memory."}
            if "error" in reply:
                await self._stop()
                if line:
                    self._failure, self._retry_at = reply["error"], time.monotonic() + RETRY_SECONDS
            return reply

    async def _start(self) -> Process:
        if not is_fetched():
            self._announce(f"Downloading the embedder {REPOSITORY} (480 MB) to {folder()}. This happens once.")
        threads = str(min(max((os.cpu_count() or 1) // 2, 1), 4))
        return await asyncio.create_subprocess_exec(
            *python_module("agent.materials.passages.local_worker"),
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            env={**os.environ, "OPENBLAS_NUM_THREADS": threads, "OMP_NUM_THREADS": threads},
            limit=1 << 24,
            start_new_session=True,  # Ctrl-C reaches only us
        )

    async def _stop(self) -> None:
        process, self._process = self._process, None
        if process:
            await kill(process)
