"""How a model's context window is shared out. Over a third of it is left for prompts and the model's own writing."""

from dataclasses import dataclass

from agent.materials.reading import WHOLE_TOKENS, Recipient
from agent.models.spec import ModelSpec
from agent.text.language import Language

WITH_TOOLS = "verified"  # the other strategies know only what they are shown


@dataclass(frozen=True, slots=True)
class WindowShares:
    tokens: int

    @property
    def attachments(self) -> int:
        """For the question with its quotes and files."""
        return self.tokens * 2 // 5

    @property
    def history(self) -> int:
        return min(self.tokens // 5, 8000)  # every call of every question pays for it

    @property
    def thread(self) -> int:
        """A thread is about one thing, so as much of it is shown as of a document."""
        return min(self.tokens // 5, WHOLE_TOKENS)

    @property
    def transcript(self) -> int:
        """For a conversation that is searched. The reading goes through all of it."""
        return min(self.tokens * 8, 80_000)


def recipient_for(model: ModelSpec, strategy: str, language: Language, *, taken: int = 0) -> Recipient:
    """What files may take of a question in which `taken` tokens are words."""
    return Recipient(WindowShares(model.window).attachments - taken, model.vision, strategy == WITH_TOOLS, language)
