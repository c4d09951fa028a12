"""Python in a reply is run before it is sent.

blocks.py      finds the code in a text
examples.py    finds what the code is said to give
trial.py       runs inside the jail, and reports what happened
delivered.py   judges the code that a reply hands over
snippets.py    judges what a reply says that the asker's code prints
"""

from collections.abc import Sequence

from agent.checks.code import words
from agent.checks.code.blocks import has_python, signatures
from agent.checks.code.delivered import check_delivered
from agent.checks.code.running import Run
from agent.checks.code.snippets import check_snippet
from agent.text.language import Language, language_of
from agent.types import Check, Verdict

__all__ = ["Run", "check_code", "has_python", "is_borne_out", "signatures"]


async def check_code(
    reply: str, question: str, run: Run, tests: str = "", language: Language | None = None
) -> list[Check]:
    """Nothing is run where there is no code. The checker's `tests` may be wrong, so their check is about "test"."""
    language = language or language_of(question, language_of(reply))
    return [
        *await check_snippet(reply, question, run, language),
        *await check_delivered(reply, question, run, tests, language),
    ]


def is_borne_out(checks: Sequence[Check], language: Language) -> bool:
    """Whether nothing failed, and the code met some example that its own author did not write."""
    apart = [words.COUNTED[origin](language, count="\0").partition("\0")[0] for origin in ("question", "test")]
    met = (check.verdict is Verdict.COMPUTED or any(each in check.evidence for each in apart) for check in checks)
    return all(check.verdict.confirmed for check in checks) and any(met)
