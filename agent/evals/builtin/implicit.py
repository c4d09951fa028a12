"""Implicit information: a fact that the answer needs is never stated."""

from collections.abc import Callable
from itertools import product

from agent.evals.builtin.puzzle import NAMES, Dice, Puzzle, listed, sentences
from agent.text.language import Language, Phrase

ISLANDERS = Phrase(
    "Each of {people} is either honest (always truthful) or a liar (always lying). {claims} How many are liars?",
    "{people}之中，每个人要么是只说真话的老实人，要么是只说假话的骗子。{claims}他们当中有几个骗子？",
)
SAYS = Phrase('{speaker}: "{claim}."', "{speaker}说：“{claim}。”")
# Each claim is a test of whether a and b are honest.
CLAIMS: dict[Phrase, Callable[[bool, bool], bool]] = {
    Phrase("{a} is a liar", "{a}是骗子"): lambda a, b: not a,
    Phrase("{a} and {b} are both liars", "{a}和{b}都是骗子"): lambda a, b: not a and not b,
    Phrase("{a} and {b} are the same kind", "{a}和{b}是同一类人"): lambda a, b: a == b,
    Phrase("At least one of {a} and {b} is honest", "{a}和{b}至少有一个是老实人"): lambda a, b: a or b,
}

SAWING = Phrase(
    "{name} saws a log into {pieces} pieces in {minutes} minutes, without resting. Every cut takes equally long and "
    "splits one piece in two. {task} How many minutes pass from the start of the first cut to the end of the last?",
    "{name}不停歇地把一根木头锯成{pieces}段，用了{minutes}分钟。每锯一次用时相同，且只把一段分成两段。{task}"
    "从开始锯到全部锯完，一共要多少分钟？",
)
TASKS = (
    Phrase("Now a new log is to be sawn into {parts} pieces.", "现在要把另一根木头锯成{parts}段。"),
    Phrase("Now {logs} new logs are each to be sawn into {parts} pieces.", "现在要把另外{logs}根木头各锯成{parts}段。"),
    Phrase(
        "Now {logs} new logs are each to be sawn into {parts} pieces, with a {rest}-minute rest after every cut.",
        "现在要把另外{logs}根木头各锯成{parts}段，每锯一次休息{rest}分钟。",
    ),
)


def islanders(dice: Dice, level: int, language: Language) -> Puzzle:
    people = dice.several(NAMES[language], 3 + level)
    while True:
        worlds = list(product((True, False), repeat=len(people)))  # who is honest
        claims = []
        for speaker, name in enumerate(people):
            a, b = dice.several((other for other in range(len(people)) if other != speaker), 2)
            claim, holds = dice.pick(list(CLAIMS.items()))
            worlds = [honest for honest in worlds if honest[speaker] == holds(honest[a], honest[b])]
            claims.append(SAYS(language, speaker=name, claim=claim(language, a=people[a], b=people[b])))
        if len(worlds) == 1:
            question = ISLANDERS(language, people=listed(people, language), claims=sentences(claims, language))
            return question, worlds[0].count(False)


def sawing(dice: Dice, level: int, language: Language) -> Puzzle:
    pieces, parts = dice.several(range(3, 13), 2)
    per_cut = dice.roll(2, 9)
    logs = dice.roll(2, 5) if level > 0 else 1
    rest = dice.roll(1, 4) if level > 1 else 0
    cuts = logs * (parts - 1)
    task = TASKS[level](language, logs=logs, parts=parts, rest=rest)
    name = dice.pick(NAMES[language])
    question = SAWING(language, name=name, pieces=pieces, minutes=per_cut * (pieces - 1), task=task)
    return question, cuts * per_cut + (cuts - 1) * rest
