import asyncio
import io
import json
from collections import Counter

import pyarrow
import pyarrow.parquet
import pytest
from huggingface_hub import constants

from agent.errors import DatasetError
from agent.evals.builtin import generate
from agent.evals.datasets import load, sample
from agent.evals.types import AnswerKind, Dataset, Item
from tests.fakes.hub import FakeHub

CSV = "question,answer\nOne?,1\nTwo?,2\nThree?,3\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "private.csv").write_text(CSV)
    folder = tmp_path / "datasets"
    (folder / "team").mkdir(parents=True)
    (folder / "quiz.csv").write_text(CSV)
    (folder / "team" / "quiz.csv").write_text(CSV)
    (folder / "link.csv").symlink_to(tmp_path / "private.csv")
    (folder / "up").symlink_to(tmp_path)
    (folder / "loop.csv").symlink_to(folder / "loop.csv")
    return folder


def test_builtin_is_small_unless_a_limit_is_given():
    assert load("builtin").items == tuple(generate(24, seed=0))
    assert load("Builtin", seed=3, limit=40).items == tuple(generate(40, seed=3))


@pytest.mark.parametrize("source", ["quiz.csv", "team/quiz.csv"])
def test_a_file_in_the_folder(folder, source):
    dataset = load(source, folder=folder, limit=2)

    assert (dataset.name, len(dataset.items)) == ("quiz.csv", 2)


@pytest.mark.parametrize(
    "source",
    ["private.csv", "../private.csv", "team/../quiz.csv", "link.csv", "up/private.csv", "loop.csv", "up", "", "a\0"],
)
def test_chat_reaches_nothing_else(folder, source):
    with pytest.raises(
        DatasetError, match=r"There is no dataset.*gsm8k.*folder \('quiz.csv', 'team'\).*attached"
    ) as refusal:
        load(source, folder=folder)
    assert str(folder.parent) not in str(refusal.value)


def test_only_the_terminal_takes_a_path(folder):
    path = str(folder.parent / "private.csv")

    assert len(load(path, anywhere=True).items) == len(load("quiz.csv", folder=folder, anywhere=True).items) == 3
    with pytest.raises(DatasetError, match="There is no dataset"):
        load(path, folder=folder)


def test_a_sample_is_seeded_proportional_and_in_order():
    categories = ["common"] * 150 + ["rare"] + ["usual"] * 50
    dataset = Dataset("set", tuple(Item(str(n), "Q?", "1", category=name) for n, name in enumerate(categories)))
    chosen = sample(dataset, 21, seed=1)

    assert Counter(item.category for item in chosen.items) == {"common": 15, "usual": 5, "rare": 1}
    assert list(chosen.items) == sorted(chosen.items, key=dataset.items.index)
    assert chosen.items == sample(dataset, 21, seed=1).items != sample(dataset, 21, seed=2).items
    assert set(sample(dataset, 5, seed=1).items) < set(chosen.items)
    assert chosen.notes == ("Sampled 21 of 201 items with seed 1.",)
    assert sample(dataset, 201, seed=1) == sample(dataset, None, seed=1) == dataset


def parquet(**row):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row]), file)
    return file.getvalue()


def general365(item_id):
    return parquet(id=item_id, question="Far?", answer="2.5", answer_type="number", float_round=1)


@pytest.fixture
async def hub(monkeypatch, tmp_path):
    repositories = {
        "openai/gsm8k": {
            "main/test-00000-of-00001.parquet": parquet(question="Sum?", answer="2 + 2\n#### 4"),
            "main/train-00000-of-00001.parquet": b"unwanted",
            "socratic/test-00000-of-00001.parquet": b"unwanted",
        },
        "TIGER-Lab/MMLU-Pro": {
            "data/test-00000-of-00001.parquet": parquet(
                question_id=70, question="Pick?", options=["x", "y"], answer="B", answer_index=1, category="law"
            ),
            "data/validation-00000-of-00001.parquet": b"unwanted",
        },
        "HuggingFaceH4/MATH-500": {
            "README.md": b"unwanted",
            "test.jsonl": json.dumps({"problem": "Root?", "answer": "i", "level": 2, "unique_id": "t/1"}).encode(),
        },
        "meituan-longcat/General365_Public": {
            "dataset_infos.json": b"unwanted",
            "any/name-1.parquet": general365("6"),
            "any/name-2.parquet": general365("6-1"),
        },
    }
    async with FakeHub(datasets=repositories) as hub:
        # huggingface_hub reads HF_ENDPOINT and HF_HOME into these when it is imported.
        monkeypatch.setattr(constants, "ENDPOINT", hub.url)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        yield hub


@pytest.mark.parametrize(
    ("name", "items"),
    [
        ("gsm8k", [Item("1", "Sum?", "4")]),
        ("mmlu-pro", [Item("70", "Pick?", "B", ("x", "y"), "law")]),
        ("math500", [Item("t/1", "Root?", "i", difficulty="2")]),
        ("general365", [Item(n, "Far?", "2.5", kind=AnswerKind.NUMBER, decimals=1, group="6") for n in ("6", "6-1")]),
    ],
)
async def test_a_named_dataset_is_fetched_once(hub, name, items):
    dataset = await asyncio.to_thread(load, name)
    hub.status = 503

    assert (dataset.name, list(dataset.items), dataset.general365) == (name, items, name == "general365")
    assert len(hub.downloads) == len(items)
    assert await asyncio.to_thread(load, name.upper()) == dataset


async def test_half_a_dataset_is_never_taken_for_the_whole(hub, tmp_path):
    await asyncio.to_thread(load, "general365")
    next(tmp_path.glob("hub/**/name-2.parquet")).unlink()

    assert len((await asyncio.to_thread(load, "general365")).items) == 2


async def test_a_failing_hub_is_reported_with_the_way_round_it(hub):
    hub.status = 503

    with pytest.raises(DatasetError, match=r"openai/gsm8k: .* answered 503.*HF_ENDPOINT.*pass the file"):
        await asyncio.to_thread(load, "gsm8k")


async def test_a_hub_out_of_reach_is_reported(hub, monkeypatch):
    async with FakeHub() as stopped:
        monkeypatch.setattr(constants, "ENDPOINT", stopped.url)

    with pytest.raises(DatasetError, match=r"out of reach.*pass the file"):
        await asyncio.to_thread(load, "math500")


async def test_a_url_is_never_fetched(hub):
    with pytest.raises(DatasetError, match="There is no dataset"):
        await asyncio.to_thread(load, f"{hub.url}/datasets/HuggingFaceH4/MATH-500/resolve/main/test.jsonl")
    assert hub.downloads == []
