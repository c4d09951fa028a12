"""The connection to Slack's Web API: one HTTP session, a deadline on every call, and no retries."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import aiohttp
from slack_sdk.web.async_client import AsyncWebClient

from agent.system.proxy import proxy_for
from bots.core.network import open_session
from bots.slack.errors import FAILURES, translated

Json = dict[str, Any]

DEADLINE = 15.0
FILE_DEADLINE = 120.0
INTAKE_DEADLINE = 1.0  # for a look-up while Slack waits its three seconds for an acknowledgement


@dataclass(frozen=True, slots=True)
class Identity:
    """Who the bot is."""

    user: str
    bot: str
    organisation: frozenset[str]  # the workspace's id and, on Enterprise Grid, the enterprise's
    workspace: str  # its address, such as "https://acme.slack.com/"

    def link_to(self, channel: str, ts: str, thread: str) -> str:
        """What chat.getPermalink gives, without a call for each message."""
        within = f"?thread_ts={thread}&cid={channel}" if thread else ""
        return f"{self.workspace}archives/{channel}/p{ts.replace('.', '')}{within}"

    def wrote(self, message: Json) -> bool:
        return message.get("user") == self.user or message.get("bot_id") == self.bot


class WebApi:
    def __init__(self, bot_token: str, url: str | None) -> None:
        self.client = AsyncWebClient(bot_token, base_url=url or AsyncWebClient.BASE_URL, retry_handlers=[])
        self.client.proxy = None  # the SDK has read HTTPS_PROXY, but knows neither NO_PROXY nor SOCKS
        self._proxy = proxy_for(self.client.base_url, None)
        self._identity: Identity | None = None

    @property
    def session(self) -> aiohttp.ClientSession:
        """Opened at first use, because it needs a running loop."""
        if self.client.session is None or self.client.session.closed:
            self.client.session = open_session(self._proxy)
        return self.client.session

    @asynccontextmanager
    async def calling(
        self, deadline: float | None = None, token_setting: str = "SLACK_BOT_TOKEN"
    ) -> AsyncIterator[AsyncWebClient]:
        """Every call to Slack is made inside this, and so fails with nothing but a PlatformError."""
        self.client.session = self.session
        try:
            async with asyncio.timeout(deadline or DEADLINE):
                yield self.client
        except FAILURES as failure:
            # The cause is dropped, because it holds the request and with it the token.
            raise translated(failure, token_setting) from None

    async def identity(self) -> Identity:
        if self._identity is None:
            async with self.calling() as client:
                auth = await client.auth_test()
            organisation = frozenset(filter(None, (auth["team_id"], auth["enterprise_id"])))
            self._identity = Identity(auth["user_id"], auth["bot_id"], organisation, auth["url"])
        return self._identity

    async def socket_url(self, app_token: str) -> str:
        async with self.calling(token_setting="SLACK_APP_TOKEN") as client:
            return str((await client.apps_connections_open(app_token=app_token))["url"])

    async def aclose(self) -> None:
        if self.client.session:
            await self.client.session.close()
