"""What a provider's name fills in. Each profile holds defaults for the fields of a `ModelSpec`."""

from typing import Any
from urllib.parse import urlsplit

EMBEDDED = "embedded"
_OLLAMA_PORT = 11434

PROFILES: dict[str, dict[str, Any]] = {
    "zhipu": {
        "base_url": "https://open.bigmodel.cn/api/paas/v4",
        "model": "glm-4.7-flash",
        "key_variable": "ZHIPU_API_KEY",
        "thinks": True,
        "narrow_temperature": True,
    },
    "deepseek": {
        "base_url": "https://api.deepseek.com",
        "model": "deepseek-flash",
        "key_variable": "DEEPSEEK_API_KEY",
        "thinks": True,
    },
    "openai": {
        "base_url": "https://api.openai.com/v1",
        "model": "gpt-6-luna",
        "key_variable": "OPENAI_API_KEY",
        "vision": True,
        "thinks": True,
        "cap_field": "max_completion_tokens",
        "responses": True,
    },
    "openrouter": {
        "base_url": "https://openrouter.ai/api/v1",
        "model": "openrouter/auto",
        "key_variable": "OPENROUTER_API_KEY",
        "thinks": True,
    },
    "ollama": {
        "base_url": "http://localhost:11434/v1",
        "model": "qwen3",
        "window": 4096,
        "truncates": True,
        "concurrency": 4,
        "thinks": True,
    },
    EMBEDDED: {
        "model": EMBEDDED,
        "extra_body": {"chat_template_kwargs": {"enable_thinking": False}},
        "stream": True,  # a busy llama.cpp notices that a call was cancelled only when it writes to it
        "tools": False,
        "timeout": 3600,
        "max_tokens": 2048,
        "window": 8192,
        "concurrency": 4,
        "prefills": True,
        "constrained_json": True,
        "settles": False,
    },
}


def provider_at(base_url: str) -> str | None:
    """The provider whose usual address this is."""
    address = base_url.rstrip("/").removesuffix("/v1")
    for name, profile in PROFILES.items():
        if address and address == profile.get("base_url", "").removesuffix("/v1"):
            return name
    return "ollama" if urlsplit(base_url).port == _OLLAMA_PORT else None
