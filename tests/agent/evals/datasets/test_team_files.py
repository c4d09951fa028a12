"""The layouts of eval tools and of teams' own sheets, with rows made up for the test."""

import gzip
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.errors import DatasetError
from agent.evals.datasets import Columns
from agent.evals.types import Assertion, CodeTests, Item, Tolerance
from agent.types import Turn
from tests.fakes.datasets import read_bytes


def read(*rows, **flags):
    return read_bytes("set.jsonl", "\n".join(map(json.dumps, rows)).encode(), Columns(**flags))


def sheet(text, name="set.csv", **flags):
    return read_bytes(name, text.encode(), Columns(**flags))


def noted(dataset, words):
    return any(words in note for note in dataset.notes)


@pytest.mark.parametrize(
    ("row", "shown"),
    [
        ({"question": "Q?", "text": "Figs are ripe."}, "Figs are ripe.\n\nQ?"),
        ({"question": "Q?", "contexts": ["One.", "Two."]}, "One.\n\nTwo.\n\nQ?"),
        ({"question": "Q?", "contexts": "['One.'\n 'Two.']"}, "One.\n\nTwo.\n\nQ?"),
        ({"question": "Q?", "context": "Q? It is so."}, "Q? It is so.\n\nQ?"),
        ({"question": "Q?", "table": [["year", "sales"], [2030, 5]]}, "table:\nyear | sales\n2030 | 5\n\nQ?"),
        ({"question": "Q?", "instruction": "Be brief.", "format": "A word."}, "Be brief.\n\nQ?\n\nformat: A word."),
        ({"instruction": "Translate.", "input": "Hund"}, "Translate.\n\nHund"),
        ({"instruction": "Name a dog.", "input": "", "text": "### Name a dog. ### Rex"}, "Name a dog."),
        ({"instruction": "Translate.", "instances": [{"input": "Hund"}]}, "Translate.\n\nHund"),
        ({"inputs": {"question": "Q?", "context": "Figs."}}, "Figs.\n\nQ?"),
    ],
)
def test_the_model_is_shown_a_rows_material(row, shown):
    assert read(row | {"output": "Rex"}).items == (Item("1", shown, "Rex"),)


def test_every_unused_column_is_named_and_any_can_be_shown_or_made_the_category():
    row = {"memo": "Figs.", "question": "Q?", "answer": "1", "team": "ops", "empty": None}

    assert read(row).notes == ("Did not use 'memo', 'team'.",)
    chosen = read(row, question="memo,question", category="team")
    assert (chosen.items, chosen.notes) == ((Item("1", "memo: Figs.\n\nQ?", "1", category="ops"),), ())


@pytest.mark.parametrize(
    ("replied", "expected"),
    [
        ("answer", "ground_truth"),
        ("Answer", "Expected"),
        ("Bot's answer", "Expected answer (from the wiki)"),
        ("response", "reference"),
        ("actual_output", "expected_output"),
        ("model_answer", "gold_answer"),
        ("答案", "标准答案"),
        ("机器人回答", "期望回答"),
    ],
)
def test_a_systems_own_answer_is_never_the_gold(replied, expected):
    dataset = read({"question": "Q?", replied: "Lyon", expected: "Paris"})

    assert dataset.items[0].answer == "Paris"
    assert noted(dataset, replied) and noted(dataset, expected)


@pytest.mark.parametrize("row", [{"Bot answer": "Lyon"}, {"response": "Lyon", "retrieved_contexts": ["Paris."]}])
def test_a_file_with_only_a_systems_answer_is_refused(row):
    with pytest.raises(DatasetError, match="No answer column"):
        read({"user_input": "Q?"} | row)


@pytest.mark.parametrize(
    "row",
    [
        {"answers": ["Paris", "Lutetia"]},
        {"answer": ["Paris", "Lutetia", "Paris"]},
        {"ideal": '["Paris", "Lutetia"]'},
        {"ground_truths": "['Paris' 'Lutetia']", "answer": "Lyon"},
        {"answers": "Paris | Lutetia"},
        {"answer": "Paris", "aliases": "Lutetia; Paris"},
        {"answer": {"value": "Paris", "aliases": ["Lutetia"]}},
    ],
)
def test_several_accepted_answers(row):
    assert read({"question": "Q?"} | row).items == (Item("1", "Q?", "Paris", alternatives=("Lutetia",)),)


EARLIER = (Turn("user", "2 + 2?"), Turn("assistant", "4"))
TURNS = [{"role": "user", "content": "2 + 2?"}, {"role": "assistant", "content": "4"}]
SYSTEM, LAST = {"role": "system", "content": "Be brief."}, {"role": "user", "content": "And 3 + 3?"}


