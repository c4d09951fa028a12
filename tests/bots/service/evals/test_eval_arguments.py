from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.errors import MulloverError
from agent.evals.datasets import Columns
from agent.evals.types import Terms
from agent.strategies import STRATEGIES
from bots.service.evals.command.arguments import Arguments, parse, split
from bots.service.evals.planning.estimate import ROUGH
from bots.service.evals.wording import Wording


def read(text, language="en", terminal=False):
    with Wording(language).refusals():
        return parse(split(text), terminal=terminal)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", Arguments()),
        ("gsm8k --limit 10 --seed=3 --search", Arguments(dataset="gsm8k", limit=10, seed=3, search=True)),
        ("—limit １０ –repeats 2 -concurrency 4", Arguments(limit=10, repeats=2, concurrency=4)),
        ("--Strategy Direct, cot，direct --model a,B", Arguments(strategies=("direct", "cot"), models=("a", "B"))),
        ("“my set.csv” --question-column ‘The task’", Arguments(dataset="my set.csv", columns=Columns("The task"))),
        ('--answer_column="Right one"', Arguments(columns=Columns(answer="Right one"))),
        ("bob's.csv --model ann's", Arguments(dataset="bob's.csv", models=("ann's",))),
        ("Status", Arguments(verb="status")),
        ("compare #3, 5", Arguments(verb="compare", runs=(3, 5))),
        ("--resume", Arguments(verb="resume")),
        ("--concurrency 2 --resume 7", Arguments(verb="resume", runs=(7,), concurrency=2)),
        ("--fail-under 90% --max-cost $2.5 --baseline #4", Arguments(terms=Terms("#4", 0.9, 2.5))),
        ("--instructions a.txt, none --dry-run", Arguments(instructions=("a.txt", "none"), dry_run=True)),
        ("apply 3 cot fast", Arguments(verb="apply", runs=(3,), words=("cot", "fast"))),
        ("gsm8k --help", Arguments(verb="help")),
    ],
)
def test_what_people_type_is_understood(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("--strategy cot,best", "no strategy 'best'. Choose from direct"),
        ("--limit 0", "--limit takes a whole number from 1"),
        ("--fail-under 90", "a share from 0 to 1"),
        ("--max-cost nan", "US dollars above 0"),
        ("--limit ten", "--limit takes a whole number"),
        ("--seed -1", "--seed takes a whole number from 0"),
        ("--model --limit 3", "--model needs a value"),
        ("--strategy ,", "--strategy needs a value"),
        ("--search=yes", "takes no value"),
        ("--limit 3 --limit 4", "given twice"),
        ("--out /etc", "no option --out here"),
        ("my set.csv", "in quotes"),
        ("compare 3", "Write /eval compare A B."),
        ("status 99999999999999999999", "Write /eval status"),
        ("gsm8k --resume", "keeps its own dataset"),
        ("resume 3 --model other", "keeps its own dataset"),
        ("--model " + ",".join(f"m{n}" for n in range(27)), "at most 26"),
    ],
)
def test_a_mistake_is_named(text, complaint):
    with pytest.raises(MulloverError, match=complaint):
        read(text)


def test_the_terminal_has_two_more_options():
    assert read("--resume=4 --json --out here", terminal=True) == Arguments("resume", (4,), out="here", as_json=True)


def test_a_mistake_is_named_in_chinese():
    with pytest.raises(MulloverError, match="没有 --fast 这个选项。用法见 /eval help"):
        read("--fast", language="zh")


@given(st.lists(st.sampled_from(["--limit", "resume", "compare", "--model", "=", " ", '"', "²", "3"]) | st.text()))
def test_any_text_is_read_or_refused(parts):
    with suppress(MulloverError):
        assert isinstance(read("".join(parts)), Arguments)


def test_every_strategy_has_a_rough_cost():
    assert ROUGH.keys() == STRATEGIES.keys()
