"""Named datasets, fetched once from their publishers on the Hugging Face hub."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from agent.errors import DatasetError
from agent.evals.datasets.formats.by_suffix import PLAIN_SUFFIXES, suffix_of
from agent.evals.datasets.limits import check_size
from agent.evals.datasets.merging import TEST_SPLIT, is_data_file
from agent.text.language import Phrase

TIMEOUT = 10


@dataclass(frozen=True, slots=True)
class HubDataset:
    about: Phrase
    repository: str
    folder: str = ""  # that holds its test split


DATASETS = {
    "general365": HubDataset(Phrase("hard general reasoning", "高难度通用推理题"), "meituan-longcat/General365_Public"),
    "gsm8k": HubDataset(Phrase("school maths in words", "小学数学应用题"), "openai/gsm8k", "main/"),
    "mmlu-pro": HubDataset(Phrase("multiple choice in many subjects", "多学科选择题"), "TIGER-Lab/MMLU-Pro", "data/"),
    "math500": HubDataset(Phrase("competition maths", "数学竞赛题"), "HuggingFaceH4/MATH-500"),
}


def fetch(name: str) -> list[Path]:
    """The files of the dataset's test split. Once they are all here, the hub is not asked again."""
    import httpx2
    from huggingface_hub import cached_assets_path, constants
    from huggingface_hub.errors import HfHubHTTPError

    repository, folder = DATASETS[name].repository, DATASETS[name].folder
    try:
        receipt = cached_assets_path("mullover", "datasets", assets_dir=constants.HF_ASSETS_CACHE) / f"{name}.json"
        with suppress(FileNotFoundError, ValueError):
            files = [Path(file) for file in json.loads(receipt.read_text())]
            if all(file.is_file() for file in files):
                return files
        files = _download(repository, folder)
        receipt.write_text(json.dumps([str(file) for file in files]))
        return files
    except HfHubHTTPError as error:
        raise _failure(repository, f"the Hugging Face hub answered {error.response.status_code}") from error
    except OSError as error:
        raise _failure(repository, error.strerror or "the Hugging Face hub is out of reach") from error
    except (httpx2.HTTPError, ValueError) as error:
        raise _failure(repository, "the Hugging Face hub is out of reach") from error


def _download(repository: str, folder: str) -> list[Path]:
    from huggingface_hub import HfApi

    hub = HfApi()
    listing = hub.dataset_info(repository, files_metadata=True, timeout=TIMEOUT)
    sizes = {file.rfilename: file.size or 0 for file in listing.siblings or () if file.rfilename.startswith(folder)}
    if not (files := _test_split(list(sizes))):
        raise _failure(repository, "it has no file in a format that can be read")
    check_size(size=sum(sizes[file] for file in files))
    return [Path(hub.hf_hub_download(repository, file, repo_type="dataset", revision=listing.sha)) for file in files]


def _test_split(files: list[str]) -> list[str]:
    """The data files named for the test split, or all of them if none is, in one format only."""
    data = sorted(filter(is_data_file, files))
    split = [file for file in data if TEST_SPLIT.search(file)] or data
    preferred = min(map(suffix_of, split), key=PLAIN_SUFFIXES.index, default=None)
    return [file for file in split if suffix_of(file) == preferred]


def _failure(repository: str, cause: str) -> DatasetError:
    return DatasetError(
        f"Could not fetch {repository}: {cause}. Try again, set HF_ENDPOINT to a mirror, or download its test split "
        f"from https://huggingface.co/datasets/{repository} and pass the file: by its path in the terminal, "
        "or attached to /eval in chat."
    )