@pytest.mark.parametrize(
    "row",
    [
        {"input": [SYSTEM, *TURNS, LAST], "ideal": "6"},
        {"input": json.dumps([SYSTEM, *TURNS, LAST]), "ideal": "6"},
        {
            "input": [SYSTEM, *(turn | {"role": "system", "name": f"example_{turn['role']}"} for turn in TURNS), LAST],
            "ideal": 6,
        },
        {"messages": [SYSTEM, *TURNS, LAST, {"role": "assistant", "content": "6"}]},
        {"question": "And 3 + 3?", "system": "Be brief.", "history": [["2 + 2?", "4"]], "answer": "6"},
        {
            "user_input": [
                {"type": "system", "content": "Be brief."},
                {"type": "human", "content": "2 + 2?"},
                {"type": "ai", "content": "4"},
                {"type": "human", "content": [{"type": "text", "text": "And 3 + 3?"}]},
                {"type": "ai", "content": "7"},
            ],
            "reference": "6",
        },
    ],
)
def test_a_conversation_as_the_input(row):
    assert read(row).items == (Item("1", "Be brief.\n\nAnd 3 + 3?", "6", history=EARLIER),)


def test_squad():
    questions = [
        {"id": "a", "question": "Who?", "answers": [{"text": "Ann", "answer_start": 0}, {"text": "Ann Lee"}]},
        {"id": "b", "question": "When?", "answers": [], "plausible_answers": [{"text": "May"}], "is_impossible": True},
    ]
    document = {"version": "v2.0", "data": [{"title": "T", "paragraphs": [{"context": "Ann won.", "qas": questions}]}]}

    assert read(document).items == (
        Item("a", "Ann won.\n\nWho?", "Ann", alternatives=("Ann Lee",)),
        Item("b", "Ann won.\n\nWhen?", "The text does not say."),
    )


def test_big_bench_is_shuffled_and_keeps_its_task():
    examples = [{"input": f"Case {n}", "target_scores": {"yes": 0.9, "no": 0.1, "maybe": 0}} for n in range(30)]
    document = {"name": "cases", "description": "A test", "task_prefix": "Is it so?\n", "examples": examples}
    dataset = read(document)

    assert {item.options["ABC".index(item.answer)] for item in dataset.items} == {"yes"}
    assert {item.answer for item in dataset.items} == set("ABC")
    assert dataset.items[0].question == "Is it so?\n\nCase 0"
    assert read(document) == dataset


def test_options_that_tie_for_the_top_are_each_accepted():
    [item] = read({"input": "Even?", "target_scores": {"2": 1, "3": 0, "4": 1}}).items

    assert {item.options["ABC".index(letter)] for letter in (item.answer, *item.alternatives)} == {"2", "4"}


@pytest.mark.parametrize(
    ("written", "fields"),
    [
        ("Paris", {"answer": "Paris"}),
        ("note: Paris", {"answer": "note: Paris"}),
        ("contains: Paris", {"assertions": (Assertion("contains", ("Paris",)),)}),
        ('"not-icontains-any: Lyon, Nice"', {"assertions": (Assertion("icontains-any", ("Lyon", "Nice"), True),)}),
        ("is-json", {"assertions": (Assertion("is-json"),)}),
        ("factuality: It is Paris", {"answer": "It is Paris"}),
        ('"contains-all: ""2,400"",monthly"', {"assertions": (Assertion("contains-all", ("2,400", "monthly")),)}),
        ("grade: names no river", {"rubric": "names no river"}),
    ],
)
def test_promptfoo_csv(written, fields):
    [item] = sheet(f"country,question,__expected,__description\nFrance,Capital?,{written},easy one").items

    assert item == Item("1", "country: France\n\nCapital?", **{"answer": ""} | fields)


@pytest.mark.parametrize(
    "kind", ["javascript", "python", "context-recall", "levenshtein(3)", "is-sql", "similar(0.8)", "some-new-type"]
)
def test_an_assertion_that_cannot_be_applied_is_named(kind):
    name = kind.partition("(")[0]
    with pytest.raises(DatasetError, match=f"assertion '{name}'"):
        sheet(f"question,__expected1,__expected2\nQ?,contains: a,{kind}: x")
    mixed = sheet(f"question,__expected\nQ?,{kind}: x\nR?,yes")
    assert [item.question for item in mixed.items] == ["R?"]
    assert noted(mixed, f"'{name}', which cannot be applied here: 1, the first in row 2")


