"""Speaking of the eval command: in someone's language, and by the name that they call it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from agent.errors import MulloverError
from agent.text.language import Language, Phrase


class EvalError(MulloverError):
    """A refusal, raised without knowing who asked. `Wording.refusals` puts it in their words."""

    def __init__(self, phrase: Phrase, **values: object) -> None:
        super().__init__(Wording().say(phrase, **values))
        self.phrase = phrase
        self.values = values


@dataclass(frozen=True, slots=True)
class Wording:
    language: Language = "en"
    command: str = "/eval"

    def say(self, phrase: Phrase, **values: object) -> str:
        """A value may itself depend on the language, as a phrase does."""
        worded = {name: value(self.language) if callable(value) else value for name, value in values.items()}
        return phrase(self.language, command=self.command, **worded)

    @contextmanager
    def refusals(self) -> Iterator[None]:
        try:
            yield
        except EvalError as refusal:
            raise MulloverError(self.say(refusal.phrase, **refusal.values)) from refusal
