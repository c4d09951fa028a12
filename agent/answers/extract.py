"""Finding the answer in a model's reply."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from agent.answers.algebra import as_latex
from agent.answers.choices import mentioned_letter, read_letters
from agent.answers.dates import read_when
from agent.answers.phrases import read_gist, read_truth
from agent.answers.quantities import read_quantity
from agent.answers.text import DOUBT, MAX_ANSWER, closing_brace, plain, tidy
from agent.answers.thinking import split_thinking
from agent.notation import figures_in

_MAX_REPLY = 100_000  # characters searched, from the end
_MAX_TRIES = 20  # statements that may turn out to hold no answer
_MAX_BARE = 80

_STATEMENT = re.compile(
    r"(?=[abc\\#<答故应所因正])(?:"  # only for speed
    r"(?P<box>\\(?:boxed|fbox)\b ?)"
    r"|(?P<tag><answer>)"
    r"|(?<![a-z])(?<![a-z]_)(?:answers?|(?:correct|best) (?:option|choice)s?)[*_]{0,2}(?:"
    r"(?P<verb>(?: to (?:the|this|your) (?:question|problem|puzzle))? (?:is|are|(?:would|should|must|will) be)\b)"
    r"|[ \"]?[:：]| =(?= ?[-$\d])|(?P<heading>\}?[ \t\r]{0,9}$))"
    r"|(?:答案|正确的?选项)[*_]{0,2}(?:(?P<han_verb>(?:应该|应当|应|就)?[是为])"
    r"|选| ?[:：】]|(?P<han_heading>[ \t\r]{0,9}$))"
    r"|答[:：]|(?:故|应该?|所以|因此)，?选[择项]?(?=[ :：*$（(]{0,4}[A-ZＡ-Ｚ])"
    r"|(?P<mark>(?<!#)####(?!#)|^(?-i:A): (?=[-$.\d]))"
    r")",
    re.IGNORECASE | re.MULTILINE,
)
_SUPPOSING = re.compile(
    r"\b(?:if|whether|suppose|assume|assuming|check|checking|verify|verifying|explain) (?:the |my |our |this )?$"
    r"|\b(?:that|this|your|previous|wrong) $|(?:如果|假设|若|验证|检验|希望(?:这个|我的)?)$",
    re.IGNORECASE,
)
_REMARK = re.compile(
    r"(?:indeed |also |therefore )?(?:correct|incorrect|wrong|consistent|reasonable|verified|confirmed|based"
    r"|obtained|supported|rounded|an integer|a whole number|not(?! enough| possible| defined))\b"
    r"|正确的|对的|错误?的|合理的|否[正合唯符]|唯一的|什么|多少",
    re.IGNORECASE,
)
_FINAL = re.compile(r"(?:final[*_ ]+|最[终后]的?)$", re.IGNORECASE)
_CORRECTION = re.compile(r"\b(?:no|wait|actually|sorry|correction)\b|不对|等等|其实|更正", re.IGNORECASE)
_HEADING = re.compile(r"[#*_ ]*(?:\\textbf\{)?(?:the )?(?:final |最终|最后)?", re.IGNORECASE)
_JSON_VALUE = re.compile(r' ?(?:"([^"]+)"|([-\w.]+))')
_PLACEHOLDER = re.compile(r"<[a-z ]+>|\[[a-z ]*answer[a-z ]*\]|\W*", re.IGNORECASE)
_OPENING = re.compile(r"(?:[\s:：]|[*_]{2}(?=[\s:：])|\}|,? ?(?:therefore|thus|then|simply|as follows)\b,?)*")
_BLOCK = re.compile(r"\$\$(.+?)\$\$|\\\[(.+?)\\\]|```\w*\n(.+?)```", re.DOTALL)
_BULLET = re.compile(r"[ \t]*(?:[-*•]|\d\d?[.)]) +(.+)")
_SENTENCE_END = re.compile(
    r"。|(?<!\bMr)(?<!\bMs)(?<!\bDr)(?<!\bSt)(?<!\bMrs)(?<![a-z.] [A-Z])(?<!\.[A-Za-z])\.\**\s+(?=[A-Z*](?!\.))"
)
_REASON = re.compile(r",? (?:because|since)\b|, (?:which|as|so)\b|[,，] ?(?:因为|即|理由)")
_BETWEEN_BOXES = re.compile(r"(?:[\s$,，、]|\\[()]|\\quad|\\text\{|\}|and|和|(or|或))*")
_AFTER_BOX = re.compile(r"(?:\$|\\\))?( ?(?:[mb]illion|thousand|[万亿%])| or \$?-?\d[\d./]*)")  # changes its meaning
_BOLD = re.compile(r"\*\*([^*\n]{1,80})\*\*(?![:：])")


@lru_cache(maxsize=8)  # a strategy and then the grader read each reply, some more than once
def stated_answer(reply: str) -> str | None:
    """The last answer that the reply states in so many words, cleaned for display."""
    text = visible_text(reply)
    remarks: list[tuple[str, str]] = []  # what was stated since, latest first, with the words before it
    for statement, answer in _statements(text):
        before = _before(text, statement)
        if statement["box"] or _FINAL.search(before):
            return next((remark for remark, lead in remarks if _overrides(remark, lead, answer)), answer)
        if not remarks and statement.lastgroup not in ("verb", "han_verb"):
            return answer
        remarks.append((answer, before))
    return remarks[0][0] if remarks else None


def rival_answers(reply: str) -> list[str]:
    """What else the reply states that could be its answer: one it took back, or gave before it ran on."""
    if not (last := stated_answer(reply)):
        return []
    others = dict.fromkeys(answer for _, answer in _statements(visible_text(reply)) if answer != last)
    return [answer for answer in others if _kind(answer) == _kind(last)]


def final_answer(reply: str, options: Sequence[str] = ()) -> str | None:
    """The stated answer, or else a best effort. With options, it is their letters or nothing."""
    stated = stated_answer(reply)
    if options:
        return _chosen(stated, options) if stated else _implied_choice(visible_text(reply), options)
    return stated or _implied(visible_text(reply))


def visible_text(reply: str) -> str:
    """The reply without its thinking."""
    return split_thinking(reply).text[-_MAX_REPLY:].replace("\xa0", " ")


def _statements(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each statement that holds an answer, the latest first. Boxes are read once, with the words that open them."""
    statements = list(_STATEMENT.finditer(text))[-_MAX_TRIES:]
    boxed_from = len(text) + 1
    for statement in reversed(statements):
        if statement.start() >= boxed_from:
            continue
        if statement["box"]:
            answer, boxed_from = _boxes(text, statement, statements)
        else:
            answer = _stated(text, statement)
        if not statement["box"] and "\\boxed" in answer:
            continue
        answer = tidy(answer)
        if answer in ("∞", "∅", "[]", "<", ">", "=") or not _PLACEHOLDER.fullmatch(answer):
            yield statement, answer


