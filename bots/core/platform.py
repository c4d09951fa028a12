"""The seam between the core and a chat platform.

An adapter translates and makes single calls. Access, commands, pacing, retries and storage belong to the core.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from agent.text.language import Phrase
from bots.core.delivery.outlet import Outlet, Page
from bots.core.delivery.reply import Trace
from storage.types import Incoming, KnownConversation, Person, Place

if TYPE_CHECKING:
    from aiohttp.web import RouteDef

STOP_ALL = "stop_all"  # the action of a platform's own Stop, whose number is the time of the press in milliseconds


@dataclass(frozen=True, slots=True)
class Press:
    """Someone pressed a button."""

    place: Place
    sender: Person
    action: str
    message_id: str  # the message that holds the button
    handle: str = ""  # what the platform needs in order to respond, such as Slack's trigger_id


@dataclass(frozen=True, slots=True)
class Diagnosis:
    """One line of `doctor`'s report."""

    subject: str
    ok: bool
    detail: str  # when not ok, says how to mend it


class Receiver(Protocol):
    """What the core offers an adapter. Acknowledge to the platform only after these return: if one raises, nothing
    was stored, and the platform must deliver again."""

    @property
    def menu(self) -> Sequence[tuple[str, Phrase]]:
        """Each command's name, without the slash, and what it does."""
        ...

    async def receive(self, message: Incoming) -> None:
        """Store a message. A second delivery is harmless."""
        ...

    async def amend(self, now: Incoming, was: Incoming | None = None) -> None:
        """A message was edited, or deleted if `now` is empty. `was` is its last wording, if the platform tells."""
        ...

    async def leave(self, place: Place) -> None:
        """The bot was blocked there, or removed."""
        ...

    async def move(self, old: Place, new: Place) -> None:
        """A chat has a new id. A second delivery is harmless."""
        ...

    async def set_aside(self, message: Incoming) -> None:
        """Give up on a message that `receive` keeps failing on, and tell its sender."""
        ...

    async def known(self, platform: str, since: float, limit: int) -> Sequence[KnownConversation]:
        """The conversations that have been heard from since then, the most recent first."""
        ...

    async def press(self, press: Press) -> str | Trace | None:
        """Returns what to show the presser alone: a short plain note, or a whole trace."""
        ...


class Platform(Outlet[Page], Protocol[Page]):
    """An outlet, with the side that takes messages in."""

    single_listener: bool  # only one process may run `listen` at a time

    def routes(self, receiver: Receiver) -> Sequence["RouteDef"]:
        """The HTTP routes on which the platform delivers, if it does."""
        ...

    async def listen(self, receiver: Receiver) -> None:
        """Take messages in until cancelled, through any outage. Raises only for a setting that must be mended."""
        ...

    def healthy(self) -> bool:
        """False while `listen` is not hearing from the platform."""
        ...

    async def diagnose(self) -> Sequence[Diagnosis]: ...

    async def aclose(self) -> None: ...
