"""The shapes of public benchmarks, with rows made up for the test."""

import json

import pytest

from agent.errors import DatasetError
from agent.evals.datasets import Columns
from agent.evals.types import AnswerKind, Item
from tests.fakes.datasets import read_bytes

COLOURS = ("red", "green", "blue")
LISTED = list(COLOURS)


def read(*rows, **flags):
    return read_bytes("set.jsonl", "\n".join(map(json.dumps, rows)).encode(), Columns(**flags))


def answers(dataset):
    return [item.answer for item in dataset.items]


def with_options(options, *golds, name="answer"):
    return read(*({"question": "Which?", "choices": options, name: gold} for gold in golds))


def test_every_field_of_the_plain_format():
    row = {"id": 7, "category": "art", "difficulty": "easy", "question": "Grass?", "options": LISTED, "answer": "B"}
    dataset = read(row)

    assert dataset.items == (Item("7", "Grass?", "B", COLOURS, "art", "easy"),)
    assert (dataset.name, dataset.notes, dataset.general365) == ("set.jsonl", (), False)


@pytest.mark.parametrize(
    ("row", "gold"),
    [
        ({"question": "Q?", "answer": "5 * 250 = <<5*250=1250>>1250\n#### 1,250"}, "1250"),
        ({"question": "Q?", "ground_truth": "Take 9 from 2.\nA: -7", "6b": {"solution": "A: 3"}}, "-7"),
        ({"problem": "Q?", "solution": r"so \boxed{1}", "answer": r"\frac{1}{2}"}, r"\frac{1}{2}"),
        ({"problem": "Q?", "solution": r"Not \boxed{1} but $\boxed{\{\frac{1}{2}\}}$."}, r"\{\frac{1}{2}\}"),
        ({"ID": "2030-I-1", "Problem": "Q?", "Solution": "Long.", "Answer": 33}, "33"),
        ({"problem": "Q?", "answer": "025"}, "025"),
        ({"input": "Q?", "prediction": "So (A).", "target": "(B)"}, "(B)"),
        ({"question": "Q?", "answer": None, "answer_number": 18}, "18"),
        ({"question": "Q?", "query": "Q? Think.", "gt": "4", "answer": "4", "response": ["5"]}, "4"),
        ({"question": "Q?", "answer": 0}, "0"),
        ({"question": "Q?", "answer": False}, "false"),
        ({"question": "Q?", "answer": 51.0}, "51"),
        ({"question": "Q?", "answer": 1e-7}, "0.0000001"),
        ({"question": "Q?", "answer": "[1, 2]"}, "[1, 2]"),
        ({"question": "Q?", "answer": ["C", "A"]}, "AC"),
        ({"question": "Q?", "answers": {"text": ["Paris", "Paris"], "answer_start": [0, 9]}}, "Paris"),
    ],
)
def test_open_questions(row, gold):
    [item] = read(row).items

    assert (item.question, item.answer, item.options) == ("Q?", gold, ())


@pytest.mark.parametrize(
    "row",
    [
        {"passage": "Sam has 3 figs.", "question": "Is it odd?", "answer": True},
        {"ID": "chal-1", "Body": "Sam has 3 figs.", "Question": "Is it odd?", "Equation": "3", "Answer": 3.0},
    ],
)
def test_a_passage_comes_before_its_question(row):
    assert read(row).items[0].question == "Sam has 3 figs.\n\nIs it odd?"


