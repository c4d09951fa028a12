"""Grading code by running the dataset's tests on it, in the sandbox."""

import re
import secrets
import textwrap

from agent.answers.thinking import split_thinking
from agent.checks.code.blocks import blocks_of
from agent.evals.types import CodeTests, Grade
from agent.tools.sandbox import Sandbox

_MAX_REASON = 300
_DEFINES = re.compile(r"^(?:def|class|import|from|async def) ", re.MULTILINE)
_CLOSING_LINE = re.compile(r"^[#* ]{0,9}(?:the final answer is|最终答案).*", re.IGNORECASE | re.MULTILINE)

# The reply's own examples under `__main__` stay unrun and its prints unheard. Only the last line shows a pass,
# since code that exits early ends without an error.
_HARNESS = """\
import contextlib, io
space = {{"__name__": "solution"}}
with contextlib.redirect_stdout(io.StringIO()):
    for source in {sources!r}:
        exec(source, space)
print({proof!r})
"""


async def by_tests(tests: CodeTests, reply: str, sandbox: Sandbox | None) -> Grade:
    if sandbox is None or (await sandbox.confinement()).kind != "jail":
        return Grade(None, None, "Tests run only in the jail, which is not available. See `mullover doctor`.")
    code = _code_in(reply)
    is_body = tests.before and code[:1].isspace()
    sources = [f"{tests.before}\n{code}"] if is_body else [*_if_whole(tests.before), textwrap.dedent(code)]
    proof = secrets.token_hex(8)
    execution = await sandbox.run(_HARNESS.format(sources=[*sources, tests.after], proof=proof))
    if execution.error is None and proof in execution.output:
        return Grade(True, None, "The code passes the tests.")
    cause = (execution.error or "").strip().rpartition("\n")[2] or "it exits before they end"
    return Grade(False, None, f"The code fails the tests: {cause[:_MAX_REASON]}")


def _if_whole(opening: str) -> list[str]:
    """The question's code has the imports and helpers, but may stop short of its function's body."""
    return [f"{opening}\n    pass" if opening.endswith(":") else opening]


def _code_in(reply: str) -> str:
    """The blocks that define something, or else the first. A saved completion is bare code."""
    text = split_thinking(reply).text if "</think" in reply else reply
    blocks = [block.code for block in blocks_of(text) if block.label in ("", "py", "python", "python3")]
    defining = [block for block in map(textwrap.dedent, blocks) if _DEFINES.search(block)]
    return ("\n\n".join(defining or blocks[:1]) or _CLOSING_LINE.sub("", text)).strip("\n")
