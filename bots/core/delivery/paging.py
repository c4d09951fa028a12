"""A reply as a platform's pages, cut short where it would take too many."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from bots.core.delivery.outlet import Outlet
from bots.core.delivery.reply import Reply

LONGEST_PAGE = 4500  # characters; no platform's message holds more
QUICK_TO_RENDER = 2000  # characters; more could hold up the event loop
WORTH_SHOWING = 100


@dataclass(frozen=True, slots=True)
class Paging:
    pages: Sequence[Any]
    is_cut: bool = False


async def laid_out(platform: Outlet[Any], reply: Reply, most_pages: int | None = None, note: str = "") -> Paging:
    """`note` joins the status if the text is cut."""
    size = len(reply.text) + sum(len(step.text) for step in (reply.trace.steps if reply.trace else ()))
    if size < QUICK_TO_RENDER:
        return _within(platform, reply, most_pages, note)
    return await asyncio.to_thread(_within, platform, reply, most_pages, note)


def _within(platform: Outlet[Any], reply: Reply, most_pages: int | None, note: str) -> Paging:
    if most_pages is None:
        return Paging(platform.render(reply))
    room = min(len(reply.text), most_pages * LONGEST_PAGE)
    if reply.trace and room > LONGEST_PAGE:  # a trace is slow to fit, so the text is sized without it first
        room, _ = _fitted(platform, replace(reply, trace=None), most_pages, note, room)
    room, pages = _fitted(platform, reply, most_pages, note, room)
    return Paging(pages, is_cut=room < len(reply.text))


def _fitted(platform: Outlet[Any], reply: Reply, most_pages: int, note: str, room: int) -> tuple[int, Sequence[Any]]:
    """How many characters of the text fit, of at most `room`, and their pages."""
    noted = replace(reply, status="\n".join(filter(None, (reply.status, note))))
    while True:
        pages = platform.render(replace(noted, text=_beginning(reply.text, room)) if room < len(reply.text) else reply)
        if len(pages) <= most_pages or room < WORTH_SHOWING:
            return room, pages
        room = int(room * min(0.8, (most_pages + 1) / len(pages)))


def _beginning(text: str, room: int) -> str:
    """Cut between lines or words if possible, since half a number would be read as a whole one."""
    breaks = (text.rfind(gap, room // 2, room) for gap in ("\n", "。", " ", "，"))
    return text[: next((place + 1 for place in breaks if place >= 0), room)] + "…"
