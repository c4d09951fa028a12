"""Which column holds what."""

from collections.abc import Iterable, Iterator, Sequence

from agent.evals.datasets import names
from agent.evals.datasets.columns import Columns, Unclaimed
from agent.evals.datasets.table import DatasetTable, key_of, quoted, quoted_list, text_of


class DatasetLayout:
    """The position of each part of an item in a table, with notes on whatever was not plain."""

    def __init__(self, table: DatasetTable, columns: Columns) -> None:
        self._table = table
        self._free = free = Unclaimed(table)
        self.notes: list[str] = []

        asked = [free.flagged("question", flag) for flag in self._parts_of(columns.question)]
        answer = free.flagged("answer", columns.answer) if columns.answer else None
        category = free.flagged("category", columns.category) if columns.category else None

        self.assertions = free.every(lambda column: self.name_of(column).startswith(names.ASSERTION))
        self.rubric = free.first(*names.RUBRIC)
        self.tolerance = free.first(*names.TOLERANCE, *names.RELATIVE_TOLERANCE, *names.PERCENT_TOLERANCE)
        self.tests = free.every(lambda column: free.keys[column] in names.TESTS and self._is_tests(column))
        self.test_setup = free.each(*names.TEST_SETUP) if self.tests else []
        self.entry_point = free.first(names.ENTRY_POINT) if self.tests else None

        self.option_columns = free.options()
        self.question = asked.pop() if asked else self._find_question()
        self.answer = self._find_answer() if answer is None else answer
        self.answer_name = "" if self.answer is None else key_of(self.name_of(self.answer))
        self.lists_answers = self.answer_name.endswith(names.PLURALS)
        self.alternatives = free.first(*names.ALTERNATIVES)
        self.wrong_options = free.every(lambda column: names.WRONG_OPTION.fullmatch(free.keys[column]))
        self.options = free.first(*names.OPTIONS)

        self.id = free.first(*names.ID, *(key for column, key in free.keys.items() if self._is_id(column)))
        self.category = free.first(*names.CATEGORY) if category is None else category
        self.difficulty = free.first(*names.DIFFICULTY)

        self.history = free.first(*names.HISTORY)
        self.files = free.first(*names.FILES)
        self.evidence = None if self.files is None else free.first(names.EVIDENCE)
        self.before, self.after = (asked, []) if asked else self._find_material()
        self.has_passage = any(key_of(self.name_of(column)) not in names.TASK for column in self.before)

    def name_of(self, column: int) -> str:
        return self._table.names[column]

    def unused(self, besides: Sequence[int]) -> list[str]:
        left = (column for column, key in self._free.keys.items() if key and column not in besides)
        return [self.name_of(column) for column in left if self._table.is_filled(column)]

    def _parts_of(self, flag: str | None) -> list[str]:
        if not flag:
            return []
        return [flag] if key_of(flag) in self._free.keys.values() else [part.strip() for part in flag.split(",")]

    def _find_question(self) -> int:
        free = self._free
        ranks = free.ranks(names.QUESTION)
        # Alpaca's `input` is only what the instruction is about.
        if min(ranks.values(), default=2) > 1 and (instruction := free.first(*names.INSTRUCTION)) is not None:
            return instruction
        if not ranks and self.tests and (text := free.first("text", "description")) is not None:
            return text
        if self.assertions and not ranks and (variables := self._variables()):
            self.notes.append("The file has variables but no prompt. Give the task with --instructions.")
            ranks = {variables[-1]: 0}
        elif self.assertions:  # they all reach the model, so rivals do no harm
            ranks = dict(sorted(ranks.items(), key=lambda entry: entry[1])[:1])
        return self._surest(names.QUESTION, ranks)

    def _find_answer(self) -> int | None:
        if self.tests or self.assertions:
            return None
        free = self._free
        ranks = free.ranks(names.ANSWER)
        from_ragas = any(key in names.RETRIEVED or key == "userinput" for key in map(key_of, self._table.names))
        beside_reply = from_ragas or any(key in names.REPLY for key in free.keys.values())
        expected = {
            column: rank
            for column, rank in ranks.items()
            if names.EXPECTED.fullmatch(free.keys[column]) or (beside_reply and free.keys[column] == "reference")
        }
        if not expected and (self.rubric is not None or from_ragas):
            ranks = {column: rank for column, rank in ranks.items() if free.keys[column] not in names.REPLY}
            if not ranks and self.rubric is not None:
                return None
        chosen = self._surest(names.ANSWER, expected or ranks)
        if expected and (others := [column for column in ranks if not free.same(chosen, column)]):
            self.notes.append(f"Graded against {quoted(self.name_of(chosen))}, and not {self._list(others)}.")
        return chosen

    def _surest(self, role: names.ColumnRole, ranks: dict[int, int]) -> int:
        chosen = self._free.surest(role, ranks)
        if ranks[chosen] and key_of(self.name_of(chosen)) != "answers":
            self.notes.append(f"Took {quoted(self.name_of(chosen))} as the {role.word} column.")
        return chosen

    def _find_material(self) -> tuple[list[int], list[int]]:
        """The columns that go before the question, and those that go after it."""
        free = self._free
        before, after = free.each(*names.TASK, *names.PASSAGE), free.each(*names.CLOSING)
        if (retrieved := free.first(*names.RETRIEVED)) is not None:
            before.append(retrieved)
        vague = free.every(lambda column: free.keys[column] in names.VAGUE and not self.tests and self._adds(column))
        if key_of(self.name_of(self.question)) in names.INSTRUCTION:
            after = vague + after
        else:
            before += vague
        if self.assertions:  # in promptfoo, every variable goes into the prompt
            before = free.each("prefix") + before + free.every(set(self._variables()).__contains__)
            after += free.each("suffix")
        for columns, place in ((before, "before"), (after, "after")):
            if columns:
                self.notes.append(f"Put {self._list(columns)} {place} each question.")
        return before, after

    def _variables(self) -> list[int]:
        return [column for column, key in self._free.keys.items() if key and not self.name_of(column).startswith("__")]

    def _adds(self, column: int) -> bool:
        """False of a ready-made prompt, which repeats the question and may hold the answer too."""
        return not all(map(str.__contains__, self._texts(column), self._texts(self.question)))

    def _is_tests(self, column: int) -> bool:
        return all("assert" in text for text in self._texts(column))

    def _is_id(self, column: int) -> bool:
        """As `financebench_id` is, and `document_id` seldom."""
        named = self.name_of(column).lower().endswith(("_id", " id"))
        return named and len(set(self._texts(column))) == len(self._table.rows)

    def _texts(self, column: int) -> Iterator[str]:
        return (text_of(row.cell(column)) for row in self._table.rows)

    def _list(self, columns: Iterable[int]) -> str:
        return quoted_list(map(self.name_of, columns))
