"""An HTTP or SOCKS5 proxy that relays to loopback only.

    async with FakeProxy("socks5", credentials=("me", "secret")) as proxy:
        ...  # use proxy.url, then look at proxy.targets

Every host name leads to 127.0.0.1, so reaching `http://model.test:PORT` proves that the proxy was used.
"""

import asyncio
import base64
from contextlib import suppress
from urllib.parse import quote, urlsplit


class FakeProxy:
    def __init__(self, scheme="http", credentials=None):
        self.scheme = scheme
        self.credentials = credentials
        self.targets = []  # (host, port) of each connection
        self._tasks = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        login = ":".join(quote(part, safe="") for part in self.credentials) + "@" if self.credentials else ""
        self.url = f"{self.scheme}://{login}127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self._server.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _accept(self, reader, writer):
        self._tasks.add(asyncio.create_task(self._serve(reader, writer)))

    async def _serve(self, reader, writer):
        greet = self._greet_http if self.scheme == "http" else self._greet_socks
        try:
            if greeting := await greet(reader, writer):
                host, port, opening = greeting
                self.targets.append((host, port))
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
                far_writer.write(opening)
                await asyncio.gather(_relay(reader, far_writer), _relay(far_reader, writer))
        finally:
            writer.close()

    async def _greet_http(self, reader, writer):
        """The target's host and port, and the bytes to send it first; None after a refusal."""
        head = await reader.readuntil(b"\r\n\r\n")
        if self.credentials and base64.b64encode(":".join(self.credentials).encode()) not in head:
            writer.write(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")
            return None
        method, target, _ = head.decode().split(" ", 2)
        if method != "CONNECT":
            address = urlsplit(target)
            return address.hostname, address.port, head
        writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        host, port = target.rsplit(":", 1)
        return host, int(port), b""

    async def _greet_socks(self, reader, writer):
        await reader.readexactly(1)
        await _counted(reader)
        writer.write(b"\x05\x02" if self.credentials else b"\x05\x00")
        if self.credentials:
            await reader.readexactly(1)
            given = ((await _counted(reader)).decode(), (await _counted(reader)).decode())
            writer.write(b"\x01\x00" if given == self.credentials else b"\x01\x01")
            if given != self.credentials:
                return None
        is_ipv4 = (await reader.readexactly(4))[3] == 1
        host = ".".join(map(str, await reader.readexactly(4))) if is_ipv4 else (await _counted(reader)).decode()
        port = int.from_bytes(await reader.readexactly(2))
        writer.write(b"\x05\x00\x00\x01" + bytes(6))
        return host, port, b""


async def _counted(reader):
    """A SOCKS field: one byte of length, then the bytes."""
    (length,) = await reader.readexactly(1)
    return await reader.readexactly(length)


async def _relay(reader, writer):
    try:
        with suppress(ConnectionError):
            while data := await reader.read(65536):
                writer.write(data)
                await writer.drain()
    finally:
        writer.close()
