"""All that is particular to General365.

Any table with its two columns is read by its rules: answers stay word for word, each row says how its answer is
compared, and ids such as 6 and 6-1 are variants of one question. Its runs also write the official submission files.
"""

import json
import re
from dataclasses import replace

from agent.evals.datasets.table import DatasetTable, Row, key_of, quoted
from agent.evals.types import AnswerKind, Item

_COLUMNS = ("answertype", "floatround")  # as `key_of` leaves them
_KINDS = {
    "number": AnswerKind.NUMBER,
    "interval": AnswerKind.INTERVAL,
    "text": AnswerKind.TEXT,
    "singlechoice": AnswerKind.CHOICE,
    "multiplechoice": AnswerKind.CHOICES,
}
_WHOLE_NUMBER = re.compile(r"(-?\d\d?)(?:\.0)?")


def columns_in(table: DatasetTable) -> list[int]:
    """Where its own columns are. Empty for any other dataset."""
    keys = list(map(key_of, table.names))
    return list(map(keys.index, _COLUMNS)) if set(_COLUMNS) <= set(keys) else []


def with_its_rules(item: Item, row: Row, columns: list[int]) -> Item:
    answer_type, float_round = map(row.text, columns)
    if answer_type and key_of(answer_type) not in _KINDS:
        raise row.error(
            f"the answer_type {quoted(answer_type)} should be number, interval, text, single_choice or multiple_choice."
        )
    if not (places := _WHOLE_NUMBER.fullmatch(float_round or "0")):
        raise row.error(f"the float_round {quoted(float_round)} should be a whole number of decimals.")
    decimals = int(places[1]) if int(places[1]) > 0 else None
    return replace(item, kind=_KINDS.get(key_of(answer_type)), decimals=decimals, group=item.id.partition("-")[0])


def submission_line(item: Item, reply: str) -> str:
    return json.dumps({"question_id": item.id, "model_response": reply}) + "\n"
