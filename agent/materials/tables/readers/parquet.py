"""Parquet. It is read only in a process of its own: on some damaged files pyarrow aborts."""

import io
from typing import Any

from agent.materials.bounded import Bounds, bounded_in_thread
from agent.materials.tables.sheet import USUAL_LIMITS, SheetLimits

BOUNDS = Bounds(seconds=120, megabytes=2000)


def records_of(content: bytes) -> list[dict[str, Any]]:
    """Each row, with its lists and mappings as they are. This blocks."""
    return bounded_in_thread(_records, content, bounds=BOUNDS)


def _records(content: bytes) -> list[dict[str, Any]]:
    import pyarrow.parquet

    measure(content, USUAL_LIMITS)
    table = pyarrow.parquet.ParquetFile(io.BytesIO(content)).read(use_threads=False)
    return list(table.to_pylist(maps_as_pydicts="strict"))


def measure(content: bytes, limits: SheetLimits) -> None:
    import pyarrow.parquet

    metadata = pyarrow.parquet.read_metadata(io.BytesIO(content))
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [group.column(column) for group in groups for column in range(group.num_columns)]
    limits.check(
        size=sum(chunk.total_uncompressed_size for chunk in chunks),
        cells=max(metadata.num_rows, sum(chunk.num_values for chunk in chunks)),
    )
    # A repeated text is stored once, so the size above can hide gigabytes. Measure before spelling it out.
    repeating = {chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page}
    file = pyarrow.parquet.ParquetFile(io.BytesIO(content), read_dictionary=repeating)
    tables = (file.read_row_group(group, use_threads=False) for group in range(file.num_row_groups))
    limits.check(size=sum(_full_size(part) for table in tables for column in table for part in column.chunks))


def _full_size(array: Any) -> int:
    import pyarrow.compute

    if pyarrow.types.is_struct(array.type):
        return sum(map(_full_size, array.flatten()))
    if pyarrow.types.is_nested(array.type):
        return _full_size(array.values)
    if pyarrow.types.is_dictionary(array.type):
        lengths = pyarrow.compute.binary_length(array.dictionary)
        return int(pyarrow.compute.sum(lengths.take(array.indices), min_count=0).as_py())
    return int(array.nbytes)
