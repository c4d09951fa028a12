"""Claiming a table's columns, by a flag or by their names."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from string import ascii_lowercase

from agent.errors import DatasetError
from agent.evals.datasets import names
from agent.evals.datasets.table import DatasetTable, NoColumns, key_of, quoted, quoted_list, text_of


@dataclass(frozen=True)
class Columns:
    """The flags --question-column, --answer-column and --category-column: each a name, or a number from 1.

    The question may be several, with commas between them.
    """

    question: str | None = None
    answer: str | None = None
    category: str | None = None


class Unclaimed:
    """The columns that have no use yet. A method that returns a column has claimed it."""

    def __init__(self, table: DatasetTable) -> None:
        self._table = table
        self.keys = {column: key_of(name) for column, name in enumerate(table.names)}

    def flagged(self, word: str, flag: str) -> int:
        named = [column for column in self.keys if self._table.names[column] == flag]
        numbered = [column for column in self.keys if str(column + 1) == flag]
        alike = [column for column, key in self.keys.items() if key == key_of(flag)]
        matches = named or numbered or alike
        if not matches:
            raise NoColumns(f"--{word}-column {quoted(flag)} is not one of {self._list(self.keys)}.")
        if len(matches) > 1:
            raise self._ambiguity(word, matches)
        return self._claim(matches)[0]

    def ranks(self, role: names.ColumnRole) -> dict[int, int]:
        """The columns that may have this role. AGIEval has an `answer` that is always null, beside a `label`."""
        ranks = {column: rank for column, key in self.keys.items() if (rank := role.rank(key)) is not None}
        return {column: rank for column, rank in ranks.items() if self._table.is_filled(column)} or ranks

    def surest(self, role: names.ColumnRole, ranks: dict[int, int]) -> int:
        if not ranks:
            everything = self._list(range(len(self._table.names)))
            raise NoColumns(f"No {role.word} column among {everything}. Choose one with --{role.word}-column.")
        best = min(ranks.values())
        chosen, *rivals = (column for column in ranks if ranks[column] == best)
        if not all(self.same(chosen, rival) for rival in rivals):
            raise self._ambiguity(role.word, [chosen, *rivals])
        return self._claim([chosen, *rivals])[0]

    def first(self, *keys: str) -> int | None:
        matches = (column for wanted in keys for column, key in self.keys.items() if key == wanted)
        found = next(filter(self._table.is_filled, matches), None)
        return None if found is None else self._claim([found])[0]

    def each(self, *keys: str) -> list[int]:
        return [column for key in keys if (column := self.first(key)) is not None]

    def every(self, fits: Callable[[int], object]) -> list[int]:
        return self._claim([column for column in self.keys if fits(column) and self._table.is_filled(column)])

    def options(self) -> list[int]:
        """Columns of one option each: A, B, C, or option1, option2, option3."""
        labelled = sorted(
            (match["after"] or match["before"], column)
            for column, key in self.keys.items()
            if (match := names.ONE_OPTION.fullmatch(key))
        )
        for labels in (ascii_lowercase, map(str, range(27)), map(str, range(1, 27))):
            run = []
            for label in labels:
                if len(columns := [column for found, column in labelled if found == label]) != 1:
                    break
                run += columns
            if len(run) > 1:
                return self._claim(run)
        return []

    def same(self, one: int, other: int) -> bool:
        return all(text_of(row.cell(one)) == text_of(row.cell(other)) for row in self._table.rows)

    def _claim(self, columns: list[int]) -> list[int]:
        for column in columns:
            del self.keys[column]
        return columns

    def _ambiguity(self, word: str, columns: list[int]) -> DatasetError:
        return DatasetError(f"The {word} could be in any of {self._list(columns)}. Choose one with --{word}-column.")

    def _list(self, columns: Iterable[int]) -> str:
        listed = list(columns)
        numbers = ", ".join(str(column + 1) for column in listed[:20])
        return f"{quoted_list(self._table.names[column] for column in listed)} (columns {numbers})"
