"""From settings to running parts. Each is imported only when it is wanted, so that commands start quickly."""

import logging
import sys
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, aclosing, asynccontextmanager
from typing import TYPE_CHECKING, Any

from bots.core.platform import Platform
from bots.service.engine import Engine
from bots.service.logs import set_up_logging
from bots.settings import Settings, reveal

if TYPE_CHECKING:
    from storage.store import Store


def open_engine(settings: Settings, log_level: int = logging.ERROR) -> AbstractAsyncContextManager[Engine]:
    """Also sets up logging, since only now are all the secrets known."""
    engine = Engine(settings, announce=lambda note: print(note, file=sys.stderr))
    set_up_logging([*settings.secrets, *engine.models.secrets, *engine.outside.secrets], log_level)
    return aclosing(engine)


def open_database(settings: Settings) -> AbstractAsyncContextManager["Store"]:
    from storage.sql.database import locate
    from storage.store import open_store

    return open_store(locate(settings.mullover_data_dir, reveal(settings.database_url)), settings.mullover_data_dir)


def telegram(settings: Settings) -> Platform[Any] | None:
    if not (token := reveal(settings.telegram_bot_token)):
        return None
    from bots.telegram.adapter import Telegram

    return Telegram(
        token,
        api_url=settings.telegram_api_url,
        proxy=reveal(settings.telegram_proxy),
        webhook_url=settings.telegram_webhook_url,
        webhook_secret=reveal(settings.telegram_webhook_secret),
    )


def slack(settings: Settings) -> Platform[Any] | None:
    if not (token := reveal(settings.slack_bot_token)):
        return None
    from bots.slack.adapter import Slack

    return Slack(
        token,
        app_token=reveal(settings.slack_app_token),
        signing_secret=reveal(settings.slack_signing_secret),
        api_url=settings.slack_api_url,
    )


PLATFORMS = (telegram, slack)


@asynccontextmanager
async def open_platforms(settings: Settings) -> AsyncIterator[dict[str, Platform[Any]]]:
    async with AsyncExitStack() as stack:
        platforms = {}
        for make in PLATFORMS:
            if platform := make(settings):
                platforms[platform.name] = await stack.enter_async_context(aclosing(platform))
        yield platforms
