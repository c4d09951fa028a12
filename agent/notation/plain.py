"""A text without its Markdown, LaTeX and full-width forms, which remembers where each part of it came from."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator

HIDDEN = "\ufffc"  # stands for a link, a file's name or a command that is not read
OPEN, CLOSE = "⟨", "⟩"  # LaTeX's groups, which are never an accountant's brackets

_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "，～"}
_NARROW |= str.maketrans("−‑￥￡✕∗⋅\r\u3000", "--¥£×*·  ")
_EXTENSIONS = "csv|tsv|xlsx?|xlsm|docx?|pptx?|pdf|txt|md|jsonl?|ya?ml|xml|html?|py|js|sql|log|zip|png|jpe?g|eml|parquet"
_MARKUP = re.compile(
    r"(?P<link>\b(?:https?://|www\.)[!-(*-{}~]+|(?<=\])\([^\s()]{1,500}\)|&#?\w{1,8};"
    rf"|(?<![-.A-Za-z0-9_])[-.A-Za-z0-9_]{{1,100}}(?:\.(?:{_EXTENSIONS})(?![A-Za-z0-9])|@[a-z][-.a-z0-9]+))"
    r"|(?P<comma>(?<=\d)\{,\})|(?P<thin>(?<=\d)(?:\\,|[\xa0\u2009\u202f])(?=\d{3}(?!\d)))"
    r"|(?P<simple>\\[dt]?frac(?:\{(?P<top>\d{1,30})\}\{(?P<bottom>\d{1,30})\}|(?P<above>\d)(?P<below>\d)))"
    r"|(?P<row>\\\\)|(?P<space>\\[,;: ]|&(?= ?(?:=|\\approx))|[\xa0\u2009\u202f])|\\(?P<escaped>[%$&#_{}*])"
    r"|(?P<nothing>`+|\\[!()\[\]]|\$\$|\\(?:begin|end)\{[a-z*]{1,12}\}|_\{[^{}\n]{0,40}\})"
    r"|(?P<degree>\^ ?(?:\\circ|\{\\circ\}))|\\(?P<command>[A-Za-z]+)(?P<opens> ?\{)?|(?P<brace>\}\{|[{}])"
    r"|(?P<dollar>\$)|(?P<power>(?<=[\d)])\*\*(?=[\d(])|(?<=[\d)] )\*\*(?= [\d(]))"
    r"|(?P<emphasis>\*\*+|__+|(?<![\w)%*])(?<![\d)] )[*_](?=[\w$€£¥])|(?<=[\w%.])[*_](?![\w($€£¥*]| [\d($€£¥]|-\d))"
    r"|(?P<raised>[⁻⁰¹²³⁴-⁹]+|\^\{-?\d{1,9}\})|(?P<vulgar>[¼-¾⅐-⅞])|(?P<times>(?<=\d)[xX](?=[$€£¥]?\d)(?<!\b0x))"
)
_WIDE_COMMA = re.compile("(?<=[０-９])，(?=[０-９]{3}(?![０-９]))")
_INLINE_MATHS = re.compile(r"\$((?:\\.|[^$\\\n]){1,400})\$(?![\d(])")
_COMMANDS = {"times": "×", "cdot": "×", "div": "÷", "approx": "≈", "sqrt": "√", "Omega": "Ω", "mu": "µ", "sim": "~"}
_COMMANDS |= {"euro": "€", "pounds": "£", "yen": "¥", "degree": "°", "quad": " ", "qquad": " "}
_COMMANDS |= dict.fromkeys(("Rightarrow", "implies"), ";") | dict.fromkeys(("left", "right", "displaystyle"), "")
_STYLES = re.compile(r"text\w*|math\w+|mbox|boxed|fbox|underline|operatorname")
_FIXED = {"link": HIDDEN, "comma": ",", "thin": "\u202f", "row": "\n", "space": " ", "nothing": "", "degree": "°"}
_FIXED |= {"power": "^", "emphasis": "", "times": "×"}
_OVER = f"{CLOSE}/{OPEN}"


class PlainText:
    def __init__(self, source: str) -> None:
        self._source = source
        narrow = _WIDE_COMMA.sub(",", source).translate(_NARROW)
        parts: list[str] = []
        self._starts: list[int] = []  # of each part, in `text`
        self._origins: list[tuple[int, int, bool]] = []  # of each part: its span in the source, and if it is unchanged
        done = length = 0
        for start, end, replacement in (*_changes(narrow), (len(narrow), len(narrow), "")):
            if parts and parts[-1].endswith(" ") and narrow.startswith(" ", done):  # markup stood between two spaces
                done = min(done + 1, start)
            for part, origin in ((narrow[done:start], (done, start, True)), (replacement, (start, end, False))):
                if part:
                    parts.append(part)
                    self._starts.append(length)
                    self._origins.append(origin)
                    length += len(part)
            done = end
        self.text = "".join(parts)

    def quote(self, start: int, end: int) -> tuple[str, int, int]:
        """This part of the plain text as the source has it, and where."""
        first, last = bisect_right(self._starts, start) - 1, bisect_right(self._starts, end - 1) - 1
        opening, _, unchanged = self._origins[first]
        if unchanged:
            opening += start - self._starts[first]
        origin, closing, unchanged = self._origins[last]
        if unchanged:
            closing = origin + end - self._starts[last]
        inside = self._source[opening:closing]
        if inside.count("{") > inside.count("}") and self._source.startswith("}", closing):  # 5 \text{ km}
            closing += 1
        return self._source[opening:closing], opening, closing


def _changes(text: str) -> Iterator[tuple[int, int, str]]:
    groups: list[str] = []  # what each open brace closes with
    maths_end = -1
    for mark in _MARKUP.finditer(text):
        kind = mark.lastgroup or ""
        if kind != "dollar":
            yield *mark.span(), _FIXED[kind] if kind in _FIXED else _spelled(mark, groups)
        elif mark.start() == maths_end:
            yield *mark.span(), ""
        elif (maths := _INLINE_MATHS.match(text, mark.start())) and _is_maths(
            maths[1], text[max(0, mark.start() - 2) : mark.start()]
        ):
            maths_end = maths.end() - 1
            yield *mark.span(), ""


def _is_maths(between_dollars: str, before: str) -> bool:
    if before.strip()[-1:].isdecimal():  # 5$ and 6$
        return False
    if between_dollars.startswith(" "):
        return between_dollars.endswith(" ") and ("\\" in between_dollars or "=" in between_dollars)
    return bool(re.search(r"[\d})\]%a-z]\Z|(?<![A-Z])[A-Z]\Z(?<![ACRS])", between_dollars[-2:]))


def _spelled(mark: re.Match[str], groups: list[str]) -> str:
    if mark["simple"] or mark["vulgar"]:
        top, bottom = mark["top"] or mark["above"], mark["bottom"] or mark["below"]
        fraction = f"{top}/{bottom}" if top else unicodedata.normalize("NFKC", mark[0]).replace("⁄", "/")
        before = mark.string[max(0, mark.start() - 2) : mark.start()]
        if before.rstrip().endswith(("/", "^")):
            return OPEN + fraction + CLOSE
        return " " * before[-1:].isalnum() + fraction
    if mark["escaped"]:
        return mark["escaped"]
    if mark["raised"]:
        return "^" + unicodedata.normalize("NFKC", mark[0]).replace("−", "-").strip("^{}")
    if command := mark["command"]:
        if mark.string.startswith("\\sqrt[", mark.start()):  # another root than the square
            return HIDDEN
        if mark["opens"] and command.endswith("frac"):
            groups.append(_OVER)
            return OPEN * 2
        if mark["opens"] and _STYLES.fullmatch(command):
            groups.append("")
            return ""
        if mark["opens"]:
            groups.append(CLOSE)
        return _COMMANDS.get(command, HIDDEN) + (OPEN if mark["opens"] else "")
    closing = groups.pop() if groups and mark[0] != "{" else ""
    if mark[0] == "}":
        return closing
    groups.append(CLOSE * 2 if closing == _OVER else CLOSE)
    return closing if closing == _OVER else closing + OPEN
