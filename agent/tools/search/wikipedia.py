"""Wikipedia in the query's language: for each article found, its opening and the paragraphs closest to the query."""

import asyncio
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, ClassVar
from urllib.parse import quote

from agent.errors import SearchError
from agent.text.language import language_of
from agent.tools.search.service import PASSAGE_LENGTH, SearchService, source
from agent.types import Source

_ARTICLES = 3  # whole extracts come one to a request, and requests are rationed
_PARAGRAPHS = 2  # besides the opening
_TERM = re.compile(r"(?=([\u3400-\u9fff]{2}))|([^\W\u3400-\u9fff]+)")  # a pair of Chinese characters, or a word


class Wikipedia(SearchService):
    name = "Wikipedia"
    usual_url = "https://{language}.wikipedia.org"
    needs = "SEARCH_CONTACT"
    query_length = 300
    advice: ClassVar[Mapping[int, str]] = dict.fromkeys(
        (403, 429), "Wait a minute, and check that SEARCH_CONTACT is your own e-mail or web address."
    )

    async def _find(self, query: str) -> list[Source]:
        api = self._endpoint("/w/api.php").replace("{language}", language_of(query))
        # Every word must match by default, which a whole question seldom does.
        found = await self._query(
            api, list="search", srsearch=query, srlimit=_ARTICLES, srprop="", srqdprofile="perfield_builder_relaxed"
        )
        articles = await asyncio.gather(*(self._article(api, hit["pageid"], query) for hit in found["search"]))
        return list(articles)

    async def _article(self, api: str, page_id: int, query: str) -> Source:
        found = await self._query(api, prop="extracts|info", pageids=page_id, explaintext=1, inprop="url")
        page = found["pages"][0]
        return source(page.get("title"), page.get("fullurl"), _passage(page.get("extract", ""), query))

    async def _query(self, api: str, **params: object) -> Any:
        headers = {"User-Agent": f"Mullover ({quote(self._contact, safe='@:/+ ')})", "Accept-Language": "zh-CN, en"}
        found = await self._get(api, {"action": "query", "format": "json", "formatversion": 2, **params}, headers)
        if "error" in found:
            raise SearchError(f"Wikipedia refused the search ({found['error']['code']}). Try again later.")
        return found["query"]


def _passage(article: str, query: str) -> str:
    paragraphs = [line for line in article.splitlines() if line.strip() and not line.startswith("==")]
    wanted = _terms(query)
    matches = [_terms(paragraph) & wanted for paragraph in paragraphs]
    spread = Counter(term for match in matches for term in match)
    # A term that few paragraphs hold says more than one that all of them do.
    scores = {index: sum(1 / spread[term] for term in match) for index, match in enumerate(matches) if index and match}
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:_PARAGRAPHS]
    room = PASSAGE_LENGTH
    kept: dict[int, str] = {}
    for index in [*best, 0] if paragraphs else []:
        if not kept or len(paragraphs[index]) < room:
            kept[index] = paragraphs[index]
            room -= len(paragraphs[index]) + 1
    return "\n".join(kept[index] for index in sorted(kept))


def _terms(text: str) -> set[str]:
    return {pair or word for pair, word in _TERM.findall(text.lower())}
