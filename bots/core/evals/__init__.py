"""Running evals: one parser and one runner, for `/eval` in chat and `mullover eval` in the terminal."""

from bots.core.evals.chat import ACTIONS, COMMANDS
from bots.core.evals.jobs import queue

__all__ = ["ACTIONS", "COMMANDS", "queue"]
