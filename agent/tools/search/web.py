"""The services that search the whole web."""

from collections.abc import Mapping
from html import unescape
from typing import ClassVar

from agent.errors import SearchError
from agent.tools.search.service import RESULTS, SearchService, source
from agent.types import Source


class WebPilot(SearchService):
    """Searches, and then writes one summary, so it is slow and has no address to cite."""

    name = "WebPilot"
    usual_url = "https://beta.webpilotai.com/api/v1"
    query_length = 2000
    deadline = 60

    async def _find(self, query: str) -> list[Source]:
        found = await self._post(self._endpoint("/watt"), {"model": "wp-watt-3.52-16k", "content": query})
        return [source("WebPilot's summary of the web", "", found["content"])]


class Zhipu(SearchService):
    name = "Zhipu search"
    usual_url = "https://open.bigmodel.cn/api/paas/v4"
    query_length = 70

    async def _find(self, query: str) -> list[Source]:
        body = {"search_query": query, "search_engine": "search_std", "count": RESULTS}
        found = await self._post(self._endpoint("/web_search"), body)
        return [source(hit.get("title"), hit.get("link"), hit.get("content")) for hit in found["search_result"]]


class SearXNG(SearchService):
    name = "SearXNG"
    needs = "SEARCH_URL"
    advice: ClassVar[Mapping[int, str]] = {
        403: "Add `json` to `search.formats` in its settings.yml.",
        429: "Its limiter allows few API calls. Turn `server.limiter` off, or add this machine to `pass_ip`.",
    }

    async def _find(self, query: str) -> list[Source]:
        found = await self._get(self._endpoint("/search"), {"q": query, "format": "json"})
        if not found["results"] and found.get("unresponsive_engines"):
            raise SearchError("SearXNG's engines did not respond. Try again later, or enable others in its settings.")
        return [source(hit.get("title"), hit.get("url"), hit.get("content")) for hit in found["results"]]


class Tavily(SearchService):
    name = "Tavily"
    usual_url = "https://api.tavily.com"
    advice: ClassVar[Mapping[int, str]] = dict.fromkeys((432, 433), "The plan's limit is reached. Raise it, or wait.")

    async def _find(self, query: str) -> list[Source]:
        found = await self._post(self._endpoint("/search"), {"query": query, "max_results": RESULTS})
        return [source(hit.get("title"), hit.get("url"), hit.get("content")) for hit in found["results"]]


class Brave(SearchService):
    name = "Brave Search"
    usual_url = "https://api.search.brave.com/res/v1"
    query_words = 50
    advice: ClassVar[Mapping[int, str]] = {422: "Check SEARCH_API_KEY."}

    async def _find(self, query: str) -> list[Source]:
        params = {"q": " ".join(query.split()[: self.query_words]), "count": RESULTS, "text_decorations": False}
        found = await self._get(self._endpoint("/web/search"), params, {"X-Subscription-Token": self._key})
        hits = found.get("web", {}).get("results", [])
        return [source(unescape(hit["title"]), hit["url"], unescape(hit.get("description", ""))) for hit in hits]
