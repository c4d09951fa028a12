"""Sharing questions out between processes.

Any process takes up any question, so that its asker hears at once, and keeps it in its own line. A process that has a
free slot holds a lock as a sign. While the sign is up, those without one take nothing more, and pass on what waits.
"""

from collections.abc import Callable

from bots.service.waiting_line import WaitingLine
from storage.sql.locks import Locks

LOOK_SECONDS = 0.25
PASSED_AT_ONCE = 8
SIGN = "room-for-questions"


class Balancer:
    def __init__(self, line: WaitingLine, locks: Locks, take_more: Callable[[], None]) -> None:
        self._line = line
        self._locks = locks
        self._take_more = take_more
        self._has_sign = False
        self._room_elsewhere = False

    @property
    def leaves_it_to_others(self) -> bool:
        return self._room_elsewhere and not self._line.has_room

    async def look(self) -> None:
        if self._has_sign and self._line.has_room:
            return
        room_was_elsewhere, has_room = self._room_elsewhere, self._line.has_room
        self._has_sign = await self._locks.hold(SIGN)
        self._room_elsewhere = not (self._has_sign or has_room)
        if self._has_sign and not has_room:
            self._has_sign = False
            await self._locks.release(SIGN)
        if self._room_elsewhere:
            self._line.pass_on(PASSED_AT_ONCE)
        elif room_was_elsewhere:
            self._take_more()
