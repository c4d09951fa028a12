"""Parquet, the format of the Hugging Face hub.

It is read in a process of its own: on some damaged files pyarrow aborts, which would take the bot down with it.
"""

import pickle
import subprocess

from agent.errors import DatasetError
from agent.evals.datasets.formats.archive import UNREADABLE
from agent.evals.datasets.formats.json_rows import record_of
from agent.evals.datasets.table import Table
from agent.processes import python_module, without_secrets

TIMEOUT = 120


def read_parquet(content: bytes) -> Table:
    command = python_module(f"{__package__}.parquet_worker")
    try:
        worker = subprocess.run(
            command, input=content, capture_output=True, check=True, timeout=TIMEOUT, env=without_secrets()
        )
    except subprocess.TimeoutExpired:
        raise DatasetError(f"It was not read within {TIMEOUT} s. Save a smaller part of it.") from None
    except subprocess.SubprocessError as error:
        raise DatasetError(UNREADABLE) from error
    outcome = pickle.loads(worker.stdout)
    if isinstance(outcome, DatasetError):
        raise outcome
    return Table.of_records(record_of(number, row) for number, row in enumerate(outcome, 1))
