import asyncio
import json
from contextlib import aclosing
from pathlib import Path

import gguf
import httpx
import numpy as np
import pytest

from agent.errors import ModelError, MulloverError
from agent.models.catalog import Models
from agent.models.embedded.weights import DEFAULT_ORIGINS, cache_folder, fetch
from agent.models.protocol import Message, Request
from tests.fakes.hub import FakeHub
from tests.fakes.loopback import eventually

READY_MADE, ORIGINAL, SMALLER = DEFAULT_ORIGINS
QUERY_WEIGHTS = np.repeat(np.arange(32, dtype="<f4"), 32).reshape(32, 32)  # each row holds its own number


def tiny_smollm():
    """A repository with one tensor."""
    data = (QUERY_WEIGHTS.view("<u4") >> 16).astype("<u2").tobytes()
    entry = {"dtype": "BF16", "shape": [32, 32], "data_offsets": [0, len(data)]}
    header = json.dumps({"model.layers.0.self_attn.q_proj.weight": entry}).encode()
    sizes = ("max_position_embeddings", "hidden_size", "intermediate_size")
    counts = ("num_hidden_layers", "num_attention_heads", "num_key_value_heads")
    config = {"model_type": "smollm3", "rope_theta": 1e4, "rms_norm_eps": 1e-6}
    tokenizer = {"model": {"vocab": {"a": 0, "b": 1}, "merges": ["a b"]}, "added_tokens": []}
    return {
        "config.json": json.dumps(config | dict.fromkeys(sizes, 32) | dict.fromkeys(counts, 4)).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "model.safetensors": len(header).to_bytes(8, "little") + header + data,
    }


@pytest.fixture
async def hub(monkeypatch, tmp_path):
    served = {READY_MADE.repository: {READY_MADE.file: b"weights"}, ORIGINAL.repository: tiny_smollm()}
    async with FakeHub(served) as hub:
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        # The library reads the variable on import, which is too early for this process.
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", hub.url)
        template = hub.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        yield hub


async def fetched(model="embedded"):
    return await asyncio.to_thread(fetch, model, print)


def kept():
    return [path for path in cache_folder().rglob("*") if path.is_file() and path.name != "download.lock"]


async def test_the_ready_made_file_is_fetched_once_and_then_needs_no_hub(hub, tmp_path):
    first, second = await asyncio.gather(fetched(), fetched())
    hub.status = 500
    assert first == second == await fetched() == (READY_MADE.repository, READY_MADE.path)
    assert READY_MADE.path.read_bytes() == b"weights"
    assert READY_MADE.path.is_relative_to(tmp_path)
    assert (len(hub.downloads), kept()) == (1, [READY_MADE.path])


async def test_original_weights_are_converted_and_deleted(hub):
    del hub.repositories["models"][READY_MADE.repository]
    assert await fetched() == (ORIGINAL.repository, ORIGINAL.path)
    assert kept() == [ORIGINAL.path]
    (tensor,) = gguf.GGUFReader(ORIGINAL.path).tensors
    rows = gguf.dequantize(tensor.data, tensor.tensor_type)[:8, 0]
    assert (tensor.name, list(rows)) == ("blk.0.attn_q.weight", [0, 4, 1, 5, 2, 6, 3, 7])


async def test_shards_and_the_chat_template_come_from_a_mirror_that_lists_no_files(hub):
    files = tiny_smollm() | {"tokenizer_config.json": b'{"add_bos_token": false}', "chat_template.jinja": b"{{ x }}"}
    files["model-1-of-1.safetensors"] = files.pop("model.safetensors")
    files["model.safetensors.index.json"] = json.dumps({"weight_map": {"q": "model-1-of-1.safetensors"}}).encode()
    hub.repositories["models"], hub.lists_files = {ORIGINAL.repository: files}, False
    await fetched()
    converted = gguf.GGUFReader(ORIGINAL.path)
    assert (len(converted.tensors), converted.fields["tokenizer.chat_template"].contents()) == (1, "{{ x }}")