@pytest.mark.parametrize(
    "fields",
    [
        {"passage": None, "options": ["(A)red", "(B)green", "(C)blue"], "label": "B", "answer": None},
        {"options": ["A)red", "B)green", "C)blue"], "rationale": "It is.", "correct": "B"},
        {"options": ["Ａ．red", "Ｂ．green", "Ｃ．blue"], "answer": "Ｂ"},
        {"choices": {"text": LISTED, "label": ["A", "B", "C"]}, "answerKey": "B"},
        {"choices": {"text": LISTED, "label": ["1", "2", "3"]}, "answerKey": "2"},
        {
            "question": {"stem": "Grass?", "choices": [{"label": "ABC"[n], "text": COLOURS[n]} for n in range(3)]},
            "answerKey": "B",
        },
        {"options": LISTED, "answer": "B", "answer_index": 1, "pred": "C"},
        {"choices": LISTED, "answer": 1},
        {"choices": LISTED, "gold": [1]},
        {"A": "red", "B": "green", "C": "blue", "D": "", "answer": "b", "explanation": ""},
        {"option_1": "red", "option_2": "green", "option_3": "blue", "answer": "(B)"},
        {"选项A": "red", "选项B": "green", "选项C": "blue", "正确答案": "B. green"},
        {"options": {"C": "blue", "A": "red", "B": "green"}, "answer": "Green", "answer_idx": "B"},
        {"options": "['red' 'green' 'blue']", "answer": "B"},
        {"options": '["red", "green", "blue"]', "answer": "B"},
        {"options": "['red', 'green', 'blue']", "answer": "B"},
        {"options": "A. red\nB. green\nC. blue", "answer": "B"},
        {"options": "a ) red , b ) green , c ) blue", "correct": "b"},
        {"options": "red | green | blue", "answer": "green"},
    ],
)
def test_multiple_choice(fields):
    [item] = read({"question": "Grass?"} | fields).items

    assert (item.question, item.options, item.answer) == ("Grass?", COLOURS, "B")


@pytest.mark.parametrize("gold", ["AC", "CA", "A, C", "a c", "A、C", "A and C", ["C", "A"], "['A', 'C']", [0, 2]])
def test_several_right_letters(gold):
    assert answers(with_options(LISTED, gold)) == ["AC"]


def test_options_that_only_look_lettered_stay_whole():
    options = ("A. thaliana", "E. coli")

    assert with_options(options, "B").items[0].options == options


def test_a_word_made_of_option_letters_is_a_word():
    assert answers(with_options(["good", "fair", "bad", "awful"], "bad")) == ["C"]


def test_a_right_answer_kept_apart_is_shuffled_in():
    wrong = {f"Incorrect Answer {n}": f"wrong {n}" for n in (1, 2, 3)}
    rows = [{"Question": f"Q{n}?", "Correct Answer": "A"} | wrong for n in range(40)]
    dataset = read(*rows)

    assert {item.options["ABCD".index(item.answer)] for item in dataset.items} == {"A"}
    assert set(answers(dataset)) == set("ABCD")
    assert read(*rows) == dataset


@pytest.mark.parametrize(
    ("options", "golds", "letters", "note"),
    [
        (LISTED, [0, 2], ["A", "C"], "from 0"),
        (LISTED, [1, 3], ["A", "C"], "from 1"),
        ([10, 20, 30], [30, 10], ["C", "A"], "text"),
        ([3, 2, 1], [0, 1], ["A", "B"], "from 0"),
        (LISTED, [1, 2], ["B", "C"], "not meant to count from 1"),
    ],
)
def test_a_number_is_read_the_one_way_that_fits_every_row(options, golds, letters, note):
    dataset = with_options(options, *golds)

    assert answers(dataset) == letters
    assert note in dataset.notes[0]


def test_a_number_that_could_be_a_position_or_a_value_is_refused():
    with pytest.raises(DatasetError, match=r"Row 1: the answer '2' could mean A \(.*text\) or C .* as letters"):
        with_options([2, 4, 6], 2)


def test_a_column_named_index_holds_positions():
    assert answers(with_options([2, 0, 6], 2, 0, name="answer_index")) == ["C", "A"]


def test_letters_and_texts_may_be_mixed():
    assert answers(with_options(LISTED, "A", "blue")) == ["A", "C"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"question": "Q?", "answer": " "}, "the answer is blank"),
        ({"question": "Q?", "answer": float("nan")}, "the answer is blank"),
        ({"answer": "1"}, "the question is blank"),
        ({"question": ["a", "b"], "answer": "1"}, "plain text"),
        ({"question": "Q?", "answer": {"value": 1}}, "plain text"),
        ({"question": "Q?", "answer": [1, 2]}, "the answer is a list"),
        ({"question": "Q?", "options": LISTED, "answer": "D"}, "'D' does not single out an option.*A to C"),
        ({"question": "Q?", "options": ["red", "", "blue"], "answer": "A"}, "option B is blank"),
        ({"question": "Q?", "options": "['red']", "answer": "A"}, "reads as one option"),
        ({"question": "Q?", "options": list(range(27)), "answer": "A"}, "27 options"),
        ({"question": "Q\ud800?", "answer": "1"}, "not a character"),
        ("a sentence", "should be like"),
    ],
)
def test_a_malformed_row_is_named_with_its_cause(row, cause):
    with pytest.raises(DatasetError, match=f"'set.jsonl'. Row 2: .*{cause}"):
        read({"question": "Fine?", "options": LISTED, "answer": "A"}, row)


