"""Which column holds what."""

from dataclasses import dataclass
from string import ascii_lowercase

from agent.errors import DatasetError
from agent.evals.datasets import names
from agent.evals.datasets.table import Table, key_of, quoted, quoted_list, text_of


@dataclass(frozen=True)
class Columns:
    """The flags --question-column and --answer-column: each a name, or a number from 1."""

    question: str | None = None
    answer: str | None = None


class Layout:
    """The position of each part of an item in a table, with notes on whatever was not plain."""

    def __init__(self, table: Table, columns: Columns) -> None:
        self._table = table
        self._free = {column: key_of(name) for column, name in enumerate(table.names)}
        self.notes: list[str] = []

        question = self._flagged(names.QUESTION, columns.question)
        answer = self._flagged(names.ANSWER, columns.answer)
        self.option_columns = self._option_columns()
        self.question = self._find(names.QUESTION) if question is None else question
        self.answer = self._find(names.ANSWER) if answer is None else answer
        self.answer_name = key_of(table.names[self.answer])

        self.wrong_options = [column for column, key in self._free.items() if names.WRONG_OPTION.fullmatch(key)]
        self.options = self._first(*names.OPTIONS)
        self.id = self._first(*names.ID)
        self.category = self._first(*names.CATEGORY)
        self.difficulty = self._first(*names.DIFFICULTY)
        self.passage = self._first(*names.PASSAGE)
        self.answer_type = self._first(names.ANSWER_TYPE)
        self.float_round = self._first(names.FLOAT_ROUND)
        self.general365 = {names.ANSWER_TYPE, names.FLOAT_ROUND} <= set(self._free.values())
        if self.passage is not None:
            self.notes.append(f"Put {quoted(table.names[self.passage])} before each question.")

    def _flagged(self, role: names.Role, flag: str | None) -> int | None:
        if flag is None:
            return None
        named = [column for column in self._free if self._table.names[column] == flag]
        numbered = [column for column in self._free if str(column + 1) == flag]
        alike = [column for column, key in self._free.items() if key == key_of(flag)]
        matches = named or numbered or alike
        if not matches:
            raise DatasetError(f"--{role.word}-column {quoted(flag)} is not one of {self._list(list(self._free))}.")
        if len(matches) > 1:
            raise self._ambiguity(role, matches)
        del self._free[matches[0]]
        return matches[0]

    def _find(self, role: names.Role) -> int:
        ranks = {column: rank for column, key in self._free.items() if (rank := role.rank(key)) is not None}
        if not ranks:
            everything = self._list(list(range(len(self._table.names))))
            raise DatasetError(f"No {role.word} column among {everything}. Choose one with --{role.word}-column.")
        # AGIEval has an `answer` that is always null, beside the real gold in `label`.
        candidates = [column for column in ranks if self._table.is_filled(column)] or list(ranks)
        best = min(ranks[column] for column in candidates)
        chosen, *rivals = (column for column in candidates if ranks[column] == best)
        if not all(self._same(chosen, rival) for rival in rivals):
            raise self._ambiguity(role, [chosen, *rivals])
        if best > 0:
            self.notes.append(f"Took {quoted(self._table.names[chosen])} as the {role.word} column.")
        del self._free[chosen]
        return chosen

    def _option_columns(self) -> list[int]:
        """Columns of one option each: A, B, C, or option1, option2, option3."""
        labelled = sorted(
            (match["after"] or match["before"], column)
            for column, key in self._free.items()
            if (match := names.ONE_OPTION.fullmatch(key))
        )
        for labels in (ascii_lowercase, map(str, range(27)), map(str, range(1, 27))):
            run = []
            for label in labels:
                if len(columns := [column for found, column in labelled if found == label]) != 1:
                    break
                run += columns
            if len(run) > 1:
                self._free = {column: key for column, key in self._free.items() if column not in run}
                return run
        return []

    def _first(self, *keys: str) -> int | None:
        matches = (column for wanted in keys for column, key in self._free.items() if key == wanted)
        return next(filter(self._table.is_filled, matches), None)

    def _same(self, one: int, other: int) -> bool:
        return all(text_of(row.cells.get(one)) == text_of(row.cells.get(other)) for row in self._table.rows)

    def _ambiguity(self, role: names.Role, columns: list[int]) -> DatasetError:
        return DatasetError(
            f"The {role.word} could be in any of {self._list(columns)}. Choose one with --{role.word}-column."
        )

    def _list(self, columns: list[int]) -> str:
        numbers = ", ".join(str(column + 1) for column in columns[:20])
        return f"{quoted_list(self._table.names[column] for column in columns)} (columns {numbers})"
