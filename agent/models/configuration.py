"""Turning the LLM_* settings and models.toml into specs."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import ValidationError

from agent.errors import MulloverError
from agent.models.profiles import EMBEDDED, PROFILES, provider_at
from agent.models.spec import ModelOptions, ModelSpec, setting_name
from agent.system.proxy import proxy_for

Fields = dict[str, Any]

_ENDPOINT = ("provider", "base_url")
_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class Configuration:
    def __init__(
        self, default: Mapping[str, object], file: Path | None, environment: Mapping[str, str], patience: float
    ) -> None:
        self._environment = environment
        self._patience = patience
        self._key = str(default.get("api_key") or "").strip()
        self._settings = _checked({field: value for field, value in default.items() if field != "api_key"}, None)
        self._entries = _read(file) if file else {}
        self._chosen = self._split(self._settings.get("model", ""))
        self.named = {name: self._from_entry(name) for name in self._entries}
        self._defaults = {spec.name: spec for spec in map(self._default, self._chosen)}

    def members(self, name: str | None) -> list[ModelSpec]:
        """The one model that a name stands for, or the several of `a+b+c`."""
        if name is None or name == "+".join(self._defaults):
            return list(self._defaults.values())
        return [self._member(member) for member in self._split(name)]

    def _split(self, name: str) -> list[str]:
        members = [member.strip() for member in name.split("+")]
        if name in self._entries or not all(members):  # such as command-r+
            return [name]
        return list(dict.fromkeys(members))

    def _default(self, name: str) -> ModelSpec:
        if name in self.named:
            return self.named[name]
        if name == EMBEDDED and len(self._chosen) > 1:
            return self._build({"provider": EMBEDDED}, None)
        return self._from_settings(self._settings | ({"model": name} if name else {}))

    def _member(self, name: str) -> ModelSpec:
        if spec := self._defaults.get(name) or self.named.get(name):
            return spec
        if name == EMBEDDED:
            return self._build({"provider": EMBEDDED}, None)
        # Prices belong to one model, so another on the same endpoint has none.
        changes = {"name": name, "model": name, "input_price": None, "cached_price": None, "output_price": None}
        spec = next(iter(self._defaults.values())).model_copy(update=changes)
        self._require_model(spec)
        return spec

    def _from_settings(self, settings: Fields) -> ModelSpec:
        if not _has_endpoint(settings):
            if self._key or "model" in settings:
                raise MulloverError(
                    f"{'LLM_API_KEY' if self._key else 'LLM_MODEL'} is set, but not where to send requests. "
                    f"Set LLM_PROVIDER ({', '.join(PROFILES)}) or LLM_BASE_URL."
                )
            settings = settings | {"provider": EMBEDDED}
        return self._build(settings, None)

    def _from_entry(self, name: str) -> ModelSpec:
        fields, settings = self._entries[name], self._settings
        if not _has_endpoint(fields):
            if not _has_endpoint(settings):
                raise MulloverError(f"[{name}] in models.toml needs a `provider` or a `base_url`.")
            shared = {field: settings[field] for field in (*_ENDPOINT, "proxy") if field in settings}
            fields = shared | {"model": name} | fields
        if name in self._chosen:
            tuning = {field: value for field, value in settings.items() if field not in (*_ENDPOINT, "model")}
            fields = tuning | fields
        return self._build(fields, name)

    def _build(self, fields: Fields, entry: str | None) -> ModelSpec:
        provider = fields.get("provider") or provider_at(fields["base_url"])
        profile = PROFILES.get(provider or "", {})
        merged = {"model": ""} | profile | fields
        merged["provider"] = provider
        merged["base_url"] = _completed(merged.get("base_url", ""), provider)
        merged["extra_body"] = profile.get("extra_body", {}) | fields.get("extra_body", {})
        variable, key = self._find_key(fields, profile, entry)
        if not (key.isascii() and key.isprintable()):
            raise MulloverError(f"{variable} holds characters that no key has. Paste it again.")
        merged |= {"key_variable": variable, "api_key": key or None}
        merged |= {"stated": frozenset(fields), "patience": self._patience}
        spec = ModelSpec(name=entry or merged["model"], entry=entry, **merged)
        self._require_model(spec)
        return spec

    def _find_key(self, fields: Fields, profile: Fields, entry: str | None) -> tuple[str, str]:
        """The variable that should hold the key, and its value. A key goes only to the address it is meant for."""
        if fields.get("provider") == EMBEDDED:
            return "", ""
        if variable := fields.get("key_variable"):
            return variable, self._environment.get(variable, "").strip()
        usual = profile.get("key_variable", "") if provider_at(_address(fields)) else ""
        usual_key = self._environment.get(usual, "").strip()
        if _address(fields) == _address(self._settings) and (self._key or not usual_key):
            return "LLM_API_KEY", self._key
        return usual or setting_name("key_variable", entry), usual_key

    def _require_model(self, spec: ModelSpec) -> None:
        if not spec.model:
            raise MulloverError(f"Set {spec.setting('model')} to the id of a model that the endpoint serves.")
        is_local = spec.model == EMBEDDED or spec.model.endswith(".gguf") or _REPOSITORY.fullmatch(spec.model)
        if spec.embedded and not is_local:
            choices = f", or one of {', '.join(self._entries)} from models.toml" if self._entries else ""
            raise MulloverError(
                f"There is no model called {spec.model}. The embedded provider takes a SmolLM repository or a "
                f".gguf file{choices}. For a hosted model, set LLM_PROVIDER or LLM_BASE_URL."
            )


def _completed(base_url: str, provider: str | None) -> str:
    """Ollama's own docs give its address without the /v1 under which it speaks OpenAI's protocol."""
    address = urlsplit(base_url)
    if "ollama" in (provider, provider_at(base_url)) and address.path in ("", "/api", "/api/chat"):
        return address._replace(path="/v1").geturl()
    return base_url


def _has_endpoint(fields: Fields) -> bool:
    return any(field in fields for field in _ENDPOINT)


def _address(fields: Fields) -> str:
    return str(fields.get("base_url") or PROFILES.get(fields.get("provider", ""), {}).get("base_url", ""))


def _read(file: Path) -> dict[str, Fields]:
    try:
        tables = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise MulloverError(f"Cannot read {file} (MULLOVER_MODELS_FILE) as UTF-8 TOML: {error}") from error
    for name, table in tables.items():
        if not isinstance(table, dict):
            raise MulloverError(f"`{name}` in {file} must stand under a model's name, such as [fast].")
    return {name: _checked(table, name) for name, table in tables.items()}


def _checked(fields: Mapping[str, object], entry: str | None) -> Fields:
    """The fields that are set, in their proper types."""
    try:
        options = ModelOptions.model_validate(
            {name: value for name, value in fields.items() if value not in ("", None)}
        )
    except ValidationError as error:
        problem = error.errors()[0]
        reason = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            reason = (
                f"there is no such field. The fields are {', '.join(ModelOptions.model_fields)}. "
                'A name with a dot needs quotes, as in ["glm-4.7"]'
            )
        raise MulloverError(f"Check {setting_name(str(problem['loc'][0]), entry)}: {reason}.") from None
    if options.provider and options.provider not in PROFILES:
        raise MulloverError(
            f"{setting_name('provider', entry)} must be one of {', '.join(PROFILES)}. "
            f"For any other, leave it out and set {setting_name('base_url', entry)}."
        )
    if options.key_variable and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", options.key_variable):
        raise MulloverError(
            f"{setting_name('key_variable', entry)} takes the name of a variable, such as MY_API_KEY, not the key."
        )
    if (options.input_price is None) != (options.output_price is None):
        raise MulloverError(f"[{entry}] in models.toml needs both `input_price` and `output_price`, or neither.")
    if options.proxy:
        try:
            proxy_for(options.base_url, options.proxy)
        except MulloverError as error:
            raise MulloverError(f"{setting_name('proxy', entry)} cannot be used. {error}") from None
    return options.model_dump(exclude_unset=True)
