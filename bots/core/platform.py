"""The seam between the core and a chat platform.

An adapter translates and makes single calls. Access, commands, pacing, retries and storage belong to the core.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol, TypeVar

from agent.errors import MulloverError
from agent.language import Phrase
from bots.core.reply import File, Reply, Trace
from storage.types import Incoming, Person, Place, Upload

if TYPE_CHECKING:
    from aiohttp.web import RouteDef

Page = TypeVar("Page")
Call = Literal["post", "edit", "upload"]


class PlatformError(MulloverError):
    """The platform refused, and would refuse again: the bot is blocked, say, or a scope is missing."""


class BadSetting(PlatformError):
    """No call will succeed until someone mends the setting that the message names."""


class MessageGone(PlatformError):
    """The message to edit was deleted, or can no longer be edited."""


class TooLarge(PlatformError):
    def __init__(self, limit: int) -> None:
        super().__init__(f"The file is larger than {limit / 1e6:.3g} MB. Send a smaller part of it.")


class Unreachable(PlatformError):
    """A timeout, a dropped connection or a server error. The call may or may not have taken effect."""


class RateLimited(Unreachable):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"The platform asks for a pause of {seconds:g} s.")
        self.seconds = seconds


@dataclass(frozen=True, slots=True)
class Pace:
    """A rate limit: calls that share a key go `interval` seconds apart, after a burst of `burst`."""

    key: str
    interval: float
    burst: int = 1


@dataclass(frozen=True, slots=True)
class Press:
    """Someone pressed a button."""

    place: Place
    sender: Person
    action: str
    message_id: str  # the message that holds the button
    handle: str = ""  # what the platform needs in order to respond, such as Slack's trigger_id


@dataclass(frozen=True, slots=True)
class Finding:
    """One line of `doctor`'s report."""

    subject: str
    ok: bool
    detail: str  # when not ok, says how to mend it


class Desk(Protocol):
    """What the core offers an adapter. Acknowledge to the platform only after these return: if one raises, nothing
    was stored, and the platform must deliver again."""

    @property
    def menu(self) -> Sequence[tuple[str, Phrase]]:
        """Each command's name, without the slash, and what it does."""
        ...

    async def receive(self, message: Incoming) -> None:
        """Store a message. A second delivery is harmless."""
        ...

    async def press(self, press: Press) -> str | Trace | None:
        """Returns what to show the presser alone: a short plain note, or a whole trace."""
        ...


class Outlet(Protocol[Page]):
    """The side of a platform that jobs use. Calls raise PlatformError and nothing of the SDK's."""

    name: str
    has_threads: bool  # people talk in threads, which the bot can read
    progress_interval: float  # the least seconds between two progress edits of one message

    def render(self, reply: Reply) -> Sequence[Page]:
        """The reply as one message or more. The same reply always gives the same pages."""
        ...

    def paces(self, place: Place, call: Call) -> Sequence[Pace]: ...

    async def post(self, place: Place, page: Page, reply_to: str | None = None) -> str:
        """Returns the new message's id. If the platform rejects the markup, the plain text goes out."""
        ...

    async def edit(self, place: Place, message_id: str, page: Page) -> None:
        """Like `post`. An edit that changes nothing succeeds."""
        ...

    async def upload(self, place: Place, files: Sequence[File]) -> None: ...

    async def download(self, upload: Upload, limit: int) -> bytes:
        """Raises TooLarge for a file of more than `limit` bytes."""
        ...

    async def thread(self, message: Incoming) -> Sequence[Incoming]:
        """What others wrote in the message's thread before it, oldest first."""
        ...

    async def set_activity(self, place: Place, activity: str) -> None:
        """Show what the bot is doing, where the platform has a place for that; "" clears it. Never raises."""
        ...


class Platform(Outlet[Page], Protocol[Page]):
    """With the side that takes messages in."""

    single_listener: bool  # only one process may run `listen` at a time

    def routes(self, desk: Desk) -> Sequence["RouteDef"]:
        """The HTTP routes on which the platform delivers, if it does."""
        ...

    async def listen(self, desk: Desk) -> None:
        """Take messages in until cancelled, through any outage. Raises only for a setting that must be mended."""
        ...

    def healthy(self) -> bool:
        """False while `listen` is not hearing from the platform."""
        ...

    async def diagnose(self) -> Sequence[Finding]: ...

    async def aclose(self) -> None: ...
