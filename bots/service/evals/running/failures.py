"""Noticing the calls that fail. A strategy may carry on without one, and would then be scored for less than it is."""

from collections.abc import Mapping
from typing import Any

from agent.errors import Fault, ModelError, SearchError
from agent.models.protocol import Completion, Model, Request
from agent.tools.protocol import Search
from agent.types import Source, Usage
from bots.service.replay import Replay
from storage.calls import Calls


class WatchedReplay(Replay):
    """Every call of one trial passes through its replay. What is the model's own doing is no failure here: a reply
    that it cut off or withheld, or a prompt too long for it. Coping with those is part of what is measured."""

    def __init__(self, calls: Calls, owner: str, earlier: Mapping[str, Any]) -> None:
        super().__init__(calls, owner, earlier)
        self._failure: ModelError | None = None

    @property
    def met_outage(self) -> bool:
        """Whether a call failed in a way that may pass."""
        return self._failure is not None and self._failure.fault is not Fault.REJECTED

    def require_no_failure(self, spent: Usage | None = None) -> None:
        if self._failure:
            raise ModelError(self._failure.fault, str(self._failure), spent)

    async def complete(self, model: Model, request: Request) -> Completion:
        self.require_no_failure()  # the trial is lost, so nothing more is spent on it
        try:
            return await super().complete(model, request)
        except ModelError as error:
            sent_nothing = error.fault is Fault.NO_REPLY and not error.usage.output_tokens
            if error.fatal or sent_nothing or error.fault in (Fault.UNAVAILABLE, Fault.REJECTED):
                self._failure = error
            raise

    async def search(self, search: Search, query: str) -> list[Source]:
        try:
            return await super().search(search, query)
        except SearchError as error:
            self._failure = ModelError(Fault.UNAVAILABLE, str(error))
            raise