def test_promptfoo_configuration():
    dataset = sheet(
        """
        prompts: ['Say "{{word}}" in {{ language }}.', another]
        providers: [openai:gpt-4o]
        defaultTest:
          vars: {language: German}
          assert: [{type: latency, threshold: 900}]
        tests:
          - vars: {word: no, gold: nein}
            metadata: {category: words}
            assert: [{type: icontains, value: '{{gold}}'}]
        """,
        "promptfooconfig.yaml",
    )

    asserted = (Assertion("icontains", ("nein",)),)
    assert dataset.items == (Item("1", 'Say "no" in German.', "", category="words", assertions=asserted),)
    assert noted(dataset, "only the first prompt") and noted(dataset, "'latency'")


@pytest.mark.parametrize(
    ("test", "named"),
    [
        ("{vars: {q: A}, threshold: 0.5, assert: [{type: contains, value: a}]}", "'threshold'"),
        ("{vars: {q: A}, someNewKey: 1, assert: [{type: contains, value: a}]}", "'someNewKey'"),
        ("{vars: {q: A}, options: {transform: x}, assert: [{type: contains, value: a}]}", "'options.transform'"),
        ("{vars: {q: A}, assert: [{type: contains, value: a, transform: x}]}", "'transform' in an assertion"),
        ("{vars: {q: A}, assert: [{type: llm-rubric, value: a, threshold: 0.9}]}", "'threshold' in an assertion"),
        ("{vars: {q: A}, assert: [{$ref: '#/x'}]}", "'$ref' in an assertion"),
        ("{vars: {q: A}, assert: [{type: equals, value: {a: 1}}]}", "such a value for the assertion 'equals'"),
        ("{vars: {q: A}, assert: [{type: is-json, value: {type: object}}]}", "such a value"),
        ("{vars: {q: A}, assert: [{type: contains-any, value: [a, 'file://b.txt']}]}", "a file or a template"),
        ("{vars: {q: A}, assert: [{type: contains, value: '{{ q | lower }}'}]}", "a file or a template"),
        ("{vars: {q: A}, assert: [{type: not-contains, value: '{{missing}}'}]}", "a file or a template"),
        ("{vars: {q: 'file://q.txt'}, assert: [{type: contains, value: a}]}", "a file as the variable 'q'"),
        ("{vars: {q: [A, B]}, assert: [{type: contains, value: a}]}", "a list as the variable 'q'"),
        ("{vars: 'file://vars.yaml', assert: [{type: contains, value: a}]}", "'vars'"),
        ("file://more.yaml", "'file://more.yaml'"),
    ],
)
@pytest.mark.parametrize("prompts", ["prompts: ['Say {{q}}']\n", ""])
def test_a_test_with_anything_that_is_not_understood_is_left_out_by_name(prompts, test, named):
    plain = "{vars: {q: B}, assert: [{type: equals, value: b}]}"
    dataset = sheet(f"{prompts}tests:\n- {test}\n- {plain}", "promptfooconfig.yaml")

    assert [item.answer for item in dataset.items] == ["b"]
    assert noted(dataset, f"Left out rows with {named}") and noted(dataset, "1, the first in row 1")


@pytest.mark.parametrize("default", ["file://default.yaml", "{threshold: 0.5}", "{options: {transform: x}}"])
def test_defaults_that_are_not_understood_leave_out_every_test(default):
    test = "{vars: {q: B}, options: {prefix: P}, assert: [{type: equals, value: b}]}"
    with pytest.raises(DatasetError, match="No question is left"):
        sheet(f"defaultTest: {default}\ntests: [{test}]", "promptfooconfig.yaml")


def test_a_column_of_promptfoos_that_is_not_understood_leaves_out_the_rows_that_fill_it():
    dataset = sheet("q,__expected,__threshold,__metadata:x\nA?,a,0.5,\nB?,b,,y\nfile://c.txt,c,,\nD?,file://d.js,,")

    assert [item.answer for item in dataset.items] == ["b"]
    assert noted(dataset, "'__threshold'") and noted(dataset, "a file as the variable 'q'")


def test_merged_keys_weights_and_a_prefix_count_as_in_promptfoo():
    dataset = sheet(
        """
        shared: &shared {type: contains, value: overridden, weight: 2}
        prompts: ['{{q}}']
        tests:
          - vars: {q: A, n: '2,400'}
            options: {prefix: Be brief.}
            assert:
              - {<<: *shared, value: ' a '}
              - {type: contains-all, value: ['{{n}}', monthly]}
              - {type: javascript, value: 'false', weight: 0}
        """,
        "promptfooconfig.yaml",
    )

    asserted = (Assertion("contains", (" a ",)), Assertion("contains-all", ("2,400", "monthly")))
    assert dataset.items == (Item("1", "Be brief.\n\nA", "", assertions=asserted),)


