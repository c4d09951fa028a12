"""A search service that answers as SearXNG does, or with any raw response.

    async with FakeSearch([Source("Title", "https://example.org", "Text.")]) as fake:
        search = open_search("searxng", api_key=None, url=fake.url, contact=None)

`results` is a list of sources, or a function of the query that returns one. Set `status` to make it fail.
To play another service, pass `respond`: a function (sync or async) from a `Call` to the JSON to send.
"""

import inspect
from contextlib import AsyncExitStack
from dataclasses import dataclass

from aiohttp import web

from tests.fakes.loopback import serving


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    fields: dict  # the query string or the JSON body
    headers: dict


class FakeSearch:
    def __init__(self, results=(), *, status=200, respond=None):
        self.results = results
        self.status = status
        self.calls = []
        self._respond = respond or self._as_searxng
        self._stack = AsyncExitStack()

    async def __aenter__(self):
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._handle)
        self.url = await self._stack.enter_async_context(serving(app))
        return self

    async def __aexit__(self, *_):
        await self._stack.aclose()

    @property
    def queries(self):
        return [call.fields["q"] for call in self.calls]

    @property
    def environment(self):
        return {"MULLOVER_SEARCH": "searxng", "SEARCH_URL": self.url}

    async def _handle(self, request):
        fields = await request.json() if request.can_read_body else dict(request.query)
        call = Call(request.method, request.path, fields, dict(request.headers))
        self.calls.append(call)
        body = self._respond(call)
        return web.json_response(await body if inspect.isawaitable(body) else body, status=self.status)

    def _as_searxng(self, call):
        sources = self.results(call.fields["q"]) if callable(self.results) else self.results
        results = [{"title": source.title, "url": source.url, "content": source.text} for source in sources]
        return {"results": results, "unresponsive_engines": []}
