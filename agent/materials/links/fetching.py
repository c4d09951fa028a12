"""Downloading what a link leads to, within limits. httpx2's exceptions stop here."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from email.message import Message
from ipaddress import ip_address

import httpx2
import socksio

from agent.materials.links.guard import AddressGuard
from agent.materials.unreadable import TOO_LARGE, Unreadable
from agent.system.proxy import proxy_for
from agent.system.tls import tls_context
from agent.text.language import Phrase

MEGABYTES = 25
SECONDS = 30
REDIRECTS = 5

PRIVATE = Phrase(
    "it leads to a private address. Paste the text, or ask an admin to name the host in MULLOVER_LINK_HOSTS.",
    "它指向内网地址。请粘贴文字，或请管理员把该主机加入 MULLOVER_LINK_HOSTS。",
)
NOT_A_LINK = Phrase("it does not lead to a web address. Check it.", "它没有指向有效的网址，请检查。")
UNREACHABLE = Phrase("the site cannot be reached. Check the link.", "无法连接到该网站，请检查链接。")
REFUSED = Phrase("the site answered HTTP {status}. Check the link.", "网站返回了 HTTP {status}，请检查链接。")
NEEDS_LOGIN = Phrase(
    "the site did not let me in (HTTP {status}). Attach the file, or paste the text.",
    "网站拒绝了访问（HTTP {status}）。请发送文件或粘贴文字。",
)
TOO_SLOW = Phrase("it took over {seconds:g} s. Attach the file instead.", "下载超过 {seconds:g} 秒，请直接发送文件。")
ROUNDABOUT = Phrase(f"it redirects more than {REDIRECTS} times.", f"它的重定向超过 {REDIRECTS} 次。")

_HEADERS = {"User-Agent": "Mozilla/5.0 (compatible; Mullover)", "Accept": "text/html,*/*;q=0.8"}
_CONNECT_SECONDS = 8

Resolver = Callable[[str, int], Awaitable[list[str]]]


@dataclass(frozen=True, slots=True)
class Download:
    url: httpx2.URL  # after any redirects
    content: bytes
    media_type: str
    charset: str | None
    file_name: str | None


async def system_resolver(host: str, port: int) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    return [str(entry[4][0]) for entry in found]


@dataclass(frozen=True)
class Fetcher:
    guard: AddressGuard
    resolve: Resolver = system_resolver
    seconds: float = SECONDS

    async def fetch(self, link: str) -> Download:
        """Raises Unreadable."""
        try:
            async with asyncio.timeout(self.seconds):
                url = httpx2.URL(link)
                for _ in range(REDIRECTS + 1):
                    outcome = await self._visit(url)
                    if isinstance(outcome, Download):
                        return outcome
                    url = url.join(outcome)
        except TimeoutError:
            raise Unreadable(TOO_SLOW, seconds=self.seconds) from None
        except (httpx2.HTTPError, socksio.SOCKSError, OSError):
            raise Unreadable(UNREACHABLE) from None
        except (httpx2.InvalidURL, ValueError, OverflowError):
            raise Unreadable(NOT_A_LINK) from None
        raise Unreadable(ROUNDABOUT)

    async def _visit(self, url: httpx2.URL) -> Download | str:
        """What is there, or where it sends us."""
        if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
            raise Unreadable(NOT_A_LINK)
        *first, last = await self._destinations(url)
        for destination in first:
            try:
                return await self._get(url, destination)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                continue
        return await self._get(url, last)

    async def _destinations(self, url: httpx2.URL) -> list[str]:
        """We connect to the very addresses that were checked, also through a proxy: a second look-up could differ."""
        host, port = url.raw_host.decode(), url.port or (443 if url.scheme == "https" else 80)
        named = self.guard.names(host, port)
        if named and proxy_for(str(url), None):
            return [host]  # which only the proxy may know
        addresses = list(dict.fromkeys(await self.resolve(host, port)))
        if not (named or all(self.guard.admits(ip_address(address)) for address in addresses)):
            raise Unreadable(PRIVATE)
        return addresses

    async def _get(self, url: httpx2.URL, destination: str) -> Download | str:
        tls = await asyncio.to_thread(tls_context)
        transport = httpx2.AsyncHTTPTransport(proxy=proxy_for(str(url), None), verify=tls)
        timeout = httpx2.Timeout(None, connect=_CONNECT_SECONDS)
        async with (
            httpx2.AsyncClient(transport=transport, timeout=timeout, trust_env=False) as client,
            client.stream(
                "GET",
                url.copy_with(host=destination),
                headers={**_HEADERS, "Host": url.netloc.decode()},
                extensions={"sni_hostname": url.raw_host.decode()},
            ) as response,
        ):
            if response.has_redirect_location:
                return response.headers["Location"]
            if not response.is_success:
                status = response.status_code
                raise Unreadable(NEEDS_LOGIN if status in (401, 403) else REFUSED, status=status)
            return _described(url, await _body(response), response.headers)


async def _body(response: httpx2.Response) -> bytes:
    most = MEGABYTES * 1_000_000
    if int(response.headers.get("Content-Length", 0)) > most:
        raise Unreadable(TOO_LARGE, megabytes=MEGABYTES)
    body = bytearray()
    async for chunk in response.aiter_bytes():  # as it is once unpacked
        body += chunk
        if len(body) > most:
            raise Unreadable(TOO_LARGE, megabytes=MEGABYTES)
    return bytes(body)


def _described(url: httpx2.URL, content: bytes, headers: httpx2.Headers) -> Download:
    parsed = Message()
    for name in ("Content-Type", "Content-Disposition"):
        parsed[name] = headers.get(name, "")
    media_type = parsed.get_content_type() if "Content-Type" in headers else ""
    return Download(url, content, media_type, parsed.get_content_charset(), parsed.get_filename())
