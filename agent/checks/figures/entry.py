"""What is known of one figure."""

from dataclasses import dataclass

from agent.checks.figures.figure import Figure
from agent.checks.figures.ledger import Material
from agent.types import Verdict


@dataclass(frozen=True, slots=True)
class Entry:
    figure: Figure
    verdict: Verdict
    evidence: str  # one line of plain text
    right: str | None = None  # for a wrong figure: the right value, in its format
    material: Material | None = None  # where it stands, even if it was also computed
    operands: tuple["Entry", ...] = ()  # what it was computed from
    stated: bool = False  # the reply spells that arithmetic out
    exact: Figure | None = None  # its value before rounding, or the right one
    missed: Figure | None = None  # what its written sum comes to, where the miss is too narrow to call it wrong

    @property
    def is_evidence(self) -> bool:
        """Whether other figures may be traced to it. A definition such as 100 would explain far too much."""
        return self.verdict is not Verdict.UNCONFIRMED and bool(self.material or self.operands)