def _overrides(remark: str, before: str, final: str) -> bool:
    """Whether a later "the answer is …" changes a final answer, and does not merely describe it."""
    kind = _kind(remark)
    if kind == "letter":  # it names the option that holds the value
        return True
    return kind == _kind(final) and (kind != "words" or bool(_CORRECTION.search(before)))


def _kind(answer: str) -> str:
    text = plain(answer)
    if re.match(r"\([A-Z]\)|[A-Z](?:[.)] |$)", text):
        return "letter"
    if read_truth(text) is not None:
        return "truth"
    if read_when(text):
        return "moment"
    if read_quantity(text) or as_latex(text) or re.match(r"\W?\d", text):
        return "number"
    return "name" if text[:1].isupper() else "words"


def _before(text: str, statement: re.Match[str]) -> str:
    return text[max(0, statement.start() - 40) : statement.start()].rpartition("\n")[2]


def _stated(text: str, statement: re.Match[str]) -> str:
    """What follows a statement's opening words; nothing where they turn out to be about something else."""
    before = _before(text, statement)
    after = text[statement.end() : statement.end() + MAX_ANSWER]
    if statement["tag"]:
        return after.partition("</")[0]
    if statement["mark"]:  # which may as well be a Markdown heading
        line, _, below = after.partition("\n")
        return line if not below or re.fullmatch(r"[-$\d,./ \r]+", line) else ""
    if statement.lastgroup in ("heading", "han_heading") and not _HEADING.fullmatch(before):
        return ""
    if statement.lastgroup in ("verb", "han_verb") and _REMARK.match(after.lstrip(" ")):
        return ""
    if _SUPPOSING.search(before):
        return ""
    if '"' in statement[0] and (field := _JSON_VALUE.match(after)):
        return field[1] or field[2]
    return _first_clause(_OPENING.sub("", after, count=1))


