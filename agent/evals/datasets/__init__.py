"""Datasets by name and by file. Everything here blocks, so call it in a thread."""

from agent.evals.datasets.columns import Columns
from agent.evals.datasets.formats import SUFFIXES
from agent.evals.datasets.limits import MAX_BYTES, MAX_ROWS
from agent.evals.datasets.sampling import sample
from agent.evals.datasets.sources import KNOWN, load, read_bytes

__all__ = ["KNOWN", "MAX_BYTES", "MAX_ROWS", "SUFFIXES", "Columns", "load", "read_bytes", "sample"]
