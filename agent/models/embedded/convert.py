"""Converting SmolLM2 or SmolLM3 weights to a 4-bit GGUF file for llama.cpp."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track

from agent.errors import MulloverError

# By the hub's model type: llama.cpp's architecture, and its name for the rule that splits text into words.
_FAMILIES = {"llama": (gguf.MODEL_ARCH.LLAMA, "smollm"), "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "llama-bpe")}
_SMOLLM2_VOCABULARY = 49_152  # other Llama models split text differently, and would convert into nonsense
_NOT_SMOLLM = "Only SmolLM2 and SmolLM3 repositories with bfloat16 weights can be converted. Download a .gguf file."
_ROWS_AT_ONCE = 4096


def read_config(folder: Path) -> dict[str, Any]:
    config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
    family = config.get("model_type")
    if family not in _FAMILIES or (family == "llama" and config.get("vocab_size") != _SMOLLM2_VOCABULARY):
        raise MulloverError(_NOT_SMOLLM)
    return config


def convert(folder: Path, target: Path, name: str) -> None:
    config = read_config(folder)
    architecture, splitter = _FAMILIES[config["model_type"]]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    writer.add_name(name)
    _add_shape(writer, config)
    _add_tokenizer(writer, folder, splitter)

    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    tensors = [tensor for file in sorted(folder.glob("model*.safetensors")) for tensor in _tensors_in(file)]
    if not tensors:
        raise MulloverError(_NOT_SMOLLM)
    for tensor, bits in track(tensors, "Converting", console=Console(stderr=True)):
        if tensor.endswith("q_proj.weight"):
            bits = _pair_rotary_halves(bits, config["num_attention_heads"])
        elif tensor.endswith("k_proj.weight"):
            bits = _pair_rotary_halves(bits, config["num_key_value_heads"])
        kind = _precision(tensor, bits)
        writer.add_tensor(str(names.get_name(tensor, try_suffixes=(".weight",))), _quantize(bits, kind), raw_dtype=kind)

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, splitter: str) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    ids: dict[str, int] = tokenizer["model"]["vocab"]
    kinds = {}
    for token in tokenizer["added_tokens"]:
        ids[token["content"]] = token["id"]
        kinds[token["content"]] = gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
    tokens = sorted(ids, key=ids.__getitem__)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.get(token, gguf.TokenType.NORMAL) for token in tokens])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _tensors_in(file: Path) -> Iterator[tuple[str, NDArray[np.uint16]]]:
    """Each tensor of a safetensors file as raw bfloat16, which NumPy has no type for. Nothing is read yet."""
    raw = np.memmap(file, mode="r")
    start = 8 + int(raw[:8].view("<u8")[0])
    header = json.loads(raw[8:start].tobytes())
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            raise MulloverError(_NOT_SMOLLM)
        low, high = entry["data_offsets"]
        yield name, raw[start + low : start + high].view("<u2").reshape(entry["shape"])


def _pair_rotary_halves(weight: NDArray[np.uint16], heads: int) -> NDArray[np.uint16]:
    """The hub stores a head's rotary halves apart; llama.cpp wants them interleaved."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def _precision(name: str, weight: NDArray[np.uint16]) -> gguf.GGMLQuantizationType:
    """Norms stay exact. The embedding doubles as the output layer, so it keeps 8 bits."""
    if weight.ndim == 1:
        return gguf.GGMLQuantizationType.F32
    return gguf.GGMLQuantizationType.Q8_0 if "embed_tokens" in name else gguf.GGMLQuantizationType.Q4_0


def _quantize(bits: NDArray[np.uint16], kind: gguf.GGMLQuantizationType) -> NDArray[Any]:
    """In slices, since SmolLM3's embedding would take a gigabyte as float32."""
    slices = (bits[start : start + _ROWS_AT_ONCE] for start in range(0, len(bits), _ROWS_AT_ONCE))
    return np.concatenate([gguf.quantize((rows.astype("<u4") << 16).view("<f4"), kind) for rows in slices])
