"""A run as an audience may see it. Every mark counts, and the words of items from other chats are withheld."""

from dataclasses import dataclass

from agent.evals.types import Grade, Item, Result, Transcript


@dataclass(frozen=True, slots=True)
class _WithheldItem(Item):
    known_by: str = ""

    @property
    def fingerprint(self) -> str:
        """The real one's, so that runs still compare."""
        return self.known_by


@dataclass(frozen=True, slots=True)
class Withholding:
    """What is withheld is built anew from its figures, so that no field is let through by being forgotten."""

    shown: frozenset[str] | None  # the ids of the items that may be seen; None for all
    blank: str

    def hides(self, item_id: str) -> bool:
        return self.shown is not None and item_id not in self.shown

    def item(self, item: Item) -> Item:
        if not self.hides(item.id):
            return item
        return _WithheldItem(item.id, self.blank, self.blank, category=item.category, known_by=item.fingerprint)

    def result(self, result: Result) -> Result:
        if not self.hides(result.item_id):
            return result
        grade = result.verdict and Grade(result.verdict.correct, self.blank, "")
        error = result.error and self.blank
        return Result(
            result.arm, result.item_id, result.repeat, grade, error, result.status, result.usage, result.seconds
        )

    def entry(self, result: Result, transcript: Transcript) -> tuple[Result, Transcript]:
        return self.result(result), Transcript(self.blank, ()) if self.hides(result.item_id) else transcript
