"""Taking the Markdown and LaTeX off an answer: lightly for display, thoroughly for comparison."""

import re
import unicodedata

MAX_ANSWER = 2000  # characters; anything longer is prose, and is only ever compared letter for letter

_NEGATION = r"\b(?:not|never|neither|nor|cannot|except|other than)\b|n['’]t\b|不|没|并非|无法|除了"
_HEDGE = r"\b(?:or|either|maybe|perhaps|possibly|probably|might|unless|if|unsure)\b|或|可能|也许|还是|如果|[?？]"
_BOUND = r"\b(?:at least|at most|up to|than|between)\b|至少|至多|最多|最少|以上|以下|以内|超过|[大小多少]于"
HEDGE = re.compile(_HEDGE, re.IGNORECASE)
DOUBT = re.compile(f"{_NEGATION}|{_HEDGE}", re.IGNORECASE)
INEXACT = re.compile(f"{_NEGATION}|{_HEDGE}|{_BOUND}", re.IGNORECASE)

_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "，：；！？"}
_BOLD = re.compile(r"(?<![0-9A-Za-z)])\*\*|\*\*(?![0-9A-Za-z(])")  # but not the power in 2**3
_WRAPPED = re.compile(
    r"\$\$([^$]+)\$\$|\$([^$]+)\$|\\\(((?:(?!\\\)).)+)\\\)|\\\[(.+)\\\]|`+([^`]+)`+|\*([^*]+)\*|_{1,2}([^_]+)_{1,2}"
    r"|\"([^\"]+)\"|'([^']+)'|“([^”]+)”|「([^」]+)」|【([^】]+)】",
    re.DOTALL,
)
_STYLE = re.compile(r"\\(?:text(?:bf|it|rm|normal)?|math(?:rm|bf|it)|mbox|boxed|fbox|operatorname)\s*\{([^{}]*)\}")
_INLINE_MATHS = re.compile(r"(?<!\\)\$(?=\S)([^$]*[^$\s\\])\$(?!\d)|\\\(((?:(?!\\\().)+?)\\\)")
_ESCAPES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<!\\)\\!|\\(?:left|right|displaystyle)(?![a-z])", ""),
        (r"(?<!\\)\\[,;: ]|\\q?quad", " "),
        (r"\{,\}", ","),
        (r"\\([%$&#])", r"\1"),
        (r"\^\s?\{?\\circ\}?|\\degree", "°"),
        (r"\\[dt]frac", r"\\frac"),
    )
]
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\frac ?(\d)", r"\\frac{\1}"),
        (r"(\\frac\{[^{}]*\}) ?(\d)", r"\1{\2}"),
        (r"\\sqrt ?(\w)", r"\\sqrt{\1}"),
        (r"([_^])\{(-?\d+)\}", r"\1\2"),
        (r"\\approx", "≈"),
        (r"\\times|\\cdot(?!s)", "×"),
        (r"\*\*", "^"),
        (r"[−–]", "-"),
        (r"⁄", "/"),
        (r"’", "'"),
    )
]
_BRACE = re.compile(r"\\.|[{}]")
_SUPERSCRIPT = re.compile(r"[⁻⁰¹²³⁴-⁹]+")
_VULGAR_FRACTION = re.compile(r"[¼-¾⅐-⅞]")


def tidy(answer: str) -> str:
    """The answer as a person would write it in a message, with its maths intact."""
    text = " ".join(answer[:MAX_ANSWER].translate(_NARROW).split())
    text = _BOLD.sub("", text)
    if "\\" in text or "{" in text:
        text = _STYLE.sub(r"\1", _STYLE.sub(r"\1", text))
        for pattern, replacement in _ESCAPES:
            text = pattern.sub(replacement, text)
    while (inner := _unwrapped(text)) != text:
        text = inner
    return " ".join(_INLINE_MATHS.sub(lambda match: match[1] or match[2], text).split())


def plain(answer: str) -> str:
    """One spelling for the many that mean the same. Letter case is kept, since it matters in maths."""
    text = tidy(answer)
    if text.isascii() and text.isalnum():
        return text
    text = _SUPERSCRIPT.sub(r"^\g<0>", text)
    text = _VULGAR_FRACTION.sub(r" \g<0>", text)
    text = unicodedata.normalize("NFKC", text)
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    return text.strip()


def wording(text: str) -> str:
    """Plain text without the case, articles and spacing that change nothing. A space between two words stays."""
    text = re.sub(r"^(?:the|an?) (?=[a-z]{2})", "", text.casefold())
    return re.sub(r"(?<![a-z0-9]) | (?![a-z0-9])|(?<=[a-z]{2})!$", "", text)


def closing_brace(text: str, opening: int) -> int | None:
    """Where the LaTeX group that opens here is closed, if that is within an answer's length."""
    depth = 0
    for brace in _BRACE.finditer(text, opening, opening + MAX_ANSWER):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return brace.start()
    return None


def _unwrapped(text: str) -> str:
    text = text.strip(" ,，;；:：。")
    if not text.endswith(".."):
        text = text.removesuffix(".")
    if wrapped := _WRAPPED.fullmatch(text):
        return next(group for group in wrapped.groups() if group)
    return text
