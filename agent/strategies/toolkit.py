"""What a strategy is given to work with."""

from dataclasses import dataclass

from agent.answers.compare import Comparer
from agent.models.protocol import Model
from agent.tools.protocol import Search
from agent.tools.sandbox import Sandbox


@dataclass(frozen=True)
class Budget:
    """The most that one question may spend."""

    calls: int = 40
    tokens: int = 200_000
    seconds: float = 600
    attempts: int = 10  # of `reflect`


@dataclass(frozen=True)
class Toolkit:
    model: Model
    checker: Model  # writes the programs and the reviews
    sandbox: Sandbox
    comparer: Comparer
    search: Search | None = None
    budget: Budget = Budget()
