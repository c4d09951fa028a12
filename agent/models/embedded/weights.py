"""Finding the embedded model's GGUF file: on disk, ready-made on the hub, or converted from the original weights."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from agent.errors import MulloverError
from agent.models.profiles import EMBEDDED

Announce = Callable[[str], None]


@dataclass(frozen=True)
class WeightsSource:
    repository: str
    file: str | None = None  # a ready-made GGUF file; None to convert the repository's weights

    @property
    def path(self) -> Path:
        return folder_of(self.repository) / (self.file or "Q4_0.gguf")


DEFAULT_ORIGINS = (
    WeightsSource("ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf"),
    WeightsSource("HuggingFaceTB/SmolLM3-3B"),
    WeightsSource("HuggingFaceTB/SmolLM2-1.7B-Instruct"),
)
_SHARD_INDEX = "model.safetensors.index.json"
_OPTIONAL_PARTS = ("tokenizer_config.json", "chat_template.jinja", "chat_template.json", _SHARD_INDEX)


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mullover" / "models"


def folder_of(repository: str) -> Path:
    return cache_folder() / repository.replace("/", "--")


def fetch(model: str, announce: Announce) -> tuple[str, Path]:
    """The name of the model that will run, and its file."""
    if model.endswith(".gguf"):
        path = Path(model).expanduser()
        if not path.is_file():
            raise MulloverError(f"The embedded model's file {path} does not exist. Check the path.")
        return path.name, path
    origins = DEFAULT_ORIGINS if model == EMBEDDED else (WeightsSource(model),)
    origin = _cached(origins) or _download_first(origins, announce)
    return origin.repository, origin.path


def _cached(origins: tuple[WeightsSource, ...]) -> WeightsSource | None:
    return next((origin for origin in origins if origin.path.is_file()), None)


def _download_first(origins: tuple[WeightsSource, ...], announce: Announce) -> WeightsSource:
    import httpx2

    try:
        with _alone(announce):
            if origin := _cached(origins):
                return origin
            for origin in origins:
                if _is_served(origin):
                    _download(origin, announce)
                    return origin
    except (httpx2.HTTPError, OSError, RuntimeError) as error:
        raise MulloverError(
            f"Cannot fetch the embedded model into {cache_folder()} ({type(error).__name__}). Check the network and "
            "the free disk space, and try again; HF_ENDPOINT can name a mirror of the Hugging Face hub."
        ) from error
    names = " or ".join(origin.repository for origin in origins)
    raise MulloverError(f"The Hugging Face hub does not serve {names}. Check the name, and HF_ENDPOINT if it is set.")


@contextmanager
def _alone(announce: Announce) -> Iterator[None]:
    cache_folder().mkdir(parents=True, exist_ok=True)
    lock = FileLock(cache_folder() / "download.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        announce("Waiting for another process that is fetching a model.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _is_served(origin: WeightsSource) -> bool:
    """Only a plain no moves on to the next origin: a passing failure must not install a weaker model for good."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    try:
        get_hf_file_metadata(hf_hub_url(origin.repository, origin.file or "config.json"))
    except HfHubHTTPError as error:
        if error.response.status_code in (401, 403, 404):
            return False
        raise
    return True


def _download(origin: WeightsSource, announce: Announce) -> None:
    from huggingface_hub import hf_hub_download

    from agent.models.embedded.convert import convert, read_config

    # Files that arrived whole stay here through an interruption. The model takes its place only once it is complete.
    staging = origin.path.parent / "partial"
    for fragment in staging.rglob("*.incomplete"):
        fragment.unlink()
    announce(f"Downloading {origin.repository} to {origin.path.parent}. This happens once.")
    if origin.file:
        finished = Path(hf_hub_download(origin.repository, origin.file, local_dir=staging))
    else:
        hf_hub_download(origin.repository, "config.json", local_dir=staging)
        read_config(staging)  # refuse another family of model before fetching gigabytes of it
        _download_parts(origin.repository, staging)
        finished = staging / "converted.gguf"
        convert(staging, finished, origin.repository)
    finished.replace(origin.path)
    shutil.rmtree(staging)


def _download_parts(repository: str, folder: Path) -> None:
    """By name, since not every mirror lists a repository's files."""
    from huggingface_hub import hf_hub_download

    optional = [name for name in _OPTIONAL_PARTS if _is_served(WeightsSource(repository, name))]
    for name in ("tokenizer.json", *optional):
        hf_hub_download(repository, name, local_dir=folder)
    is_sharded = _SHARD_INDEX in optional
    shards = json.loads((folder / _SHARD_INDEX).read_bytes())["weight_map"].values() if is_sharded else ()
    for name in sorted(set(shards)) or ["model.safetensors"]:
        hf_hub_download(repository, name, local_dir=folder)
