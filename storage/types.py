"""A message as it arrived. These are stored, so a field may be added but never renamed."""

from dataclasses import dataclass

from agent.text.language import Language
from agent.types import Attachment


@dataclass(frozen=True, slots=True)
class Place:
    """Where a conversation happens, and so where its replies go."""

    platform: str
    chat: str
    thread: str = ""  # a Slack thread's ts or a Telegram forum topic
    private: bool = False  # one person and the bot

    @property
    def chat_key(self) -> str:
        return f"{self.platform}:{self.chat}"

    @property
    def conversation(self) -> str:
        return f"{self.chat_key}:{self.thread}" if self.thread else self.chat_key


@dataclass(frozen=True, slots=True)
class Person:
    id: str  # as in the settings: "slack:U123", "telegram:42"
    name: str = ""
    language: Language | None = None  # their client's, where the platform tells
    bot: bool = False
    external: bool = False  # a guest, or from another organisation
    anonymous: bool = False  # speaks as the group, so the id proves nothing
    unidentified: bool = False  # could not be looked up, so may be external after all
    zone: str = ""  # their time zone's IANA name, where the platform tells


@dataclass(frozen=True, slots=True)
class Upload:
    """A file that is still on the platform."""

    name: str
    handle: str  # what the platform needs in order to fetch it; never a secret
    size: int | None = None
    media_type: str = ""


@dataclass(frozen=True, slots=True)
class Quoted:
    """Another message of the chat, whose words and files came along with a reply to it and are still its sender's."""

    id: str
    sender: str
    uploads: tuple[Upload, ...] = ()


@dataclass(frozen=True, slots=True)
class Incoming:
    place: Place
    id: str  # unique within the chat, and the same on redelivery
    sender: Person
    text: str  # readable, without the bot's mention; a command reads "/name arguments"
    sent_at: float  # the platform's clock, in Unix seconds
    addressed: bool = True  # private, a mention, a command or a reply to the bot
    mentions_others: bool = False
    quotes: tuple[Attachment, ...] = ()  # quoted, replied-to, forwarded or pasted content
    uploads: tuple[Upload, ...] = ()
    expects_more: bool = False  # may be followed at once by more of itself: a split paste, an album, a forward
    continues: bool = False  # may belong to the message just before it: an album's item, a forward
    edited_at: float = 0  # by the platform's clock, if this is a later wording
    heard: str = ""  # what was said in its recordings, which its text or quotes then hold in their place
    quoted: Quoted | None = None
    link: str = ""  # to the message, where the platform has one

    @property
    def is_check(self) -> bool:
        """Whether it asks for a text to be checked, rather than a question to be answered."""
        return self.text.split(maxsplit=1)[:1] == ["/check"]

    @property
    def is_in_channel(self) -> bool:
        """Whether it stands outside any thread, in a chat of several people."""
        return not self.place.private and self.place.thread in ("", self.id)

    @property
    def typed(self) -> str:
        return "" if self.text == self.heard else self.text

    @property
    def is_empty(self) -> bool:
        return not (self.text or self.quotes or self.uploads)

    def has(self, upload: Upload) -> bool:
        """A file's handle may differ each time that the platform describes it."""
        return any((own.name, own.size) == (upload.name, upload.size) for own in self.uploads)

    def without_content(self) -> "Incoming":
        return Incoming(self.place, self.id, self.sender, "", self.sent_at)


@dataclass(frozen=True, slots=True)
class KnownConversation:
    """A conversation that has stored messages."""

    place: Place
    first_sent_at: float
    last_received_at: float
