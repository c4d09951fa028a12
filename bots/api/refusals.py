"""Errors in OpenAI's shape, so that clients raise the right exception and know whether to try again."""

import logging
from typing import Any

from aiohttp import web

from agent.errors import Fault, ModelError, MulloverError
from agent.strategies import STRATEGIES
from bots.core.answering.budgets import OverBudget
from storage.sql.database import StorageError

log = logging.getLogger(__name__)

_OF_THE_REQUEST = {Fault.TOO_LONG: "context_length_exceeded", Fault.FILTERED: "content_filter"}


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str, *, retry_after: int | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.retry_after = retry_after  # None where another try would only fail again, and cost again

    @property
    def body(self) -> dict[str, Any]:
        kind = "server_error" if self.status >= 500 else self.code if self.status == 429 else "invalid_request_error"
        return {"error": {"message": str(self), "type": kind, "param": None, "code": self.code}}

    def response(self) -> web.Response:
        advice = {"Retry-After": str(self.retry_after)} if self.retry_after else {"X-Should-Retry": "false"}
        return web.json_response(self.body, status=self.status, headers=advice)


def invalid(message: str) -> Refusal:
    return Refusal(400, "invalid_request", message)


def no_such_model() -> Refusal:
    return Refusal(404, "model_not_found", f"`model` names a strategy: {', '.join(STRATEGIES)}.")


def shutting_down() -> Refusal:
    return Refusal(503, "shutting_down", "The server is stopping. Ask again.", retry_after=5)


def refusal_for(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        error.__traceback__ = error.__context__ = None  # their frames would keep the body until the collector runs
        return error
    if isinstance(error, OverBudget):
        return Refusal(429, "insufficient_quota", str(error))
    if not isinstance(error, MulloverError):
        log.error("A request failed.", exc_info=error)
        return Refusal(500, "internal_error", "Something went wrong. The server's log says what.")
    log.warning("No answer: %s", error)
    if isinstance(error, StorageError):
        return Refusal(503, "database_unavailable", "The database cannot be reached. Try again.", retry_after=5)
    if isinstance(error, ModelError) and error.fault in _OF_THE_REQUEST:
        return Refusal(400, _OF_THE_REQUEST[error.fault], str(error))
    return Refusal(502, "no_answer", str(error))
