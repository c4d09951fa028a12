"""Markdown as models write it: CommonMark with maths and tables, less the rules that swallow characters."""

import re
from collections.abc import Callable
from functools import partial
from html.entities import html5

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import getLine
from markdown_it.rules_inline.state_inline import Delimiter, StateInline
from markdown_it.token import Token

from agent.markup import blocks
from agent.markup.block_quotes import quote
from agent.markup.formulas import Formula, formula_at

Drawing = Callable[[Formula], Token | None]  # None leaves a formula as text

_DEEPEST = 16  # markdown-it drops whatever lies deeper than 20 levels
_LONGEST_FORMULA = 60  # lines
_LONGEST_LABEL = 500
_LONGEST_URL = 700  # even with every character escaped, it fits a message
_LONGEST_PENDING = 1000
_FIRST_WIDE = "\u2e80"  # Chinese and Japanese have no spaces to set emphasis apart

_SAFE_URL = re.compile(
    r"https?://(?:[a-z0-9][a-z0-9-]{0,62}\.)+[a-z0-9-]{1,63}(?::[1-9]\d{0,3})?(?:[/?#][!-~]*)?", re.I
)
_CLOSERS = {"$$": "$$", "\\[": "\\]"}
_CHARACTER = re.compile(r"&#([0-9]{1,5});")
_ENTITY = re.compile(r"&([A-Za-z]{2,8};)")
_LINE_BREAK = re.compile(r"<br ?/?>\n?")
_SCRIPT = re.compile(r"<(sup|sub)>([\w +−=().,-]{1,40})</\1>")
_ESCAPE = re.compile(r"\\([*_$`#|~%&])|(\\\\)")
_RUN = re.compile(r"\*+|_+")
_FOLDERS = r"(?:\\[\w.$()-]++(?: [\w.()-]++){0,2}(?=\\))*\\(?:[\w.$-]|\*(?!\*))*"
_WINDOWS_PATH = re.compile(rf"(?:(?<=\b[A-Za-z]):|(?<![\w\\])\\(?=\\\w)|(?<=[.%])(?=\\[\w.*])){_FOLDERS}", re.ASCII)


def is_safe(url: str) -> bool:
    """Whether the URL may become a link. Any other stays in the text as it was written."""
    return len(url) <= _LONGEST_URL and url.isascii() and _SAFE_URL.fullmatch(url) is not None


def _keep(state: StateInline, silent: bool, text: str, end: int, kind: str = "text") -> bool:
    if end > state.posMax:
        return False
    if not silent:
        state.push(kind, "", 0).content = text
    state.pos = end
    return True


def _flush(state: StateInline, silent: bool) -> bool:
    """Takes nothing. markdown-it copies all the text that is pending whenever it adds a character to it."""
    if not silent and len(state.pending) > _LONGEST_PENDING:
        state.pushPending()
    return False


def _verbatim(draw: Drawing, state: StateInline, silent: bool) -> bool:
    """Paths, formulas and escapes: text in which no other rule may look for markup."""
    source, position = state.src, state.pos
    if source[position] not in "\\:$&":
        return False
    if path := _WINDOWS_PATH.match(source, position):
        return _keep(state, silent, path[0], path.end())
    if (formula := formula_at(source, position)) and (drawn := draw(formula)):
        return _keep(state, silent, drawn.content, formula.end, drawn.type)
    if escape := _ESCAPE.match(source, position):
        return _keep(state, silent, escape[1] or escape[2], escape.end())
    if character := _CHARACTER.match(source, position):
        return _keep(state, silent, chr(int(character[1])), character.end())
    return False


def _html(draw: Drawing, state: StateInline, silent: bool) -> bool:
    """The little HTML that models use as markup. Any other, such as `Map<K, V>`, is text."""
    source, position = state.src, state.pos
    if source[position] not in "<&":
        return False
    if (entity := _ENTITY.match(source, position)) and entity[1] in html5:
        return _keep(state, silent, html5[entity[1]], entity.end())
    if line_break := _LINE_BREAK.match(source, position):
        return _keep(state, silent, "\n", line_break.end())
    if script := _SCRIPT.match(source, position):
        latex = ("^{%s}" if script[1] == "sup" else "_{%s}") % script[2]
        if drawn := draw(Formula(latex, "dollars", "", "", script.end())):
            return _keep(state, silent, drawn.content, script.end(), drawn.type)
    return False