async def test_the_smaller_model_is_the_last_resort(hub):
    hub.repositories["models"] = {SMALLER.repository: tiny_smollm()}
    assert await fetched() == (SMALLER.repository, SMALLER.path)


@pytest.mark.parametrize(("status", "advice"), [(503, "Check the network"), (403, "does not serve")])
async def test_a_hub_that_fails_installs_nothing(hub, status, advice):
    hub.status = status
    with pytest.raises(MulloverError, match=advice):
        await fetched()
    assert kept() == []


async def test_another_family_is_refused_before_its_weights_are_fetched(hub):
    hub.repositories["models"]["other/llama"] = tiny_smollm() | {"config.json": b'{"model_type": "llama"}'}
    with pytest.raises(MulloverError, match="Only SmolLM"):
        await fetched("other/llama")
    assert hub.downloads == [("other/llama", "config.json")]


async def test_an_interrupted_download_is_harmless(hub):
    hub.break_off.add(READY_MADE.file)
    async with aclosing(Models({}, None, {})) as models:
        opening = asyncio.create_task(models.open())
        await eventually(lambda: hub.downloads)
        opening.cancel()
        await asyncio.wait([opening])
    assert not READY_MADE.path.exists()
    hub.break_off.clear()
    await fetched()
    assert (READY_MADE.path.read_bytes(), kept()) == (b"weights", [READY_MADE.path])


@pytest.mark.parametrize(("file", "advice"), [("absent.gguf", "does not exist"), ("damaged.gguf", "cannot load")])
async def test_a_bad_file_gets_one_clear_message(capfd, file, advice):
    await asyncio.to_thread(Path("damaged.gguf").write_text, "Not a model")
    async with aclosing(Models({"provider": "embedded", "model": file}, None, {})) as models:
        with pytest.raises(ModelError, match=f"{advice}.*LLM_MODEL"):
            await models.open()
    assert capfd.readouterr() == ("", "")


async def until_busy(spec, wanted):
    async with httpx.AsyncClient(headers={"Authorization": f"Bearer {spec.api_key.get_secret_value()}"}) as http:
        async with asyncio.timeout(60):
            while True:
                slots = (await http.get(spec.base_url.removesuffix("/v1") + "/slots", timeout=None)).json()
                if any(slot["is_processing"] for slot in slots) == wanted:
                    return slots
                await asyncio.sleep(0.1)


@pytest.mark.embedded
async def test_the_real_server_answers_and_is_replaced_if_it_dies(capfd, caplog):
    caplog.set_level("INFO", "agent.models.wire.client")
    notes = []
    settings = {"provider": "embedded", "model": "HuggingFaceTB/SmolLM2-135M-Instruct"}
    question = Request((Message("user", "What is the capital of France?"),), 0, 100, prefill="France's capital is")
    async with aclosing(Models(settings, None, {}, announce=notes.append)) as models:
        model, same = await asyncio.gather(models.open(), models.open())
        assert model is same
        assert sum(note.startswith("Running") for note in notes) == 1
        completion = await model.complete(question)
        assert completion.text.startswith("France's capital is Paris")
        assert completion.usage.output_tokens > 0
        await model.complete(question)
        assert "Retrying" not in caplog.text

        model._process.kill()
        await model._process.wait()
        assert "Paris" in (await model.complete(question)).text
    assert capfd.readouterr().out == ""


@pytest.mark.embedded
async def test_cancelling_stops_the_real_server_generating():
    settings = {
        "provider": "embedded",
        "model": "HuggingFaceTB/SmolLM2-135M-Instruct",
        "extra_body": {"ignore_eos": True, "max_tokens": 8000},
    }
    async with aclosing(Models(settings, None, {})) as models:
        model = await models.open()
        server = (await model.start()).spec
        call = asyncio.create_task(model.complete(Request((Message("user", "Tell a story."),))))
        await until_busy(server, True)
        call.cancel()
        slots = await until_busy(server, False)
    assert max(slot["next_token"][0]["n_decoded"] for slot in slots if "next_token" in slot) < 4000
