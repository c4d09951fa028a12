"""The JSON in a response. Servers stream when not asked to and mislabel what they send, so the bytes decide."""

import json
from typing import Any

from agent.errors import Fault
from agent.models.wire.faults import Setback

MOST_BYTES = 16 << 20  # of a whole response, or of one line of a stream
MOST_STREAMED_BYTES = 64 << 20  # a stream spends some 250 bytes on each token

_FIELDS = (b"data:", b"event:", b"id:", b"retry:")


class Events:
    def __init__(self) -> None:
        self.streamed = False
        self.done = False
        self._pending = bytearray()
        self._bytes = 0

    def feed(self, piece: bytes) -> list[Any]:
        """The payloads that these bytes complete."""
        self._bytes += len(piece)
        self._pending += piece if self._pending else piece.removeprefix(b"\xef\xbb\xbf").lstrip()
        for size, most in ((len(self._pending), MOST_BYTES), (self._bytes, MOST_STREAMED_BYTES)):
            if size > most:
                raise too_large(most)
        if b"\n" not in piece or not (self.streamed or self._pending.startswith((b":", *_FIELDS))):
            return []
        *lines, self._pending = self._pending.split(b"\n")
        return self._read(lines)

    def close(self) -> list[Any]:
        if self.streamed or self._pending.startswith(_FIELDS):
            return self._read([self._pending])
        self.done = True
        return [_parsed(self._pending)]

    def _read(self, lines: list[bytearray]) -> list[Any]:
        payloads = []
        for line in lines:
            # After comments that keep the connection alive, a whole response or an error may come bare.
            if line.startswith((b"data:", b"{")) and (data := line.removeprefix(b"data:").strip()):
                self.streamed = True
                if data == b"[DONE]":
                    self.done = True
                    break
                payloads.append(_parsed(data))
        return payloads


def too_large(most_bytes: int) -> Setback:
    return Setback(Fault.NO_REPLY, f"it ran past the limit of {most_bytes >> 20} MB", code="endless")


def _parsed(data: bytearray) -> Any:
    return json.loads(data.decode(errors="replace"), strict=False)
