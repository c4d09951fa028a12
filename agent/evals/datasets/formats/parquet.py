"""Parquet, the format of the Hugging Face hub."""

import io
from typing import Any

from agent.errors import DatasetError
from agent.evals.datasets.formats.archive import UNREADABLE
from agent.evals.datasets.formats.json_rows import record_of
from agent.evals.datasets.limits import check_size
from agent.evals.datasets.table import Table


def read_parquet(content: bytes) -> Table:
    import pyarrow
    import pyarrow.parquet

    try:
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
        batches = [file.read_row_group(group, use_threads=False) for group in range(file.num_row_groups)]
        check_size(size=sum(_full_size(part) for batch in batches for column in batch for part in column.chunks))
        rows = (
            pyarrow.parquet.ParquetFile(io.BytesIO(content)).read(use_threads=False).to_pylist(maps_as_pydicts="strict")
        )
    except (pyarrow.ArrowException, OSError, ValueError, KeyError) as error:
        raise DatasetError(UNREADABLE) from error
    return Table.of_records(record_of(number, row) for number, row in enumerate(rows, 1))


def _full_size(array: Any) -> int:
    import pyarrow
    import pyarrow.compute

    if pyarrow.types.is_struct(array.type):
        return sum(map(_full_size, array.flatten()))
    if pyarrow.types.is_nested(array.type):
        return _full_size(array.values)
    if pyarrow.types.is_dictionary(array.type):
        lengths = pyarrow.compute.binary_length(array.dictionary)
        return int(pyarrow.compute.sum(lengths.take(array.indices), min_count=0).as_py())
    return int(array.nbytes)
