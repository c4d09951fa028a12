"""Every connection here goes to a server of the test's own. Other addresses are only judged, never dialled."""

import asyncio
import gzip
from ipaddress import ip_address

import pytest
from aiohttp import web

from agent.materials.links.fetching import Fetcher
from agent.materials.links.finding import pasted_links
from agent.materials.links.guard import AddressGuard, is_public
from agent.materials.unreadable import Unreadable
from tests.fakes.loopback import serving


@pytest.fixture
async def site():
    async def answer(request):
        visits.append(request.host.split(":")[0] + request.path)
        match request.path:
            case "/away":
                raise web.HTTPFound(request.query["to"])
            case "/round":
                raise web.HTTPFound("/round")
            case "/slow":
                await asyncio.Event().wait()
            case "/packed":
                return web.Response(body=gzip.compress(bytes(26_000_000), 1), headers={"Content-Encoding": "gzip"})
            case "/login":
                raise web.HTTPUnauthorized
        return web.Response(text="hello")

    visits = []
    app = web.Application()
    app.router.add_get("/{path:.*}", answer)
    async with serving(app) as url:
        yield url.rpartition(":")[2], visits


async def loopback(host, port):
    return ["127.0.0.1"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "wiki.test"])
async def test_a_private_address_is_refused_before_any_connection(site, host):
    port, visits = site
    with pytest.raises(Unreadable, match="MULLOVER_LINK_HOSTS"):
        await Fetcher(AddressGuard(), loopback).fetch(f"http://{host}:{port}/")
    assert visits == []


@pytest.mark.parametrize("allowed", ["wiki.test", "*.test", "127.0.0.1", "127.0.0.0/8"])
async def test_what_the_operator_names_is_opened_at_the_address_that_was_checked(site, allowed):
    port, visits = site
    download = await Fetcher(AddressGuard([allowed]), loopback).fetch(f"http://wiki.test:{port}/a")

    assert (download.content, visits) == (b"hello", ["wiki.test/a"])


@pytest.mark.parametrize(("target", "reason"), [("http://other.test:{}/a", "private"), ("file:///a", "web address")])
async def test_each_redirect_is_checked_again(site, target, reason):
    port, visits = site
    with pytest.raises(Unreadable, match=reason):
        await Fetcher(AddressGuard(["wiki.test"]), loopback).fetch(
            f"http://wiki.test:{port}/away?to={target.format(port)}"
        )
    assert visits == ["wiki.test/away"]


@pytest.mark.parametrize(
    ("path", "seconds", "reason"),
    [("round", 60, "redirects"), ("slow", 0.2, "took over"), ("packed", 60, "over 25 MB"), ("login", 60, "let me in")],
)
async def test_limits(site, path, seconds, reason):
    with pytest.raises(Unreadable, match=reason):
        await Fetcher(AddressGuard(["wiki.test"]), loopback, seconds).fetch(f"http://wiki.test:{site[0]}/{path}")


def test_which_addresses_are_public():
    private = "10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 ::1 fe80::1 fd00::1"
    wrapped = "::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::"

    assert [each for each in f"{private} {wrapped}".split() if is_public(ip_address(each))] == []
    assert all(is_public(ip_address(each)) for each in ("93.184.215.14", "2606:2800::1", "64:ff9b::5db8:d70e"))


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("See https://a.test/x_(y). And (https://a.test/z)!", ["https://a.test/x_(y)", "https://a.test/z"]),
        ("看看https://a.test/报告，谢谢", ["https://a.test/报告"]),
        ("[https://a.test](https://a.test) or <https://b.test|b>", ["https://a.test", "https://b.test"]),
        ("Why does `curl https://a.test` fail?", []),
    ],
)
def test_links_are_found_without_the_sentence_around_them(text, links):
    assert pasted_links(text) == links