def _is_operand(char: str) -> bool:
    return char.isalnum() and char < _FIRST_WIDE


def _flanks(before: str, run: str, after: str) -> tuple[bool, bool]:
    """Whether a run of * or _ may open emphasis, and whether it may close it."""
    if run.startswith("__") or (before == after and before in "/'\""):  # __init__, src/**/x, "*"
        return False, False
    if len(run) == 1:  # 2*3, 长*宽, snake_case, COUNT(*), *.py
        opens = not (before.isalnum() or before in ")]/") and (after.isalnum() or after in '"“‘([$\\`*_&')
        closes = not (before.isspace() or before in "([/") and not (after.isalnum() or after == "(")
        return opens, closes
    if _is_operand(before) or before in ")]":  # a**2 and x**-1; but **well**-known still closes
        return after >= _FIRST_WIDE, not _is_operand(after)
    is_unpacking = before in "([{" and after.isalpha()  # f(**options)
    return not after.isspace(), not (before.isspace() or is_unpacking)


def _emphasis(state: StateInline, silent: bool) -> bool:
    run = _RUN.match(state.src, state.pos, state.posMax)
    if silent or not run:
        return False
    before = state.src[state.pos - 1] if state.pos else " "
    after = state.src[run.end()] if run.end() < state.posMax else " "
    opens, closes = _flanks(before, run[0], after)
    if len(run[0]) > 3 or not (opens or closes):
        return _keep(state, silent, run[0], run.end())
    for mark in run[0]:
        state.push("text", "", 0).content = mark
        state.delimiters.append(Delimiter(ord(mark), len(run[0]), len(state.tokens) - 1, -1, opens, closes))
    state.pos = run.end()
    return True


def _link(state: StateInline, silent: bool) -> bool:
    # Looking ahead first spares markdown-it a slow search from each of many brackets.
    if state.src[state.pos] != "[" or state.src.find("](h", state.pos, state.pos + _LONGEST_LABEL) < 0:
        return False
    return rules_inline.link(state, silent)


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    return state.level >= _DEEPEST and rules_block.paragraph(state, start, end, silent)


def _display_formula(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Keep a formula's lines together, though one may start like a list item."""
    opening = getLine(state, start)
    closer = "\\end{" if opening.startswith("\\begin{") else _CLOSERS.get(opening[:2])
    if not closer or closer in opening[2:]:
        return False
    for last in range(start + 1, min(end, start + _LONGEST_FORMULA)):
        line = getLine(state, last)
        if line.startswith(("```", "\\[")) or (closer == "$$" and not line):  # a lone $$ may be a closer
            break
        if closer in line:
            if not silent:
                token = state.push("inline", "", 0)
                token.content = state.getLines(start, last + 1, state.blkIndent, False).strip()
                token.map, token.children = [start, last + 1], []
                state.line = last + 1
            return True
    return False


class MarkdownDialect(MarkdownIt):
    def __init__(self, draw: Drawing) -> None:
        super().__init__("zero")
        self.enable(["blockquote", "code", "fence", "heading", "hr", "list", "table"])
        self.enable(["autolink", "backticks", "emphasis", "link", "strikethrough"])
        self.block.ruler.before("table", "too_deep", _too_deep)
        self.block.ruler.at("table", blocks.table, {"alt": ["paragraph"]})
        self.block.ruler.at("fence", blocks.fence, {"alt": ["paragraph", "blockquote", "list"]})
        self.block.ruler.after("fence", "display_formula", _display_formula, {"alt": ["paragraph"]})
        self.block.ruler.at("blockquote", quote, {"alt": ["paragraph", "blockquote", "list"]})
        self.inline.ruler.before("text", "flush", _flush)
        self.inline.ruler.after("text", "verbatim", partial(_verbatim, draw))
        self.inline.ruler.after("verbatim", "html", partial(_html, draw))
        self.inline.ruler.at("emphasis", _emphasis)
        self.inline.ruler.at("link", _link)

    def validateLink(self, url: str) -> bool:  # noqa: N802
        return is_safe(url)
