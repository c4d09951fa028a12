""" "What does this print?" is settled by running it."""

import re

from agent.checks.code import words
from agent.checks.code.blocks import blocks_of, parsed, python_in
from agent.checks.code.examples import value_at
from agent.checks.code.printing import agree, output_block
from agent.checks.code.running import Run, is_volatile, known_want, try_out
from agent.text.language import Language
from agent.types import Check, Verdict

_ASKS = re.compile(
    r"\bwhat(?:'s|’s)?\b[^.?\n]{0,60}\b(?:print(?:s|ed)?|output)\b(?!\()|\b(?:predict|give|tell me) the output"
    r"|(?:输出|打印)(?:的|结果)*[是为]?(?:什么|多少|啥)|运行结果",
    re.I,
)
_SUPPOSES = re.compile(r"\b(?:if (?:I|we|you)|python ?2|should|instead)\b|如果|改成|应该", re.I)
_STATES = re.compile(
    r"(?:\b(?:prints|outputs|will (?:print|output)|(?:output|answer)(?: is| will be)?)"
    r"|(?:输出|打印|答案)(?:的|结果)*[是为]?)"
    r"(?:\*\*)?[:：]?(?:\*\*(?=\s))?\s*(?:\*{0,2}`(?P<code>[^`\n]+)`|\*\*(?P<bold>[^*\n]+)\*\*|(?P<bare>[^\n]+))",
    re.I,
)
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.S)


async def check_snippet(reply: str, question: str, run: Run, language: Language) -> list[Check]:
    prose = _CODE.sub("", question)
    if not _ASKS.search(prose) or _SUPPOSES.search(prose) or not (code := _snippet(question)):
        return []
    if is_volatile(code) or known_want(code, language):
        return []
    trial = await try_out(run, (), [code], (), language)
    if not trial.blocks or trial.blocks[0].want(language) or "NameError" in trial.blocks[0].kinds:
        return []
    report, statements = trial.blocks[0], _statements(reply)
    printed = "\n".join(filter(None, (report.printed.strip(), report.error)))
    shown = " ⏎ ".join(printed.splitlines())[:200]
    if report.kinds and report.kinds[0] in reply:
        return [Check(report.kinds[0], Verdict.COMPUTED, words.PRINTS(language, printed=shown), "code")]
    if not printed:
        return []
    if right := next((said for said in statements[:1] + statements[-1:] if agree(said, printed)), None):
        sure = agree(statements[-1], printed) or not re.search(r"answer\W*[:：]|答案", reply, re.I)
        verdict = Verdict.COMPUTED if sure else Verdict.UNCONFIRMED
        return [Check(right, verdict, words.PRINTS(language, printed=shown), "code")]
    # A reply may go through the output a line at a time, and then no one statement is its answer.
    if statements and not any(agree(said, line) for said in statements for line in printed.splitlines()):
        said = statements[-1]
        if not agree(said.replace(",", " "), printed.replace(",", " ")):
            evidence = words.PRINTS_INSTEAD(language, printed=shown, said=" ⏎ ".join(said.splitlines())[:200])
            return [Check(said, Verdict.WRONG, evidence, "code")]
    claim = statements[-1] if statements else reply.strip().partition("\n")[0][:80]
    return [Check(claim, Verdict.UNCONFIRMED, words.PRINTS(language, printed=shown), "code")]


def _snippet(question: str) -> str | None:
    programs = python_in(question) or ["\n".join(re.findall(r"`([^`\n]+)`", question))]
    return programs[0] if len(programs) == 1 and "print(" in programs[0] and parsed(programs[0]) else None


def _statements(reply: str) -> list[str]:
    """Each thing that the reply gives as the output."""
    blocks = blocks_of(reply)
    found = [said for block in blocks if (said := output_block([block]))]
    for match in _STATES.finditer(re.sub(r"```.*?```", ".", reply, flags=re.S)):
        bare = (match["bare"] or "").strip().rstrip(".。")
        if said := match["code"] or match["bold"] or (bare if value_at(bare) == bare else value_at(bare)):
            found.append(said)
    if not found and len(blocks) == 1 and blocks[0].is_plain:
        return [blocks[0].code.strip()]
    return found or list(filter(None, [value_at(reply.strip("`* \n"))]))
