import asyncio
from contextlib import aclosing

import pytest

from agent.errors import MulloverError, SearchError
from agent.tools.protocol import ToolResult
from agent.tools.search.backends import BACKENDS, open_search
from agent.tools.search.tool import WebSearch
from agent.types import Source
from tests.fakes.loopback import free_port
from tests.fakes.proxy import FakeProxy
from tests.fakes.search import FakeSearch

KEY = "search-key-123"
OWLS = Source("Owls", "https://example.org/owls", "Owls hunt mice & voles.")
HIT = {"title": OWLS.title, "url": OWLS.url, "content": OWLS.text}


def opened(backend, url):
    return aclosing(open_search(backend, api_key=KEY, url=url, contact="ops@example.org"))


async def find(backend, url, query="owls"):
    async with opened(backend, url) as search:
        return await search.search(query)


@pytest.mark.parametrize(
    ("backend", "route", "field", "longest", "response"),
    [
        ("searxng", "GET /search", "q", 400, {"results": [{"title": "No text", "url": "https://example.org"}, HIT]}),
        ("tavily", "POST /search", "query", 400, {"results": [HIT]}),
        ("zhipu", "POST /web_search", "search_query", 70, {"search_result": [HIT | {"link": OWLS.url}]}),
        (
            "brave",
            "GET /web/search",
            "q",
            249,
            {"web": {"results": [HIT | {"description": "Owls hunt mice &amp; voles."}]}},
        ),
    ],
)
async def test_each_service_is_asked_in_its_own_form(backend, route, field, longest, response):
    async with FakeSearch(respond=lambda _: response) as fake:
        assert await find(backend, fake.url, "owls\n" * 200) == [OWLS]
    (call,) = fake.calls
    assert f"{call.method} {call.path}" == route
    assert call.fields[field] == ("owls " * 200)[:longest]
    assert (KEY in str(call.headers)) == (backend != "searxng")


async def test_webpilot_gives_one_summary_and_takes_a_whole_address():
    async with FakeSearch(respond=lambda _: {"content": OWLS.text}) as fake:
        (summary,) = await find("webpilot", f"{fake.url}/api/v1/watt")
    assert (summary.url, summary.text) == ("", OWLS.text)
    assert (fake.calls[0].path, fake.calls[0].fields["content"]) == ("/api/v1/watt", "owls")


@pytest.mark.parametrize(
    ("query", "language", "opening", "filler", "fact"),
    [
        ("owl wingspan", "en", "An owl is a bird.", "The owl appears in tales.", "Its wingspan reaches two metres."),
        ("猫头鹰的翼展", "zh", "猫头鹰是一种鸟。", "猫头鹰见于传说。", "其翼展可达两米。"),
    ],
)
async def test_wikipedia_gives_the_opening_and_the_matching_paragraph(query, language, opening, filler, fact):
    def respond(call):
        if call.fields.get("list") == "search":
            return {"query": {"search": [{"pageid": 7}]}}
        extract = "\n".join([opening, "", "== More ==", *[filler] * 200, fact])
        return {"query": {"pages": [{"title": "Owl", "fullurl": OWLS.url, "extract": extract}]}}

    async with FakeSearch(respond=respond) as fake:
        found = await find("wikipedia", fake.url + "/{language}", query)
    assert found == [Source("Owl", OWLS.url, f"{opening}\n{filler}\n{fact}")]
    assert {call.path for call in fake.calls} == {f"/{language}/w/api.php"}
    assert "ops@example.org" in fake.calls[0].headers["User-Agent"]


@pytest.mark.parametrize(
    ("backend", "status", "body", "advice"),
    [
        ("searxng", 403, {}, "search.formats"),
        ("searxng", 200, {"results": [], "unresponsive_engines": [["a", "timeout"]]}, "engines did not respond"),
        ("tavily", 401, {"detail": f"Bad key {KEY}"}, "SEARCH_API_KEY"),
        ("tavily", 432, {}, "limit"),
        ("zhipu", 429, {}, "balance"),
        ("brave", 503, {}, "Try again"),
        ("webpilot", 200, ["surprise"], "SEARCH_URL"),
        ("wikipedia", 429, {}, "SEARCH_CONTACT"),
        ("wikipedia", 200, {"error": {"code": "ratelimited"}}, "ratelimited"),
    ],
)
async def test_a_failure_says_what_to_do(backend, status, body, advice):
    async with FakeSearch(status=status, respond=lambda _: body) as fake:
        with pytest.raises(SearchError, match=advice) as raised:
            await find(backend, fake.url)
    assert KEY not in str(raised.value)


async def test_a_silent_service_meets_the_deadline():
    async with FakeSearch(respond=lambda _: asyncio.Event().wait()) as fake, opened("searxng", fake.url) as search:
        search.deadline = 0.05
        with pytest.raises(SearchError, match="did not answer"):
            await search.search("owls")


async def test_an_absent_service_is_a_search_error():
    with pytest.raises(SearchError, match="cannot be reached"):
        await find("searxng", f"http://127.0.0.1:{free_port()}")


async def test_search_follows_the_proxy_variables(monkeypatch):
    async with FakeSearch([OWLS] * 9) as fake, FakeProxy("socks5") as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.url)
        assert await find("searxng", fake.url.replace("127.0.0.1", "search.test")) == [OWLS] * 5


@pytest.mark.parametrize("backend", [*BACKENDS, "altavista"])
def test_a_missing_setting_is_named_at_once(backend):
    setting = {"searxng": "SEARCH_URL", "wikipedia": "SEARCH_CONTACT", "altavista": "MULLOVER_SEARCH must"}
    with pytest.raises(MulloverError, match=setting.get(backend, "SEARCH_API_KEY")):
        open_search(backend, api_key=None, url=None, contact=None)


async def test_the_models_tool_gives_sources_and_never_raises():
    async with FakeSearch([OWLS]) as web, opened("searxng", web.url) as search:
        assert await WebSearch(search)({"query": "owls"}) == ToolResult(sources=(OWLS,))
        assert (await WebSearch(search)({"query": ["owls"]})).failed
    async with FakeSearch([], status=429) as web, opened("searxng", web.url) as search:
        result = await WebSearch(search)({"query": "owls"})
    assert result.failed and "429" in result.text
