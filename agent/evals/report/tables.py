"""Monospace tables that do not wrap on a phone."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len, set_cell_size

WIDTH = 34  # columns; a Chinese character takes two

_LEAST_LABEL = 10

Rows = Sequence[Sequence[str]]


def narrow_table(rows: Rows) -> str:
    """Each row is a label and its figures. Columns that do not fit go on in a further table below."""
    labels, *columns = zip(*rows, strict=True)
    room = WIDTH - min(_LEAST_LABEL, _widest(labels))
    parts: list[list[Sequence[str]]] = [[]]
    for column in columns:
        if parts[-1] and _needed([*parts[-1], column]) > room:
            parts.append([])
        parts[-1].append(column)
    return "\n\n".join("\n".join(_lines(labels, part)) for part in parts)


def _lines(labels: Sequence[str], columns: Rows) -> Iterator[str]:
    spare = WIDTH - _needed(columns)
    label_width = min(spare, _widest(labels))
    gap = " " * (2 if spare - label_width >= len(columns) else 1)
    widths = [_widest(column) for column in columns]
    for label, *cells in zip(labels, *columns, strict=True):
        figures = "".join(
            gap + " " * (width - cell_len(cell)) + cell for cell, width in zip(cells, widths, strict=True)
        )
        if cell_len(label) > label_width:
            # Long names often differ only near the end, so they get a line of their own before they get cut.
            yield label if cell_len(label) <= WIDTH else set_cell_size(label, WIDTH - 3) + "..."
            yield " " * label_width + figures
        else:
            yield set_cell_size(label, label_width) + figures


def _needed(columns: Rows) -> int:
    return sum(1 + _widest(column) for column in columns)


def _widest(cells: Sequence[str]) -> int:
    return max(map(cell_len, cells))
