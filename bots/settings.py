"""Every setting, read from the environment or `.env`. The reference in the docs is generated from here."""

from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from dotenv import load_dotenv
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr, ValidationError, field_validator
from pydantic_core import from_json
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from agent.errors import MulloverError
from agent.strategies import DEFAULT_STRATEGY, STRATEGIES, Budget
from agent.tools.sandbox import SandboxMode

CHAT_RATE = 30

Ids = Annotated[frozenset[str], NoDecode]
Port = Annotated[int, Field(ge=0, le=65535)]


def setting(default: object, description: str) -> Any:
    return Field(default=default, description=description)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_ignore_empty=True, frozen=True)

    llm_provider: str | None = setting(None, "`zhipu`, `deepseek`, `openai`, `openrouter`, `ollama` or `embedded`")
    llm_api_key: SecretStr | None = setting(None, "The provider's key")
    llm_base_url: str | None = setting(None, "Any OpenAI-compatible endpoint")
    llm_model: str | None = setting(None, "A model id, a name from `models.toml`, or a panel such as `a+b`")
    llm_extra_body: Annotated[dict[str, Any] | None, NoDecode] = setting(None, "JSON fields to add to every request")
    llm_stream: bool | None = setting(None, "Stream every reply, or none; otherwise where it helps")
    llm_timeout: PositiveFloat | None = setting(None, "Seconds that a call may stay silent")
    llm_max_tokens: PositiveInt | None = setting(None, "Tokens that one call may write")
    llm_window: PositiveInt | None = setting(None, "The context window in tokens; otherwise from the provider's list")
    llm_vision: bool | None = setting(None, "Whether the model reads images; otherwise from the provider's list")
    llm_proxy: SecretStr | None = setting(None, "An HTTP or SOCKS proxy for the model, or `none`")
    mullover_models_file: Path | None = setting(None, "Named models; `models.toml` is read if it exists")
    mullover_checker: str | None = setting(None, "The model that checks answers, if not the one that gives them")
    mullover_judge: str | None = setting(None, "The model that grades open text in evals, if not the default one")
    mullover_fallback: str | None = setting(None, "The model that answers in chat when the usual one fails")
    mullover_transcriber: str | None = setting(
        None, "The model that transcribes voice messages, such as `gpt-transcribe`"
    )

    mullover_strategy: str = setting(DEFAULT_STRATEGY, "`direct`, `cot`, `reflect`, `vote` or `verified`")
    mullover_max_calls: PositiveInt = setting(Budget.calls, "Model calls for one question")
    mullover_max_tokens: PositiveInt = setting(Budget.tokens, "Tokens for one question")
    mullover_max_seconds: PositiveFloat | None = setting(
        None, "Seconds for one question: 600, or 3,600 on the embedded model"
    )
    mullover_max_attempts: PositiveInt = setting(Budget.attempts, "Attempts that `reflect` may make")
    mullover_timezone: ZoneInfo | None = setting(
        None, "Such as `Asia/Shanghai`, for today's date and daily budgets; otherwise the machine's"
    )

    mullover_sandbox: SandboxMode = setting(
        "auto", "Where programs run: `auto`, `jail` (refuse to start without it) or `monty`"
    )
    mullover_mcp_file: Path | None = setting(None, "MCP servers, as `mcpServers` JSON; `mcp.json` is read if it exists")

    mullover_search: str = setting("off", "`webpilot`, `zhipu`, `searxng`, `tavily`, `brave`, `wikipedia` or `off`")
    search_api_key: SecretStr | None = setting(None, "The search service's key")
    search_url: str | None = setting(None, "SearXNG's address, or another address for any back end")
    search_contact: str | None = setting(None, "Your email address or site, which Wikipedia asks for")

    mullover_links: bool = setting(True, "Open the links that people paste; `off` stops it")
    mullover_link_hosts: str = setting(
        "", "Private hosts, `*.domains`, addresses or networks that links may lead to, comma-separated"
    )
    mullover_library_dir: Path | None = setting(None, "A folder that the library for everyone is kept in step with")
    mullover_embedder: str = setting(
        "embedded", "For searching documents by meaning: a model behind an `/embeddings` endpoint, or `off`"
    )

    telegram_bot_token: SecretStr | None = setting(None, "Starts the Telegram bot")
    telegram_webhook_url: str | None = setting(
        None, "The public address of `/telegram/webhook`; otherwise it polls, and `none` first removes a webhook"
    )
    telegram_webhook_secret: SecretStr | None = setting(None, "The webhook's secret; otherwise made from the token")
    telegram_proxy: SecretStr | None = setting(None, "An HTTP or SOCKS proxy for Telegram, or `none`")
    telegram_api_url: str | None = setting(None, "Another API server: the part before `/bot`")
    slack_bot_token: SecretStr | None = setting(None, "Starts the Slack bot")
    slack_app_token: SecretStr | None = setting(None, "For Socket Mode")
    slack_signing_secret: SecretStr | None = setting(None, "For HTTP, at `/slack/events`")
    slack_api_url: str | None = setting(None, "Another API server, ending in `/api/`")
    mullover_api_keys: SecretStr | None = setting(None, "Comma-separated keys that turn on `/v1/chat/completions`")

    mullover_admins: Ids = setting(frozenset(), "Comma-separated ids, such as `slack:U123,telegram:42`")
    mullover_allow: Ids = setting(frozenset(), "Ids of people and groups who may ask")
    mullover_user_rate: NonNegativeInt | None = setting(
        None, f"Questions a minute for each person or API key; otherwise {CHAT_RATE} in chat. `0` is no limit"
    )
    mullover_user_daily_tokens: PositiveInt | None = setting(None, "Tokens a day for each person")
    mullover_user_daily_cost: PositiveFloat | None = setting(None, "US dollars a day for each person")
    mullover_daily_tokens: PositiveInt | None = setting(None, "Tokens a day for everyone's questions")
    mullover_daily_cost: PositiveFloat | None = setting(None, "US dollars a day for everyone's questions")

    mullover_data_dir: Path = setting(Path("data"), "Where SQLite lives")
    mullover_datasets_dir: Path | None = setting(
        None, "Files that `/eval` may name; otherwise `datasets` in the data folder"
    )
    database_url: SecretStr | None = setting(None, "A `postgresql://` or `postgres://` URL, instead of SQLite")
    mullover_retention_days: PositiveFloat | None = setting(None, "Erase stored content after this many days")
    port: Port = setting(8080, "The HTTP port, for `/healthz`, deliveries and the API")
    mullover_metrics_port: Port | None = setting(None, "Serve `/metrics` on this port, which may be `PORT`")
    mullover_concurrency: PositiveInt | None = setting(
        None, "Questions that one process runs at once: 16, or fewer on the embedded model"
    )
    mullover_memory: Annotated[int, Field(ge=500)] | None = setting(
        None, "Megabytes for one process and all that it starts: 4,000, or 8,000 on the embedded model"
    )
    mullover_queue_limit: PositiveInt = setting(1000, 'Questions that may wait; further ones are told "busy"')
    mullover_pacing: bool = setting(True, "Keep to the platforms' rate limits; turn it off only for benchmarks")

    @field_validator("mullover_admins", "mullover_allow", mode="before")
    @classmethod
    def _split_ids(cls, value: object) -> object:
        return {parse_id(word) for word in value.replace(",", " ").split()} if isinstance(value, str) else value

    @field_validator("llm_extra_body", mode="before")
    @classmethod
    def _read_json(cls, value: object) -> object:
        try:
            return from_json(value) if isinstance(value, str) else value
        except ValueError:
            raise ValueError('write a JSON object, such as {"top_p": 0.9}') from None

    @field_validator("mullover_strategy")
    @classmethod
    def _known_strategy(cls, name: str) -> str:
        if name not in STRATEGIES:
            raise ValueError(f"use one of {', '.join(STRATEGIES)}")
        return name

    @property
    def default_model(self) -> dict[str, object]:
        """The LLM_* settings that are set, without their prefix."""
        return {
            name.removeprefix("llm_"): reveal(value) if isinstance(value, SecretStr) else value
            for name, value in self
            if name.startswith("llm_") and value is not None
        }

    @property
    def models_file(self) -> Path | None:
        usual = Path("models.toml")
        return self.mullover_models_file or (usual if usual.exists() else None)

    @property
    def mcp_file(self) -> Path | None:
        usual = Path("mcp.json")
        return self.mullover_mcp_file or (usual if usual.exists() else None)

    @property
    def datasets_dir(self) -> Path:
        return self.mullover_datasets_dir or self.mullover_data_dir / "datasets"

    @property
    def timezone(self) -> tzinfo:
        return self.mullover_timezone or datetime.now().astimezone().tzinfo or UTC

    @property
    def chat_rate(self) -> int:
        return CHAT_RATE if self.mullover_user_rate is None else self.mullover_user_rate

    @property
    def has_money_budget(self) -> bool:
        return bool(self.mullover_daily_cost or self.mullover_user_daily_cost)

    @property
    def has_budget(self) -> bool:
        return bool(self.mullover_daily_tokens or self.mullover_user_daily_tokens) or self.has_money_budget

    @property
    def api_keys(self) -> list[str]:
        return (reveal(self.mullover_api_keys) or "").replace(",", " ").split()

    @property
    def secrets(self) -> list[str]:
        values = (value.get_secret_value() for _, value in self if isinstance(value, SecretStr))
        return [value for value in (*values, *self.api_keys) if value != "none"]


def reveal(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value().strip() if secret else None


def parse_id(word: str) -> str:
    platform, _, name = word.partition(":")
    if platform.lower() not in ("slack", "telegram") or not name.removeprefix("-").isalnum():
        raise ValueError(f"write an id with its platform, as in slack:U123 or telegram:42, not {word}")
    return f"{platform.lower()}:{name.upper()}"


def load_settings() -> Settings:
    try:
        # Into the environment, where libraries look for proxies and models.toml's entries for their keys.
        load_dotenv(".env", encoding="utf-8-sig")
        return Settings()
    except UnicodeDecodeError:
        raise MulloverError(".env is not UTF-8. Save it again as UTF-8.") from None
    except ValidationError as error:
        # Pydantic's own text repeats the value, which may be a secret.
        problems = (f"{str(e['loc'][0]).upper()}: {e['msg'].removeprefix('Value error, ')}." for e in error.errors())
        raise MulloverError("\n".join(problems)) from None
