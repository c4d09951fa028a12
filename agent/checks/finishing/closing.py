"""The closing line is for checks and graders. A person gets the answer first, and the rest as it was written."""

import re
from itertools import dropwhile, takewhile

from agent.checks.figures import figures_claimed, is_among
from agent.checks.quotes import stands_in, words_of
from agent.checks.sentences import sentences_of

_CLOSING = re.compile(
    r"(?P<opening>^[ #>]{0,4}|(?<=[.!?。！？)$]) ?|(?<=\*\*) )?(?P<bold>\*\*)?"
    r"(?:(?:so|thus|therefore|hence),? |(?:所以|因此)，?)?"
    r"(?P<words>(?:the )?final answer(?: is\b|(?=\**[:：]|\**$))|最终答案(?:[是为]|(?=\**[:：]|\**$)))"
    r"(?:[:：]?(?P<unbold>\*\*)(?=[\s:：]))?[:：]?\s{0,4}(?P<answer>\$\$[^$]{1,500}\$\$|\\\[.{1,500}?\\\]|[^\n]*)",
    re.IGNORECASE | re.MULTILINE,
)
_BOX = re.compile(r"(?:\$\$?|\\[(\[])? ?\\boxed\{(?:\\text\{)?([^{}\\]{1,80})\}?\} ?(?:\$\$?|\\[)\]])?")
_NEXT_SENTENCE = re.compile(r"(?<=[^A-Z]\.)\*{0,2} (?=[A-Z])|(?<=。)")
_PROSE = re.compile(r"[.!?](?:\s|\Z)|[。！？]")
_ITEM_NUMBER = re.compile(r"^\d{1,2}\. ", re.MULTILINE)
_BOLD = re.compile(r"\*\*(.+?)\*\*")
_LONGEST_TABLE = 5000
_LONGEST_HEADLINE = 120


def answer_first(reply: str, *, headline: bool = True) -> str:
    """The closing line moves to the top, unless the reply opens with the same answer. Without `headline` it stays."""
    if "final answer" not in reply.lower() and "最终答案" not in reply:  # which spares a long reply the slower search
        return reply
    closing = next((match for match in reversed(list(_CLOSING.finditer(reply))) if not _in_code(match)), None)
    if closing is None:
        return reply
    answer, after = (*_NEXT_SENTENCE.split(closing["answer"], maxsplit=1), "")[:2]
    answer = _BOX.sub(r"\1", answer).replace("**", "").strip().rstrip(".。")
    if (
        closing["opening"] is None
        or not answer
        or closing_table(reply)
        or answer.startswith(("- ", "* ", "1. ", "|", "```"))
    ):
        return reply

    body = f"{reply[: closing.start()].rstrip()} {after}{reply[closing.end() :]}".strip()
    if not body:
        return answer
    if _opens_with(body, answer):
        return body
    if not headline:
        return reply
    shown = answer[0].upper() + answer[1:] if re.match(r"[a-z]+ [a-z]", answer) else answer
    return f"**{shown}**\n\n{body}" if len(answer) <= _LONGEST_HEADLINE and "$$" not in answer else f"{shown}\n\n{body}"


def closing_table(reply: str) -> str | None:
    """The rows of a table that stands in the closing line's place, as one answer."""
    *_, closing = None, *_CLOSING.finditer(reply[-_LONGEST_TABLE:])
    lines = closing.string[closing.start("answer") :].strip("`\n ").splitlines() if closing else []
    rows = [line.strip(" |*") for line in dropwhile(lambda line: "|" not in line, lines) if line.strip()]
    rule = next((place for place, row in enumerate(rows) if not row.strip("-:| ")), -1)  # under a row of headings
    return "; ".join(rows[rule + 1 :]) if len(rows) > 1 and all("|" in row for row in rows) else None


def bare_answer(reply: str) -> str | None:
    """The reply, if it is one line and no sentence."""
    line = reply.strip().strip("*")
    return line if line and "\n" not in line and "`" not in line and not _PROSE.search(line) else None


def _opens_with(body: str, answer: str) -> bool:
    """To stand somewhere in the first sentence is not enough: "each weighing has 3 outcomes" does not answer 3."""
    opening = "".join(sentences_of(body[:2000])[:1])
    if _is_in_a_format(body, answer):
        return True
    bold = " ".join(_BOLD.findall(opening))
    if words_of(opening)[: len(words_of(answer))] == words_of(answer) or stands_in(answer, bold):
        return True
    figures = figures_claimed(answer)
    if len(figures) > 2 and bold:  # no headline, but a table's rows again
        shown = figures_claimed(body[:_LONGEST_TABLE])
        return all(is_among(shown, each) for each in figures)
    has_its_words = all(word in words_of(opening) for word in words_of(answer) if word.isalpha())
    return bool(figures) and has_its_words and all(is_among(figures_claimed(bold), each) for each in figures)


def _is_in_a_format(body: str, answer: str) -> bool:
    """Whether it opens with the answer in no sentence, as where the asker dictated a form. A remark may follow."""
    paragraphs = takewhile(lambda each: not _PROSE.search(_ITEM_NUMBER.sub("", each)), body.split("\n\n"))
    opening, wanted = set(words_of(" ".join(paragraphs))), set(words_of(answer))
    return bool(opening & wanted) and all(
        word in opening or (word.isalpha() and word in words_of(body)) for word in wanted
    )


def _in_code(match: re.Match[str]) -> bool:
    return match.string.count("```", 0, match.start()) % 2 == 1
