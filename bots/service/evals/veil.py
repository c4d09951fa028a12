"""A run as an audience may see it. Every mark counts, and the words of items from other chats are withheld."""

from dataclasses import dataclass, replace

from agent.evals.types import Grade, Item, Result, Transcript
from agent.text.language import Phrase
from bots.service.audience import ADMINS
from bots.service.evals.voice import Voice
from storage.evals.candidates import TEAM
from storage.evals.runs import StoredRun
from storage.store import Store

WITHHELD = Phrase("(from another chat)", "（来自其他聊天）")


@dataclass(frozen=True, slots=True)
class _WithheldItem(Item):
    known_by: str = ""

    @property
    def fingerprint(self) -> str:
        """The real one's, so that runs still compare."""
        return self.known_by


@dataclass(frozen=True, slots=True)
class Veil:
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
        verdict = result.verdict and Grade(result.verdict.correct, self.blank, "")
        error = result.error and self.blank
        return Result(
            result.arm, result.item_id, result.repeat, verdict, error, result.status, result.usage, result.seconds
        )

    def entry(self, result: Result, transcript: Transcript) -> tuple[Result, Transcript]:
        return self.result(result), Transcript(self.blank, ()) if self.hides(result.item_id) else transcript


async def veil_over(store: Store, run: StoredRun, voice: Voice) -> Veil:
    """Only the team's benchmark gathers items from many chats. Any other run is seen whole, or not at all."""
    veil = Veil(None, voice.say(WITHHELD))
    if run.record.dataset != TEAM or voice.audience.may_see(ADMINS):
        return veil
    chats = await store.candidates.chats()
    return replace(veil, shown=frozenset(str(number) for number, chat in chats.items() if voice.audience.may_see(chat)))
