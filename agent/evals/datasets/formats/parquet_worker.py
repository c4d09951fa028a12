"""Run as a program: Parquet on standard input, and its pickled rows, or their refusal, on standard output."""

import io
import os
import pickle
import sys
from typing import Any

import pyarrow
import pyarrow.compute
import pyarrow.parquet

from agent.errors import DatasetError
from agent.evals.datasets.limits import check_size


def main() -> None:
    content = sys.stdin.buffer.read()
    try:
        _check(content)
        table = pyarrow.parquet.ParquetFile(io.BytesIO(content)).read(use_threads=False)
        outcome = table.to_pylist(maps_as_pydicts="strict")
    except DatasetError as refusal:
        outcome = refusal
    pickle.dump(outcome, sys.stdout.buffer)


def _check(content: bytes) -> None:
    metadata = pyarrow.parquet.read_metadata(io.BytesIO(content))
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [group.column(column) for group in groups for column in range(group.num_columns)]
    check_size(
        size=sum(chunk.total_uncompressed_size for chunk in chunks),
        rows=metadata.num_rows,
        cells=sum(chunk.num_values for chunk in chunks),
    )
    # A repeated text is stored once, so the size above can hide gigabytes. Measure before spelling it out.
    repeating = {chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page}
    file = pyarrow.parquet.ParquetFile(io.BytesIO(content), read_dictionary=repeating)
    tables = (file.read_row_group(group, use_threads=False) for group in range(file.num_row_groups))
    check_size(size=sum(_full_size(part) for table in tables for column in table for part in column.chunks))


def _full_size(array: Any) -> int:
    if pyarrow.types.is_struct(array.type):
        return sum(map(_full_size, array.flatten()))
    if pyarrow.types.is_nested(array.type):
        return _full_size(array.values)
    if pyarrow.types.is_dictionary(array.type):
        lengths = pyarrow.compute.binary_length(array.dictionary)
        return int(pyarrow.compute.sum(lengths.take(array.indices), min_count=0).as_py())
    return int(array.nbytes)


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)  # in an ordinary exit, pyarrow's threads sometimes abort the process
