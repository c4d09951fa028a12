"""The one rule for who may see a piece of content. Every way out asks it.

Content has one home or more: the chat that it came from, the person whom it is about, `ADMINS` or `EVERYONE`.
"""

from dataclasses import dataclass

from agent.tools.outside import OutsideTools
from agent.tools.outside.server import Server
from storage.documents import EVERYONE
from storage.types import Person, Place

ADMINS = "admins"  # a second home of what is handed in for evals
TERMINAL = "terminal:here"  # the chat of whoever runs the command


@dataclass(frozen=True, slots=True)
class Audience:
    """All who will read what is sent. By default it is in no chat, as a caller of the API is."""

    chat: str = ""
    reader: str = ""  # the person, where there is only one
    admin: bool = False  # whoever asked is one
    known: bool = True  # whoever asked was looked up and found to belong, or an admin has allowed them

    @staticmethod
    def at(place: Place, asker: Person, *, admin: bool = False, known: bool = True) -> "Audience":
        return Audience(place.chat_key, asker.id if place.private else "", admin, known)

    def may_see(self, *homes: str) -> bool:
        """An admin's rank counts only where nobody else is reading."""
        belongs = {self.chat: True, self.reader: True, ADMINS: self.admin and bool(self.reader), EVERYONE: self.known}
        return any(belongs.get(home) for home in homes if home)

    def servers_among(self, outside: OutsideTools) -> list[Server]:
        """Those whose results it may see. An asker who is not known gets none, even in a chat that is named."""
        return [server for server in outside.servers if self.known and self.may_see(*_homes_of(server))]


def _homes_of(server: Server) -> tuple[str, ...]:
    return (EVERYONE,) if server.entry.chats is None else (*server.entry.chats, TERMINAL)


NO_CHAT = Audience()
OPERATOR = Audience(TERMINAL, reader="terminal", admin=True)
