"""The side of a platform that replies go out through, and the ways in which it can fail."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, TypeVar

from agent.errors import MulloverError
from bots.core.delivery.reply import File, Reply
from storage.types import Incoming, Person, Place, Upload

Page = TypeVar("Page")
CallKind = Literal["post", "edit", "upload"]


class PlatformError(MulloverError):
    """The platform refused, and would refuse again: a scope is missing, say."""


class ShutOut(PlatformError):
    """The bot is blocked, or not in the chat."""


class BadSetting(PlatformError):
    """No call will succeed until someone mends the setting that the message names."""


class MessageGone(PlatformError):
    """The message to edit was deleted, or can no longer be edited."""


class TooLarge(PlatformError):
    def __init__(self, limit: int) -> None:
        super().__init__(f"The file is larger than {limit / 1e6:.3g} MB. Send a smaller part of it.")
        self.limit = limit  # bytes: the caller's, or the platform's own if that is less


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


class Outlet(Protocol[Page]):
    """Calls raise PlatformError and nothing of the SDK's. The last four do nothing, unless a platform has a way."""

    name: str
    has_threads: bool  # people talk in threads, which the bot can read
    progress_interval: float  # the least seconds between two edits that count something up
    draft_interval: float  # the same for a draft as it is written; the paces may slow it further

    def render(self, reply: Reply) -> Sequence[Page]:
        """The reply as one message or more. The same reply always gives the same pages."""
        ...

    def paces(self, place: Place, call: CallKind) -> Sequence[Pace]: ...

    async def post(self, place: Place, page: Page, reply_to: str | None = None) -> str:
        """Returns the new message's id. If the platform rejects the markup, the plain text goes out."""
        ...

    async def edit(self, place: Place, message_id: str, page: Page) -> None:
        """Like `post`. An edit that changes nothing succeeds."""
        ...

    async def delete(self, place: Place, message_id: str) -> None: ...

    async def notify(self, question: Incoming, text: str) -> None:
        """Get the asker's attention with a line of plain text."""
        ...

    async def whisper(self, request: Incoming, page: Page) -> None:
        """Reply to a message in a group so that only its sender sees it."""
        ...

    async def upload(self, place: Place, files: Sequence[File]) -> None: ...

    async def download(self, upload: Upload, limit: int) -> bytes:
        """Raises TooLarge for a file of more than `limit` bytes."""
        ...

    async def thread(self, message: Incoming) -> Sequence[Incoming]:
        """What others wrote in the message's thread before it, oldest first."""
        return ()

    async def recent(self, message: Incoming) -> Sequence[Incoming]:
        """The last that others wrote above a message that is in no thread, oldest first."""
        return ()

    async def identify(self, person: Person) -> Person:
        """Look up someone who is unidentified, however long that takes. Never raises."""
        return person

    async def set_activity(self, question: Incoming, *, busy: bool) -> None:
        """Show whether the bot is at work, where the platform has a place for that. Never raises."""
        return
