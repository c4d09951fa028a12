"""Datasets by name and by file. Everything here blocks, so call it in a thread."""

from agent.evals.datasets.columns import Columns
from agent.evals.datasets.formats.by_suffix import is_dataset
from agent.evals.datasets.limits import MAX_BYTES, MAX_ROWS
from agent.evals.datasets.sampling import sample
from agent.evals.datasets.sources import KNOWN, files_in, is_inside, load, read_uploads

__all__ = [
    "KNOWN",
    "MAX_BYTES",
    "MAX_ROWS",
    "Columns",
    "files_in",
    "is_dataset",
    "is_inside",
    "load",
    "read_uploads",
    "sample",
]
