"""What a model is shown of a file of tables: short, since a slow model reads it at every call."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agent.materials.bounded import Bounds, bounded
from agent.materials.kinds import Kind
from agent.materials.tables.bundles import bundle_of_frames
from agent.materials.tables.table import CellRole, Column, Frame, Table, clip, some
from agent.text.language import Language
from agent.text.tokens import tokens_in

BOUNDS = Bounds(seconds=180, megabytes=2500)
TABLE_TOKENS = 600  # what is aimed at, for each of the first three tables
MOST_TOKENS = 3000
FEW_VALUES = 8
WHOLE_CELLS = 5000

_LEFT_OUT = {CellRole.TITLE: "Titles", CellRole.TOTAL: "Totals, which are not among its rows", CellRole.NOTE: "Notes"}


@dataclass(frozen=True, slots=True)
class Profile:
    text: str
    whole: bool  # it shows every cell
    bundle: bytes
    faults: dict[str, tuple[str, ...]]  # of every table, by its name
    doubts: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Detail:
    rows: int | None  # None for all
    values: bool = True
    columns: int = 300
    asides: int | None = 8  # titles, totals, notes and remarks, of each kind


_WHOLE = _Detail(None, values=False, asides=None)
_SHORTER = (_Detail(3), _Detail(1), _Detail(1, values=False), _Detail(0, values=False))
_SHORTEST = tuple(_Detail(0, False, columns, asides) for columns, asides in ((300, 4), (100, 2), (30, 1), (8, 1)))


async def profile_of(
    name: str, path: Path, kind: Kind, room: int, whole_room: int, language: Language
) -> Profile | None:
    """With every row if that takes no more than `whole_room` tokens. None if the file holds no table."""
    return await bounded(_profile, name, path, kind, room, whole_room, language, bounds=BOUNDS)


def _profile(name: str, path: Path, kind: Kind, room: int, whole_room: int, language: Language) -> Profile | None:
    from agent.materials.tables.opening import tables_in

    if not (tables := tables_in(name, path, kind, language)):
        return None
    text, whole = _fitted([_Described(*named) for named in tables.items()], room, whole_room)
    return Profile(
        text,
        whole,
        bundle_of_frames({name: table.frame for name, table in tables.items()}),
        {name: tuple(table.faults) for name, table in tables.items()},
        tuple(dict.fromkeys(doubt for table in tables.values() for doubt in table.doubts)),
    )


def subscript(name: str) -> str:
    return f"tables[{json.dumps(name, ensure_ascii=False)}]"


class _Described:
    def __init__(self, name: str, table: Table) -> None:
        self.name, self.table = name, table
        self._columns = [_column(name, cells, table) for name, cells in table.frame.iloc[:, :300].items()]

    def text(self, detail: _Detail) -> str:
        table, frame = self.table, self.table.frame
        columns = [kind + (values if detail.values else "") for kind, values in self._columns[: detail.columns]]
        if more := frame.shape[1] - len(columns):
            columns.append(f"and {more:,} more")
        lines = [
            f"{subscript(self.name)} has {len(frame):,} rows{self._whereabouts()}.",
            f"Columns: {'; '.join(columns)}",
            *(f"{label}: {cells}" for role, label in _LEFT_OUT.items() if (cells := self._cells(role, detail))),
            *(f"Beware: {fault}." for fault in table.faults),
            *table.remarks[: detail.asides and 2 * detail.asides],
        ]
        if detail.asides and len(table.remarks) > 2 * detail.asides:
            lines.append(f"There is no room for {len(table.remarks) - 2 * detail.asides:,} more such remarks.")
        if detail.rows is None:
            lines.append(f"All its rows:\n{_rows(frame)}")
        elif detail.rows and len(frame):
            lines.append(f"Only the first rows:\n{_rows(frame.head(detail.rows).map(_short, na_action='ignore'))}")
        return "\n".join(lines)

    def _whereabouts(self) -> str:
        table = self.table
        header, data = (
            [part.address for part in table.parts if part.role is role] for role in (CellRole.HEADER, CellRole.DATA)
        )
        sheet = f"sheet {table.place!r}, " if table.place else ""
        return f" ({sheet}header {some(header) or 'none'}, data {some(data, 8)})" if data else ""

    def _cells(self, role: CellRole, detail: _Detail) -> str:
        parts = [part for part in self.table.parts if part.role is role]
        if detail.asides is None:
            return "; ".join(f"{part.address} {' '.join(part.text.split())}" for part in parts)
        if role is CellRole.TOTAL:  # the last is the likeliest to be asked about
            parts = parts[-1:] + parts[:-1]
        return some([f"{part.address} {clip(part.text, 40 * detail.asides + 40)}" for part in parts], detail.asides)


def _fitted(described: Sequence[_Described], room: int, whole_room: int) -> tuple[str, bool]:
    """The fullest text that there is room for, and whether that is all."""
    is_small = sum(each.table.frame.size for each in described) <= WHOLE_CELLS
    if is_small and tokens_in(text := _text(described, _WHOLE)) <= whole_room:
        return text, True
    aim = TABLE_TOKENS * min(len(described), 3)
    for detail, tokens in (*((each, aim) for each in _SHORTER), *((each, MOST_TOKENS) for each in _SHORTEST)):
        if tokens_in(text := _text(described, detail)) <= min(tokens, room):
            return text, False
    shown = described
    while len(shown) > 1 and tokens_in(text) > min(room, MOST_TOKENS):
        shown = shown[: len(shown) * 2 // 3]
        others = [repr(each.name) for each in described[len(shown) :]]
        text = f"{_text(shown, _SHORTEST[-1])}\n\n`tables` has {len(others)} more: {some(others, 20)}"
    return text, False


def _text(described: Sequence[_Described], detail: _Detail) -> str:
    return "\n\n".join(table.text(detail) for table in described)


def _short(value: object) -> object:
    return clip(value, 40) if hasattr(value, "__len__") else value


def _rows(frame: Frame) -> str:
    return str(frame.to_csv(index=False, float_format="%.15g", lineterminator="\n")).rstrip()


def _column(name: str, cells: Column, table: Table) -> tuple[str, str]:
    """Its name and type, and its values if they are few."""
    present = cells.dropna()
    kind = {"i": "integer", "u": "integer", "f": "number", "b": "bool", "M": "datetime"}.get(cells.dtype.kind, "text")
    if kind == "text" and len(present) and not isinstance(present.iloc[0], str):
        kind = type(present.iloc[0]).__name__
    described = f"{name!r} {kind} {table.units.get(name, '')}".rstrip()
    if len(present) < len(cells):
        described += f", {len(cells) - len(present):,} blank"
    if kind != "text":
        return described, ""
    values = present.astype(str).drop_duplicates()
    if len(values) <= 1000 and len(twins := values[values.str.normalize("NFKC").str.strip().str.lower().duplicated()]):
        described += f", with values that differ only in case or spaces, such as {twins.iloc[0][:30]!r}"
    is_few = 0 < len(values) <= FEW_VALUES and values.str.len().max() <= 30
    return described, f" ({', '.join(map(repr, values))})" if is_few else ""
