"""The default embedder's process. A line of JSON brings texts, and a line takes their vectors or an error back."""

import base64
import json
import os
import select
import sys

from filelock import FileLock
from safetensors import SafetensorError

from agent.materials.passages.embedder import NoEmbedder
from agent.materials.passages.encoder import Encoder
from agent.materials.passages.local import FILES, REPOSITORY, folder, is_fetched

IDLE_SECONDS = 1800


def main() -> None:
    os.nice(5)  # answers come first
    try:
        encoder = _load()
    except NoEmbedder as error:
        print(json.dumps({"error": str(error)}), flush=True)
        return
    while select.select([sys.stdin], [], [], IDLE_SECONDS)[0] and (line := sys.stdin.readline()):
        vectors = encoder.encode(json.loads(line))
        print(json.dumps({"vectors": base64.b64encode(vectors.tobytes()).decode()}), flush=True)


def _load() -> Encoder:
    if not is_fetched():
        _fetch()
    try:
        return Encoder(folder())
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise NoEmbedder(f"The embedder in {folder()} is damaged. Delete that folder to fetch it again.") from error


def _fetch() -> None:
    """A file takes its place only once it is whole."""
    import httpx2
    from huggingface_hub import hf_hub_download

    try:
        folder().mkdir(parents=True, exist_ok=True)
        with FileLock(folder() / "download.lock"):
            for fragment in folder().rglob("*.incomplete"):
                fragment.unlink()
            for name in FILES:
                hf_hub_download(REPOSITORY, name, local_dir=folder())
    except (httpx2.HTTPError, OSError, RuntimeError, ValueError) as error:
        raise NoEmbedder(
            f"The embedder cannot be fetched ({type(error).__name__}). Check the network and the free disk space. "
            "HF_ENDPOINT can name a mirror of the Hugging Face hub, and MULLOVER_EMBEDDER another model or `off`."
        ) from error


if __name__ == "__main__":
    main()
