"""The file that lists the servers, in the `mcpServers` form that other MCP clients read too."""

import json
import re
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, PositiveFloat, ValidationError, model_validator

from agent.errors import MulloverError
from agent.tools.outside.secrets import secrets_among

_VARIABLE = re.compile(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}")
_CHAT = re.compile(r"slack:[A-Z0-9]+|telegram:-?[0-9]+")
_FORM = '{"mcpServers": {"NAME": {"command": "…"}}}'


class ServerConfig(BaseModel):
    """Fields that only other clients know are passed over."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    type: Literal["stdio", "http", "streamable-http", "streamableHttp", "streamable_http", "sse"] | None = None
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: Path | None = None
    url: str = Field(default="", validation_alias=AliasChoices("url", "serverUrl"))
    headers: dict[str, str] = {}
    tools: list[str] = []  # offered although they are not marked read-only
    chats: list[str] | None = None  # where its tools are offered; None for everywhere
    about: str = ""  # what a model should know of it
    seconds: PositiveFloat = 60  # for one call
    substituted: list[tuple[str, str]] = []  # the variables that went into it, by name

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError('give either "command" or "url"')
        if self.url and not (urlsplit(self.url).scheme in ("http", "https") and urlsplit(self.url).hostname):
            raise ValueError('"url" must start with http:// or https://')
        if not all(map(_CHAT.fullmatch, self.chats or ())):
            raise ValueError('"chats" must hold ids such as "slack:C0123" or "telegram:-100123"')
        return self

    @property
    def secrets(self) -> list[str]:
        flags = [(flag, value) for flag, value in pairwise(self.args) if flag == "--password"]
        named = [*self.env.items(), *self.headers.items(), *flags, *self.substituted]
        return secrets_among(named, [self.url, *self.args, *self.env.values(), *dict(self.substituted).values()])


def read_configs(file: Path, environment: Mapping[str, str]) -> dict[str, ServerConfig]:
    try:
        listing = json.loads(content if (content := file.read_bytes()).strip() else '{"mcpServers": {}}')
    except OSError as error:
        raise MulloverError(f"{file} cannot be read: {error.strerror}. Check MULLOVER_MCP_FILE.") from None
    except (ValueError, RecursionError) as error:
        raise MulloverError(f"{file} is not JSON: {error}.") from None
    servers = listing.get("mcpServers", listing.get("servers")) if isinstance(listing, dict) else None
    if not isinstance(servers, dict) or not all(isinstance(fields, dict) for fields in servers.values()):
        raise MulloverError(f"{file} must look like {_FORM}. See docs/outside-tools.md.")
    return {
        name: _entry(fields, environment, where=f"{file}, server {name}")
        for name, fields in servers.items()
        if not fields.get("disabled")
    }


def _entry(fields: dict[str, Any], environment: Mapping[str, str], where: str) -> ServerConfig:
    substituted = []

    def value_of(variable: re.Match[str]) -> str:
        default = variable[2] and json.loads(f'"{variable[2]}"')
        value = environment.get(variable[1]) or default
        if value is None:
            raise MulloverError(f"{where}: {variable[1]} is not set. Set it in the environment or in .env.")
        substituted.append((variable[1], value))
        return json.dumps(value)[1:-1]

    expanded = json.loads(_VARIABLE.sub(value_of, json.dumps(fields)))
    try:
        return ServerConfig.model_validate(expanded | {"substituted": substituted})
    except ValidationError as error:
        # Pydantic's own text repeats the value, which may be a secret.
        problem = error.errors()[0]
        parts = (where, *map(str, problem["loc"][:1]), problem["msg"].removeprefix("Value error, "))
        raise MulloverError(f"{': '.join(parts)}.") from None