def test_a_variable_that_holds_the_answer_is_not_shown():
    test = {"vars": {"question": "Capital?", "city": "Paris"}, "assert": [{"type": "equals", "value": "{{city}}"}]}

    assert read(test).items == (Item("1", "Capital?", "Paris"),)


def test_tolerances_and_rubrics():
    dataset = sheet("question,answer,tolerance,rubric\nA?,5,0.5,\nB?,5,±2%,\nC?,,,Names two risks")

    assert [item.tolerance for item in dataset.items] == [Tolerance(0.5), Tolerance(0.02, relative=True), None]
    assert dataset.items[2] == Item("3", "C?", "", rubric="Names two risks")
    assert sheet("prompt,criteria\nC?,Is kind").items == (Item("1", "C?", "", rubric="Is kind"),)
    with pytest.raises(DatasetError, match="Row 2: the tolerance 'close'"):
        sheet("question,answer,tolerance\nA?,5,close")


def test_decimal_commas():
    dataset = sheet("question;answer\nA?;3,5\nB?;1.250,75 €\nC?;1,250\nD?;2, 3")

    assert [item.answer for item in dataset.items] == ["3.5", "1250.75 €", "1.250", "2, 3"]
    assert noted(dataset, "decimal comma")
    assert sheet("question;answer\nA?;3,5\nB?;0.5").items[0].answer == "3,5"
    assert sheet("question;answer\nA?;1,250").items[0].answer == "1,250"


def test_code_with_its_tests():
    opening, test = 'def double(n):\n    """Twice n."""', "def check(candidate):\n    assert candidate(2) == 4"
    row = {"task_id": "T/0", "prompt": opening, "entry_point": "double", "canonical_solution": "2 * n", "test": test}
    [item] = read(row).items
    [listed] = read({"text": "Double n.", "code": "SECRET", "test_list": ["assert double(2) == 4"]}).items

    assert item.tests == CodeTests(opening, f"{test}\n\ncheck(double)")
    assert opening in item.question and "2 * n" not in item.question and "assert" not in item.question
    assert "assert double(2) == 4" in listed.question and "SECRET" not in listed.question


def test_gzip():
    assert read_bytes("set.csv.GZ", gzip.compress(b"question,answer\nQ?,1")).items == (Item("1", "Q?", "1"),)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (
            "set.yaml",
            "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)),
            "up to 1 MB",
        ),
        ("set.yaml", "a: &a [*a]", "not valid YAML"),
        ("set.yaml", "tests: file://tests.csv\nprompts: [x]", "kept elsewhere"),
        ("set.json", json.dumps({"context": "x" * 10**6, "qas": [{"question": "Q", "answer": 1}] * 200}), "100 MB"),
    ],
    ids=lambda value: value[:12],
)
def test_a_small_file_cannot_swell_without_limit(name, text, cause):
    with pytest.raises(DatasetError, match=cause):
        sheet(text, name)


@pytest.mark.parametrize("filler", ["1,", "1.000", " ", "'", "' '", "{{", "@a[", "not-", "|", "[", "A. "])
def test_a_long_odd_cell_is_read_in_one_pass(filler):
    """A pattern that went back over its text would take hours on these."""
    cell = "['" + filler * (200_000 // len(filler))
    for column in ("answers", "answer", "__expected", "tolerance", "contexts", "history", "aliases", "files"):
        with suppress(DatasetError):
            assert read({"question": "Q?", "answer": "1"} | {column: cell}).items


keys = st.sampled_from(
    [
        "question",
        "answers",
        "input",
        "ideal",
        "messages",
        "role",
        "content",
        "vars",
        "assert",
        "type",
        "value",
        "tests",
        "prompts",
        "defaultTest",
        "metadata",
        "target_scores",
        "paragraphs",
        "qas",
        "context",
        "is_impossible",
        "instances",
        "history",
        "rubric",
        "tolerance",
        "test",
        "entry_point",
        "files",
        "contexts",
        "item",
        "text",
        "aliases",
        "__expected",
        "multiple_choice_targets",
        "multiple_choice_scores",
    ]
)
words = st.sampled_from(["", "Q?", "user", "assistant", "contains", "not-equals: x", "{{text}}", "assert 1", "[1]"])
values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers(-1, 3) | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=4),
    max_leaves=10,
)


@given(st.dictionaries(keys, values, max_size=4), st.sampled_from([{}, {"question": "Q?", "answer": "1"}]))
def test_any_row_is_read_or_refused_in_words(fields, base):
    with suppress(DatasetError):
        assert all(item.question and item.expected for item in read(base | fields).items)
