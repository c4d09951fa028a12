"""What a model is shown of a file of tables: short, since a slow model reads it at every call."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agent.language import Language
from agent.materials.bounded import Bounds, bounded
from agent.materials.kinds import Kind
from agent.materials.tables.loading import Column, Frame, Table, clip
from agent.tokens import tokens_in

BOUNDS = Bounds(seconds=180, megabytes=2500)
TABLE_TOKENS = 600  # what is aimed at, for each of the first three tables
MOST_TOKENS = 3000
FEW_VALUES = 8
WHOLE_CELLS = 5000


@dataclass(frozen=True, slots=True)
class Profile:
    text: str
    whole: bool  # it shows every cell
    lines: tuple[str, ...]  # that load its tables
    doubts: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Detail:
    rows: int | None  # None for all
    values: bool = True
    columns: int = 300


_SHORTER = (_Detail(3), _Detail(1), _Detail(1, values=False), _Detail(0, values=False))
_SHORTEST = tuple(_Detail(0, values=False, columns=count) for count in (300, 100, 30, 8))


async def profile_of(
    name: str, path: Path, kind: Kind, room: int, whole_room: int, language: Language
) -> Profile | None:
    """With every row if that takes no more than `whole_room` tokens. None if the file holds no table."""
    return await bounded(_profile, name, path, kind, room, whole_room, language, bounds=BOUNDS)


def _profile(name: str, path: Path, kind: Kind, room: int, whole_room: int, language: Language) -> Profile | None:
    from agent.materials.tables.opening import tables_in

    if not (tables := tables_in(name, path, kind, language)):
        return None
    lines = tuple(table.loading.line(name) for table in tables)
    doubts = tuple(dict.fromkeys(doubt for table in tables for doubt in table.loading.doubts))
    described = [_Described(table, line) for table, line in zip(tables, lines, strict=True)]
    is_small = sum(table.frame.size for table in tables) <= WHOLE_CELLS
    choices = [
        *([(_Detail(None, values=False), whole_room)] if is_small else []),
        *((detail, TABLE_TOKENS * min(len(tables), 3)) for detail in _SHORTER),
        *((detail, MOST_TOKENS) for detail in _SHORTEST),
    ]
    for detail, tokens in choices:
        if tokens_in(text := _text(described, detail)) <= (tokens if detail.rows is None else min(tokens, room)):
            return Profile(text, detail.rows is None, lines, doubts)
    while len(described) > 1 and tokens_in(text) > min(room, MOST_TOKENS):
        described = described[: len(described) * 2 // 3]
        others = ", ".join(table.title for table in tables[len(described) :])
        text = f"{_text(described, _SHORTEST[-1])}\n\nAnd {len(tables) - len(described)} more: {clip(others, 400)}"
    return Profile(text, False, lines, doubts)


class _Described:
    def __init__(self, table: Table, line: str) -> None:
        self._table = table
        self.line = line
        frame = table.frame
        margins = [name for name in frame if str(name).startswith("Unnamed: ") and frame[name].isna().all()]
        self._frame = frame.drop(columns=margins)
        self._columns = [_column(name, cells) for name, cells in self._frame.iloc[:, :300].items()]

    def text(self, variable: str, detail: _Detail) -> str:
        table, frame = self._table, self._frame
        columns = [kind + (values if detail.values else "") for kind, values in self._columns[: detail.columns]]
        if more := frame.shape[1] - len(columns):
            columns.append(f"and {more:,} more")
        parts = [
            f"{table.title}, {len(frame):,} rows. Load it with exactly this line:",
            f"{variable} = {self.line}",
            *table.loading.remarks[:8],
            f"Columns: {'; '.join(columns)}",
        ]
        if detail.rows is None:
            parts.append(f"All its rows:\n{_rows(frame)}")
        elif detail.rows and len(frame):
            parts.append(f"Only the first rows:\n{_rows(frame.head(detail.rows).map(_short, na_action='ignore'))}")
        return "\n".join(parts)


def _text(described: Sequence[_Described], detail: _Detail) -> str:
    variables = ["df"] if len(described) == 1 else [f"df{number}" for number in range(1, len(described) + 1)]
    parts = [table.text(variable, detail) for table, variable in zip(described, variables, strict=True)]
    if any("json.load" in table.line for table in described):
        parts.append("Import json and pandas first.")
    return "\n\n".join(parts)


def _short(value: object) -> object:
    return clip(value, 40) if hasattr(value, "__len__") else value


def _rows(frame: Frame) -> str:
    return str(frame.to_csv(index=False, float_format="%.15g", lineterminator="\n")).rstrip()


def _column(name: object, cells: Column) -> tuple[str, str]:
    """Its name and type, and its values if they are few."""
    present = cells.dropna()
    kind = {"i": "integer", "u": "integer", "f": "number", "b": "bool", "M": "datetime"}.get(cells.dtype.kind, "text")
    if kind == "text" and len(present) and not isinstance(present.iloc[0], str):
        kind = type(present.iloc[0]).__name__
    described = f"{name!r} {kind}" + (f", {len(cells) - len(present):,} blank" if len(present) < len(cells) else "")
    if kind != "text":
        return described, ""
    values = present.astype(str).drop_duplicates()
    if len(values) <= 1000 and len(twins := values[values.str.normalize("NFKC").str.strip().str.lower().duplicated()]):
        described += f", with values that differ only in case or spaces, such as {twins.iloc[0][:30]!r}"
    is_few = 0 < len(values) <= FEW_VALUES and values.str.len().max() <= 30
    return described, f" ({', '.join(map(repr, values))})" if is_few else ""
