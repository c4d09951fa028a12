"""What all search services share: the connection, the deadline, the limits and the errors."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import httpx
import socksio

from agent.errors import SearchError
from agent.system.proxy import proxy_for
from agent.system.tls import tls_context
from agent.types import Source

RESULTS = 5
PASSAGE_LENGTH = 2000


class SearchService(ABC):
    name: ClassVar[str]
    usual_url: ClassVar[str] = ""
    needs: ClassVar[str] = "SEARCH_API_KEY"
    query_length: ClassVar[int] = 400
    advice: ClassVar[Mapping[int, str]] = {}  # by HTTP status, where this service means something of its own
    deadline: float = 20

    def __init__(self, key: str, url: str, contact: str) -> None:
        self._key = key
        self._url = url.rstrip("/")
        self._contact = contact
        transport = httpx.AsyncHTTPTransport(proxy=proxy_for(url, None), verify=tls_context())
        self._http = httpx.AsyncClient(transport=transport, timeout=None)

    async def search(self, query: str) -> list[Source]:
        query = " ".join(query.split())[: self.query_length]
        if not query:
            return []
        try:
            async with asyncio.timeout(self.deadline):
                found = await self._find(query)
            return [source for source in found if source.text][:RESULTS]
        except TimeoutError:
            raise SearchError(f"{self.name} did not answer within {self.deadline:g} s. Try again later.") from None
        except (httpx.HTTPError, httpx.InvalidURL, socksio.SOCKSError) as error:
            raise SearchError(
                f"{self.name} cannot be reached ({type(error).__name__}). Check the network, the proxy and SEARCH_URL."
            ) from None
        except (ValueError, LookupError, TypeError, AttributeError):
            raise SearchError(f"{self.name} sent something other than search results. Check SEARCH_URL.") from None

    async def aclose(self) -> None:
        await self._http.aclose()

    @abstractmethod
    async def _find(self, query: str) -> list[Source]: ...

    async def _get(self, url: str, params: Mapping[str, Any], headers: Mapping[str, str] | None = None) -> Any:
        return self._read(await self._http.get(url, params=params, headers=headers))

    async def _post(self, url: str, body: Mapping[str, object]) -> Any:
        return self._read(await self._http.post(url, json=body, headers={"Authorization": f"Bearer {self._key}"}))

    def _endpoint(self, path: str) -> str:
        """SEARCH_URL may be given with or without the last part of the path."""
        return self._url.removesuffix(path) + path

    def _read(self, response: httpx.Response) -> Any:
        if response.is_success:
            return response.json()
        # The body stays out of the message, since it may echo the key.
        status = response.status_code
        raise SearchError(f"{self.name} answered HTTP {status}. {self.advice.get(status) or self._advise(status)}")

    def _advise(self, status: int) -> str:
        if status in (401, 403):
            return f"Check {self.needs}."
        if status in (402, 429):
            return "Its rate limit or quota is used up. Wait, or check the account's balance."
        return "Try again later." if status >= 500 else "Check SEARCH_URL."


def source(title: str | None, url: str | None, text: str | None) -> Source:
    return Source((title or url or "").strip(), url or "", (text or "").strip()[:PASSAGE_LENGTH])
