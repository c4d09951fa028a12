"""The arguments of `/eval` and `mullover eval`, which are read alike."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from agent.evals.datasets import Columns
from agent.evals.types import Terms
from agent.strategies import STRATEGIES
from agent.text.language import Phrase
from bots.service.evals.command.grammar import FLAGS, VERBS, Flag, flags_for
from bots.service.evals.wording import EvalError

MOST_ARMS = 26
LARGEST_RUN_ID = 10**9


def _with_help(en: str, zh: str) -> Phrase:
    return Phrase(en + " See {command} help.", zh + "用法见 {command} help。")


UNKNOWN_FLAG = _with_help("There is no option --{flag} here.", "这里没有 --{flag} 这个选项。")
NEEDS_VALUE = _with_help(
    "--{flag} needs a value, as in --{flag} {value}.", "--{flag} 需要一个值，例如 --{flag} {value}。"
)
TAKES_NO_VALUE = _with_help("--{flag} takes no value.", "--{flag} 不需要值。")
TWICE = _with_help("--{flag} is given twice.", "--{flag} 出现了两次。")
NOT_A_NUMBER = Phrase(
    "--{flag} takes a whole number from {least:,} to {most:,}.", "--{flag} 必须是 {least:,} 到 {most:,} 之间的整数。"
)
NOT_A_SHARE = Phrase(
    "--fail-under takes a share from 0 to 1, such as 0.9, or a percentage such as 90%.",
    "--fail-under 必须是 0 到 1 之间的数（如 0.9）或百分数（如 90%）。",
)
NOT_A_COST = Phrase(
    "--max-cost takes US dollars above 0, such as 2.50.", "--max-cost 必须是大于 0 的美元金额，例如 2.50。"
)
ONE_DATASET = _with_help(
    "Give one dataset, and put a name with spaces in quotes.", "请只指定一个数据集；名称中有空格时请加引号。"
)
BAD_VERB = Phrase("Write {command} {verb}.", "请写成 {command} {verb}。")
RESUME_ALONE = Phrase(
    "A run keeps its own dataset and options, so to resume it write only {command} resume [RUN].",
    "评测会沿用原来的数据集和选项，继续评测只需写 {command} resume [RUN]。",
)
UNKNOWN_STRATEGY = Phrase(
    "There is no strategy {name!r}. Choose from {names}.", "没有 {name!r} 这种策略。可选：{names}。"
)
TOO_MANY_ARMS = Phrase(
    "A run has at most {most} combinations of strategy, model and instructions.",
    "策略、模型与指示的组合最多 {most} 种。",
)

_WORD = re.compile(r"""(?:(?<![^\s=])(?:["“”„][^"“”„]*["“”]|['‘’][^'‘’]*['‘’])|\S)+""")
_QUOTED = re.compile(r"""(?:^|(?<==))["“”„'‘’](.*)["“”'‘’]$""", re.DOTALL)
_FLAG = re.compile(r"[-—–－]+([A-Za-z][\w-]*)(?:=(.*))?", re.DOTALL)  # phones turn two hyphens into a dash
_COMMA = re.compile("[,，、]")


@dataclass(frozen=True, slots=True)
class Arguments:
    verb: str | None = None  # None starts a new run
    runs: tuple[int, ...] = ()
    dataset: str | None = None
    strategies: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    limit: int | None = None
    seed: int = 0
    repeats: int = 1
    concurrency: int | None = None
    search: bool = False
    columns: Columns = field(default_factory=Columns)
    out: str | None = None
    as_json: bool = False
    instructions: tuple[str, ...] = ()
    terms: Terms = field(default_factory=Terms)
    dry_run: bool = False
    words: tuple[str, ...] = ()  # a verb's own, such as the arm to apply


def split(text: str) -> list[str]:
    """A message's words, as a shell would give them. An apostrophe or a backslash inside a word is only that."""
    words: list[str] = []
    for word in _WORD.findall(text):
        if words and _COMMA.fullmatch(words[-1][-1:]) and not _FLAG.fullmatch(word):
            words[-1] += word  # "direct, cot"
        else:
            words.append(_QUOTED.sub(r"\1", word) if word[-1] in "\"“”'‘’" else word)
    return words


def parse(words: Sequence[str], *, terminal: bool = False) -> Arguments:
    plain, options = _sort(words, flags_for(terminal=terminal))
    if plain and (verb := plain[0].lower()) in VERBS:
        return _parse_verb(verb, plain[1:], options)
    if len(plain) > 1:
        raise EvalError(ONE_DATASET)

    strategies, models = _listed(options.get("strategy", "").lower()), _listed(options.get("model", ""))
    instructions = _listed(options.get("instructions", ""))
    for name in strategies:
        if name not in STRATEGIES:
            raise EvalError(UNKNOWN_STRATEGY, name=name, names=", ".join(STRATEGIES))
    if math.prod(len(names) or 1 for names in (strategies, models, instructions)) > MOST_ARMS:
        raise EvalError(TOO_MANY_ARMS, most=MOST_ARMS)
    return Arguments(
        dataset=plain[0] if plain else None,
        strategies=strategies,
        models=models,
        limit=_number(options, "limit"),
        seed=_number(options, "seed") or 0,
        repeats=_number(options, "repeats") or 1,
        concurrency=_number(options, "concurrency"),
        search="search" in options,
        columns=Columns(options.get("question-column"), options.get("answer-column"), options.get("category-column")),
        out=options.get("out"),
        as_json="json" in options,
        instructions=instructions,
        terms=_terms(options),
        dry_run="dry-run" in options,
    )


def _sort(words: Sequence[str], flags: dict[str, Flag]) -> tuple[list[str], dict[str, str]]:
    """The plain words, and each option with its value."""
    plain: list[str] = []
    options: dict[str, str] = {}
    remaining = iter(words)
    for word in remaining:
        if not (match := _FLAG.fullmatch(word)):
            plain.append(word)
            continue
        name, value = match[1].lower().replace("_", "-"), match[2]
        if name in ("help", "h"):
            return ["help"], {}
        if name == "resume":
            plain[:0] = filter(None, (name, value))
            continue
        if name not in flags:
            raise EvalError(UNKNOWN_FLAG, flag=name)
        if name in options:
            raise EvalError(TWICE, flag=name)
        if example := flags[name].value:
            value = next(remaining, "") if value is None else value
            if not _listed(value) or _FLAG.fullmatch(value):
                raise EvalError(NEEDS_VALUE, flag=name, value=example)
        elif value is not None:
            raise EvalError(TAKES_NO_VALUE, flag=name)
        options[name] = value or ""
    return plain, options


def _parse_verb(name: str, words: Sequence[str], options: dict[str, str]) -> Arguments:
    verb = VERBS[name]
    named = _COMMA.sub(" ", " ".join(words)).split()
    runs = [run for run in map(run_number, named) if run is not None]
    others = tuple(word for word in named if run_number(word) is None)
    if len(runs) not in verb.counts or (others and not verb.own_words) or options.keys() - set(verb.flags):
        raise EvalError(RESUME_ALONE if name == "resume" else BAD_VERB, verb=f"{name} {verb.runs}".strip())
    return Arguments(
        verb=name,
        runs=tuple(runs),
        concurrency=_number(options, "concurrency"),
        out=options.get("out"),
        as_json="json" in options,
        terms=_terms(options),
        words=others,
    )


def run_number(word: str) -> int | None:
    return _whole(word.removeprefix("#"), range(LARGEST_RUN_ID))


def _terms(options: dict[str, str]) -> Terms:
    baseline, floor, cap = map(options.get, ("baseline", "fail-under", "max-cost"))
    share = _decimal(floor.removesuffix("%")) / (100 if floor.endswith("%") else 1) if floor else None
    if share is not None and not 0 <= share <= 1:
        raise EvalError(NOT_A_SHARE)
    cost = _decimal(cap.removeprefix("$")) if cap else None
    if cost is not None and not 0 < cost < math.inf:
        raise EvalError(NOT_A_COST)
    return Terms(baseline, share, cost)


def _decimal(word: str) -> float:
    """NaN, which lies in no range, for anything else."""
    try:
        return float(word)
    except ValueError:
        return math.nan


def _listed(value: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, _COMMA.split(value)))))


def _number(options: dict[str, str], name: str) -> int | None:
    if name not in options:
        return None
    allowed = FLAGS[name].numbers or range(0)
    if (number := _whole(options[name], allowed)) is None:
        raise EvalError(NOT_A_NUMBER, flag=name, least=allowed[0], most=allowed[-1])
    return number


def _whole(word: str, allowed: range) -> int | None:
    return int(word) if word.isdecimal() and len(word) < 20 and int(word) in allowed else None