def _first_clause(text: str) -> str:
    if block := _BLOCK.match(text):
        return block[1] or block[2] or block[3]
    lines = text.splitlines()
    items = []
    for line in lines:
        if not (bullet := _BULLET.fullmatch(line)):
            break
        items.append(tidy(bullet[1]))
    if len(items) > 1:
        return ", ".join(items)
    line = re.sub(r"^[*•>] ", "", lines[0]) if lines else ""
    sentence, *others = _SENTENCE_END.split(line, maxsplit=1)
    if others and re.match(r"Or\b|或", others[0]):
        return line
    return _REASON.split(sentence, maxsplit=1)[0]


def _boxes(text: str, last: re.Match[str], statements: list[re.Match[str]]) -> tuple[str, int]:
    """The content of a box, with those right before it, and where they begin. Two roots often get a box each."""
    answer, end = _box(text, last.end())
    if answer and (after := _AFTER_BOX.match(text, end)):
        answer += after[1].replace("$", "")
    start = last.start()
    for earlier in reversed([statement for statement in statements if statement.start() < start]):
        content, end = _box(text, earlier.end()) if earlier["box"] else ("", 0)
        joint = _BETWEEN_BOXES.fullmatch(text, end, start) if content and 0 <= start - end < 30 else None
        if not joint or content == answer or "\n" in joint[0]:
            break
        answer, start = f"{content}{' or ' if joint[1] else ', '}{answer}", earlier.start()
    return answer, start


def _box(text: str, start: int) -> tuple[str, int]:
    """A box's content and where it ends. One that is never closed holds nothing."""
    if not text.startswith("{", start):
        bare = re.match(r"[-\w.]*", text[start : start + 40])
        return bare[0] if bare else "", start
    end = closing_brace(text, start)
    return (text[start + 1 : end], end + 1) if end else ("", start)


def _implied(text: str) -> str | None:
    if bold := _lone_bold(text):
        return bold
    closing = _closing_sentence(text)
    gist = read_gist(plain(closing))
    if gist and read_quantity(gist.text):
        return gist.text
    bare = tidy(text) if len(text) <= _MAX_BARE and "\n" not in text else ""
    if bare and tidy(closing) == bare:
        return None if bare.endswith(("?", "？")) else bare
    opening = re.match(r"\w+(?=[,.!，。])", text)
    if opening and read_truth(opening[0]) is not None:
        return opening[0]
    numbers = [figure.text for figure in figures_in(plain(closing)) if not figure.spelled]
    return numbers[-1] if numbers and not DOUBT.search(closing) else None


def _implied_choice(text: str, options: Sequence[str]) -> str | None:
    text = re.sub(r"\([a-z]\) (?=\w)", "", text)  # "(a) First, …" labels a part of the solution
    closing = _closing_sentence(text)
    lines = text.splitlines()
    lettered = [line for line in lines if re.match(r"[*( ]{0,3}[A-Z][.):]", line)]
    # Where each option has a line of its own, neither the first line nor the last is a choice.
    edges = [lines[-1], lines[0]] if lines and len(lettered) < 2 else []
    for candidate in (_lone_bold(text), *edges):
        if candidate and (letters := read_letters(candidate, options)):
            return letters
    return None if lettered and closing in lettered[-1] else _chosen(closing, options)


def _chosen(answer: str, options: Sequence[str]) -> str | None:
    if letters := read_letters(answer, options) or mentioned_letter(answer, options):
        return letters
    gist = read_gist(plain(answer))
    return read_letters(gist.text, options) if gist else None


def _lone_bold(text: str) -> str | None:
    """The one value in bold, leaving aside labels and headings."""
    values = set()
    for bold in _BOLD.finditer(text):
        heading = text[bold.start() - 1 : bold.start()] in ("", "\n") and text.startswith("\n", bold.end())
        label = bold[1].endswith((":", "：")) or re.match(r"step\b", bold[1], re.IGNORECASE)
        if not label and not (heading and len(bold[1]) > 1 and not read_quantity(plain(bold[1]))):
            values.add(bold[1])
    if len(values) != 1:
        return None
    return tidy(values.pop()) or None


def _closing_sentence(text: str) -> str:
    lines = [line for line in text[-MAX_ANSWER:].splitlines() if re.search(r"\w", line)]
    sentences = [sentence for sentence in _SENTENCE_END.split(lines[-1]) if sentence.strip()] if lines else []
    return sentences[-1].strip() if sentences else ""
