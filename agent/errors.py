"""Failures that a person can act on. Each message says what happened and what to do, and holds no secret."""

from enum import StrEnum

from agent.text.language import Language
from agent.types import Usage


class MulloverError(Exception):
    """Shown to the user as it is, without a traceback."""

    def reason(self, language: Language) -> str:
        """In that language, if the error has words in it."""
        return str(self)


class Fault(StrEnum):
    """Why a model call failed."""

    KEY = "key"
    BALANCE = "balance"
    FORBIDDEN = "forbidden"  # to this account, plan or region
    UNKNOWN_MODEL = "unknown_model"
    REJECTED = "rejected"
    FILTERED = "filtered"
    TOO_LONG = "too_long"
    NO_REPLY = "no_reply"  # empty or cut off
    UNAVAILABLE = "unavailable"
    NO_TOOLS = "no_tools"


class ModelError(MulloverError):
    """A model call that failed for good, after whatever retries made sense."""

    def __init__(self, fault: Fault, message: str, usage: Usage | None = None) -> None:
        super().__init__(message)
        self.fault = fault
        self.usage = usage or Usage()  # a reply that was no use is still billed

    @property
    def fatal(self) -> bool:
        """Whether every further call will fail too, until someone mends a setting."""
        return self.fault in (Fault.KEY, Fault.BALANCE, Fault.FORBIDDEN, Fault.UNKNOWN_MODEL)


class SearchError(MulloverError):
    """The search service gave no results that can be used."""


class DatasetError(MulloverError):
    """A dataset cannot be found or read."""
