"""Which options an answer picks, by letter or by text."""

import re
from collections.abc import Sequence
from string import ascii_uppercase

from agent.answers.precision import STRICT, same_quantity
from agent.answers.quantities import read_quantity
from agent.answers.text import DOUBT, HEDGE, plain, wording

_INTRO = re.compile(r"(?:(?:the )?(?:correct )?(?:options?|choices?|letter)\b:?|选项|选择|选) ?", re.IGNORECASE)
_LETTER = re.compile(
    r"[(\[]([A-Za-z])[)\]][.:]?|([A-Za-z])(?:\)|$)"
    r"|([A-Z])(?:[.:](?![A-Za-z]\.)|(?= ?[,;、&/(\u3400-\u9fff]| (?:and|or|is|-|—) | [A-Z]\b))"
)
_AND = re.compile(r"(?:[ ,;、&和与及]|and\b)*")
_OR = re.compile(r"[ ,(]*(?:or\b|/|或|还是|is (?:not|wrong|incorrect)\b|不对|不正确|错误)")
_LABELLED = re.compile(r"(?P<label>\([A-Z]\)|[A-Z](?=[.):] |$))[.):]?(?P<text> (?!.*\([A-Z]\)|(?:is|and|not) ).+)?")
_LISTED = re.compile(r"(?:^|(?<=[\s：:；;。？?]))[(（]?([A-Z])[)）.．、:：][ \t]*", re.MULTILINE)


def read_letters(answer: str, options: Sequence[str], *, alone: bool = False) -> str | None:
    """The chosen letters in order, such as "B" or "AC". None for a hedge, or for no option at all.

    With `alone`, nothing may follow them but the options' own texts."""
    text = plain(answer)
    letters = ascii_uppercase[: len(options)]
    if bare := re.fullmatch(r"\(?([A-Za-z])\)?", text):
        return bare[1].upper() if bare[1].upper() in letters else _by_text(text, options)
    if by_text := _by_text(text, options):
        return by_text
    text = text[intro.end() :] if (intro := _INTRO.match(text)) else text
    if text[1:2] == " " and _by_text(text[2:], options) == text[0]:
        return text[0]
    chosen = text.strip("()[]") if re.fullmatch(r"[(\[]?[A-Z]+[)\]]?", text) else _by_letters(text, options, alone)
    if not chosen or not set(chosen) <= set(letters):
        return None
    return "".join(sorted(set(chosen)))


def same_label(a: str, b: str, question: str) -> bool:
    """Whether two plain texts pick one option, where the options are only in the question: "(B) Paris" and "B"."""
    first, second = _LABELLED.fullmatch(a), _LABELLED.fullmatch(b)
    if not (first or second):
        return False
    if options := options_in(question):
        letters = read_letters(a, options)
        if letters and len(letters) == 1:
            return letters == read_letters(b, options)
    if not (first and second) or (first["text"] and second["text"]) or HEDGE.search(a + " " + b):
        return False
    return first["label"].strip("()") == second["label"].strip("()")


def mentioned_letter(sentence: str, options: Sequence[str]) -> str | None:
    """The one option that a sentence points to, as in "So (C) fits best"."""
    text = plain(sentence)
    marks = re.findall(r"\(([A-Z])\)|(?:\b[Oo]ption |\b[Cc]hoice |选项 ?|选 ?|\bis (?=.$))([A-Z])(?![A-Za-z])", text)
    letters = {"".join(mark) for mark in marks}
    if len(letters) != 1 or DOUBT.search(text):
        return None
    return read_letters(letters.pop(), options)


def options_in(question: str) -> tuple[str, ...]:
    """The options that a question lists in its own text, lettered from A. The last such list counts."""
    runs: list[list[re.Match[str]]] = []
    for mark in _LISTED.finditer(question):
        if mark[1] == "A":
            runs.append([mark])
        elif runs and ord(mark[1]) - ord("A") == len(runs[-1]):
            runs[-1].append(mark)
    marks = next((run for run in reversed(runs) if len(run) > 1), [])
    ends = [mark.start() for mark in marks[1:]] + [len(question)]
    return tuple(question[mark.end() : end].strip().partition("\n")[0] for mark, end in zip(marks, ends, strict=False))


def _by_letters(text: str, options: Sequence[str], alone: bool) -> str | None:
    chosen = ""
    while match := _LETTER.match(text):
        letter = (match[1] or match[2] or match[3]).upper()
        index = ord(letter) - ord("A")
        if index >= len(options):
            return None
        chosen += letter
        text = text[match.end() :].lstrip()
        if not text:
            break
        own = plain(options[index])
        if own and re.match(rf"{re.escape(own)}(?![\w.])", text, re.IGNORECASE):
            text = text[len(own) :]
        elif _by_text(text, options) not in (None, letter):  # one option's letter, with another's text
            return None
        if _OR.match(text):
            return None
        text = _AND.sub("", text, count=1)
    return None if alone and text else chosen


def _by_text(text: str, options: Sequence[str]) -> str | None:
    if not text:
        return None
    spelled = dict(zip(ascii_uppercase, map(plain, options), strict=False))
    matches = [letter for letter, option in spelled.items() if option == text]
    matches = matches or [letter for letter, option in spelled.items() if wording(option) == wording(text)]
    if not matches and (quantity := read_quantity(text)):
        quantities = {letter: read_quantity(option) for letter, option in spelled.items()}
        matches = [letter for letter, other in quantities.items() if other and same_quantity(quantity, other, STRICT)]
    return matches[0] if len(matches) == 1 else None
