"""Markdown as HTML and LaTeX as MathML. The text is a model's or a dataset's, so no markup in it may act."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from html import escape, unescape
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import Element

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

    from agent.markup.formulas import Formula

Text = str | tuple[str, str]  # as it is to be shown; or its source, which is searched, and its HTML

_LONGEST = 100_000  # characters; a longer text is shown as it was written
_MARKUP = re.compile(r"[\\$*_`|~#>&]|^(?:[ \t]*(?:[-+]|\d+[.)])|    |\t)", re.MULTILINE)
_BARE_LATEX = re.compile(r"[^$\n]*\\[a-z]{2}[^$\n]*")
_DEFINES = re.compile(r"\\(?:(?:re)?new|def|Declare)")  # a macro can double its own size at each use
_ROWS = re.compile(r"\\(begin|end)\{(?:aligned|align|eqnarray|gather|gathered)\*?\}")  # the converter knows align*
_UNKNOWN_COMMAND = re.compile(r"\\[A-Za-z]")
_ATTRIBUTES = (
    *("display", "displaystyle", "mathvariant", "stretchy", "fence", "form", "separator", "largeop", "movablelimits"),
    *("accent", "accentunder", "linethickness", "lspace", "rspace", "minsize", "maxsize", "width", "notation"),
)


@lru_cache(maxsize=64)  # a reply is also a step of its trace
def block(markdown: str) -> Text:
    return (markdown, _dialect().render(markdown)) if _has_markup(markdown) else markdown


def inline(markdown: str) -> Text:
    return (markdown, _dialect().renderInline(markdown)) if _has_markup(markdown) else markdown


def value(text: str) -> Text:
    """A gold or a prediction stays as it is, unless it is bare LaTeX."""
    return (text, _formula(text, display=False)) if len(text) < 1000 and _BARE_LATEX.fullmatch(text) else text


def _has_markup(text: str) -> bool:
    return len(text) <= _LONGEST and _MARKUP.search(text) is not None


@cache
def _dialect() -> "MarkdownIt":
    from markdown_it.token import Token

    from agent.markup.syntax import MarkdownDialect

    def drawn(formula: "Formula") -> Token:
        return Token("html_inline", "", 0, content=_formula(formula.latex, display=formula.form == "display"))

    dialect = MarkdownDialect(drawn).disable(["link", "autolink"])
    dialect.add_render_rule("table", _table)
    return dialect


def _table(renderer: Any, tokens: Sequence["Token"], place: int, options: Any, env: Any) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{_dialect().renderInline(cell)}</{tag}>" for cell in cells) + "</tr>"

    heading, *rows = tokens[place].meta["rows"]
    return "<table>" + row("th", heading) + "".join(row("td", cells) for cells in rows) + "</table>"


@lru_cache(maxsize=4096)
def _formula(latex: str, *, display: bool) -> str:
    """One that cannot be read is shown as it was written."""
    from latex2mathml.converter import convert_to_element

    as_written = f"<code>{escape(latex)}</code>"
    if _DEFINES.search(latex):
        return as_written
    try:
        mathml = _written(
            convert_to_element(_ROWS.sub(r"\\\1{align*}", latex), display="block" if display else "inline")
        )
    except Exception:  # the converter's own errors share no base, and it raises others too
        return as_written
    if _UNKNOWN_COMMAND.search(mathml):
        return as_written
    return mathml if display else f'<span class="formula">{mathml}</span>'


def _written(element: Element) -> str:
    """The converter's own writer escapes nothing, and passes on addresses and styles."""
    attributes = "".join(f' {name}="{escape(given)}"' for name, given in element.items() if name in _ATTRIBUTES)
    inner = escape(unescape(element.text or "")) + "".join(map(_written, element))
    return f"<{element.tag}{attributes}>{inner}</{element.tag}>"
