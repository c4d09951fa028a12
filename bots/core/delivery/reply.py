"""What the bot says, in a form that no platform owns."""

from dataclasses import dataclass

from agent.text.language import Language
from agent.types import Attachment


@dataclass(frozen=True, slots=True)
class Button:
    label: str
    action: str  # comes back in a Press, such as "stop:17"; ASCII, at most 64 bytes


@dataclass(frozen=True, slots=True)
class TraceStep:
    title: str  # plain text, already numbered
    text: str  # Markdown


@dataclass(frozen=True, slots=True)
class Trace:
    title: str  # plain text
    steps: tuple[TraceStep, ...]
    foot: str  # plain text: time and tokens
    button: Button  # opens the whole trace; it is also among the reply's buttons
    head: int = 0  # how many steps at the start sum it up, and are the last to be shortened

    def as_markdown(self) -> str:
        steps = (f"## {step.title}\n\n{step.text}".strip() for step in self.steps)
        return "\n\n".join((f"# {self.title}", *steps, self.foot)) + "\n"


@dataclass(frozen=True, slots=True)
class Reply:
    """Shown in this order. A long text is split over messages, and the rest goes on the last of them."""

    text: str  # Markdown, with LaTeX
    status: str = ""  # plain text; may have several lines
    trace: Trace | None = None
    buttons: tuple[Button, ...] = ()
    language: Language = "en"
    files: tuple[Attachment, ...] = ()  # stored ones, which follow an answer
    silent: bool = False  # arrives without a sound, where the platform allows that
    in_public: str = ""  # makes it the sender's alone; a group gets this instead if they cannot be reached there


@dataclass(frozen=True, slots=True)
class File:
    name: str
    content: bytes
    silent: bool = False