def test_ids_default_to_the_position_and_never_collide():
    dataset = read(*({"id": given, "question": "Q?", "answer": 1} for given in (None, "x", "x", None, "4", "x#2")))

    assert [item.id for item in dataset.items] == ["1", "x", "x#3", "4#2", "4", "x#2"]
    assert "used twice" in dataset.notes[0]


def test_labels_that_differ_in_spelling_are_one():
    labels = ("Easy", "easy", "easy", "ｅａｓｙ.", "C++", "C#", None)
    dataset = read(*({"question": "Q?", "answer": 1, "level": label} for label in labels))

    assert [item.difficulty for item in dataset.items] == ["easy"] * 4 + ["C++", "C#", None]


def test_latex_with_single_backslashes_in_json_gets_a_note():
    dataset = read_bytes("set.json", rb'[{"question": "Half?", "answer": "1 - \frac{1}{2}"}]')

    assert "Row 1 has LaTeX that lost a backslash" in dataset.notes[0]


def test_the_only_column_with_the_word_in_its_name_is_taken_with_a_note():
    dataset = read({"question_id": "a", "Question text": "Q?", "answer_type": "exact", "expected answer": "4"})

    assert dataset.items == (Item("a", "Q?", "4"),)
    assert dataset.notes == (
        "Took 'Question text' as the question column.",
        "Took 'expected answer' as the answer column.",
        "Did not use 'answer_type'.",
    )


@pytest.mark.parametrize(("one", "other"), [("answer_en", "answer_zh"), ("model_answer", "label")])
def test_rival_columns_are_named_with_the_flag_that_settles_it(one, other):
    row = {"question": "Q?", one: "four", other: "四"}

    with pytest.raises(DatasetError, match=f"'{one}', '{other}'.*--answer-column"):
        read(row)
    assert answers(read(row, answer=other.upper())) == answers(read(row, answer="3")) == ["四"]


def test_a_flag_that_names_no_column_lists_them():
    with pytest.raises(DatasetError, match="--question-column 'text' is not one of 'question', 'answer'"):
        read({"question": "Q?", "answer": 1}, question="text")


def test_general365_is_read_by_its_own_rules():
    question = "How far?\n### The final answer is: <answer>"
    rows = [
        ("6", "3.14", "number", 2),
        ("6-1", "[1, 2)", "interval", -1),
        ("7", "B", "single_choice", "0"),
        ("7-1", "A,C", "multiple_choice", 0),
        ("7-2", "Q: left\nA: right", "text", None),
    ]
    fields = ("id", "answer", "answer_type", "float_round")
    dataset = read(*(dict(zip(fields, row, strict=True), question=question) for row in rows))

    assert dataset.general365
    assert {item.question for item in dataset.items} == {question}
    assert [(item.answer, item.kind, item.decimals, item.group) for item in dataset.items] == [
        ("3.14", AnswerKind.NUMBER, 2, "6"),
        ("[1, 2)", AnswerKind.INTERVAL, None, "6"),
        ("B", AnswerKind.CHOICE, None, "7"),
        ("A,C", AnswerKind.CHOICES, None, "7"),
        ("Q: left\nA: right", AnswerKind.TEXT, None, "7"),
    ]


def test_general365_can_be_broken_down_by_its_answer_type():
    [item] = read(
        {"question": "Q?", "answer": "B", "answer_type": "text", "float_round": 0}, category="answer_type"
    ).items
    assert (item.category, item.kind) == ("text", AnswerKind.TEXT)


@pytest.mark.parametrize("fault", [{"answer_type": "essay"}, {"float_round": "some"}])
def test_general365_fields_are_checked(fault):
    with pytest.raises(DatasetError, match=f"Row 1: the {next(iter(fault))}"):
        read({"question": "Q?", "answer": "1", "answer_type": "number", "float_round": 0} | fault)
