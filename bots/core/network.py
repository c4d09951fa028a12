"""What every adapter needs in order to reach its platform."""

import asyncio

import aiohttp
from aiohttp_socks import ProxyConnector

from agent.system.backoff import pauses
from bots.core.delivery.outlet import PlatformError, RateLimited

FIRST_PAUSE = 0.25
LONGEST_PAUSE = 15.0
CONNECTIONS = 128


def open_session(proxy: str | None) -> aiohttp.ClientSession:
    if proxy and proxy.startswith("socks"):
        # Names are always resolved by the proxy: where a platform is blocked, its DNS records are too.
        url = proxy.replace("socks5h:", "socks5:", 1)
        return aiohttp.ClientSession(connector=ProxyConnector.from_url(url, rdns=True, limit=CONNECTIONS))
    return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=CONNECTIONS), proxy=proxy)


class Backoff:
    """Pauses that double, except where the platform says how long to wait."""

    def __init__(self) -> None:
        self._pauses = pauses(FIRST_PAUSE, LONGEST_PAUSE)

    async def pause(self, error: PlatformError) -> None:
        await asyncio.sleep(error.seconds if isinstance(error, RateLimited) else next(self._pauses))
