"""Everything that is known about one model before it is called."""

import json
import re
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, NonNegativeFloat, PositiveFloat, PositiveInt, SecretStr, field_validator

from agent.models.profiles import EMBEDDED, PROFILES

_THINKING_OFF = re.compile(r'"type": "disabled"|effort": "none"|"(?:enable_thinking|think|enabled)": false')
_KNOWN_TO_THINK = re.compile(r"thinking|reason|qwq|qwen3|\br1\b|gemini-[3-9]|gpt-oss|magistral", re.IGNORECASE)


class ModelOptions(BaseModel):
    """What an entry of models.toml may set."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True, str_strip_whitespace=True)

    provider: str | None = None
    base_url: str = ""
    model: str = ""
    key_variable: str = ""
    extra_body: dict[str, Any] = {}
    stream: bool | None = None  # None streams where that helps
    tools: bool = True
    timeout: PositiveFloat | None = None  # seconds that a try may stay silent
    max_tokens: PositiveInt | None = None  # the most that a call may write, thinking included
    proxy: str | None = None
    window: PositiveInt = 32_768
    vision: bool = False
    concurrency: PositiveInt = 2048
    input_price: NonNegativeFloat | None = None  # US dollars for a million tokens
    cached_price: NonNegativeFloat | None = None
    output_price: NonNegativeFloat | None = None

    @field_validator("provider")
    @classmethod
    def _lower_case(cls, provider: str | None) -> str | None:
        return provider and provider.lower()

    @field_validator("base_url")
    @classmethod
    def _web_address(cls, url: str) -> str:
        address = urlsplit(url)
        if url and (address.scheme not in ("http", "https") or not address.hostname or address.port == 0):
            raise ValueError("it must be an address such as https://api.example.com/v1")
        return address._replace(path=address.path.rstrip("/").removesuffix("/chat/completions")).geturl()


class ModelSpec(ModelOptions):
    name: str
    api_key: SecretStr | None = None
    entry: str | None = None  # where in models.toml its settings are

    thinks: bool = False  # it may think before it replies, so a small token cap would starve it
    prefills: bool = False  # it continues a trailing assistant message
    constrained_json: bool = False  # it writes the JSON that is asked for only when a schema holds it to that
    settles: bool = True  # it can tell which of two workings is mistaken; otherwise a further program decides
    narrow_temperature: bool = False  # 0.01 to 0.99 only, with `do_sample` for greedy decoding
    cap_field: str = "max_tokens"
    responses: bool = False  # it is called through OpenAI's Responses API
    truncates: bool = False  # its server drops what exceeds the window, without a word

    patience: float = 570  # seconds in which a failing call is given up, with all its tries
    stated: frozenset[str] = frozenset()  # the fields that the operator set
    listed: frozenset[str] = frozenset()  # the fields that came from the provider's list of models
    panel: tuple["ModelSpec", ...] = ()  # the members, if this stands for several models

    @property
    def members(self) -> tuple["ModelSpec", ...]:
        return self.panel or (self,)

    @property
    def embedded(self) -> bool:
        return any(member.provider == EMBEDDED for member in self.members)

    @property
    def has_known_cost(self) -> bool:
        """OpenRouter says what each call cost, and the embedded model costs nothing."""
        return self.input_price is not None or self.provider == "openrouter" or self.embedded

    @property
    def window_is_known(self) -> bool:
        return "window" in {*self.stated, *self.listed, *PROFILES.get(self.provider or "", {})}

    @property
    def thinking_on(self) -> bool:
        """Whether to expect thinking, before any reply has shown it."""
        thinks = self.thinks or bool(_KNOWN_TO_THINK.search(self.model))
        return thinks and not _THINKING_OFF.search(json.dumps(self.extra_body, default=str))

    def setting(self, field: str) -> str:
        """Where the operator sets this field."""
        return setting_name(field, self.entry)

    def cost(self, input_tokens: int, cached_tokens: int, output_tokens: int) -> float | None:
        if self.input_price is None or self.output_price is None:
            return None
        cached_price = self.input_price if self.cached_price is None else self.cached_price
        input_cost = (input_tokens - cached_tokens) * self.input_price + cached_tokens * cached_price
        return (input_cost + output_tokens * self.output_price) / 1e6


def setting_name(field: str, entry: str | None) -> str:
    return f"`{field}` of [{entry}] in models.toml" if entry else f"LLM_{field.upper()}"
