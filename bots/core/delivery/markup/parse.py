"""From Markdown to spans. Lists, headings and tables become laid-out text, since not every platform has them."""

import re
from collections.abc import Iterator, Sequence

from markdown_it.token import Token

from agent.markup.syntax import MarkdownDialect, is_safe
from bots.core.delivery.markup.formulas import in_unicode
from bots.core.delivery.markup.spans import Span, Style, is_blank, merged, sendable, text_of
from bots.core.delivery.markup.tables import table

MARKDOWN = MarkdownDialect(in_unicode)

_STYLES: dict[str, Style] = {"strong": "bold", "em": "italic", "s": "strike"}
_INDENT = "    "
_RULE = "――――――――"
_LANGUAGE = re.compile(r"[A-Za-z][\w+#.-]{0,19}", re.ASCII)
_BARE_URL = re.compile(r"(https?://(?:[\w.~:/?#@!$&*+,;=%-]|\([\w.,%-]*\))+(?<![.:?!*,;]))", re.ASCII)


def parse(markdown: str) -> list[Span]:
    source = sendable(markdown)
    layout = _SpanWriter()
    for token in MARKDOWN.parse(source):
        layout.add(token)
    # Markup with nothing in it, such as a lone "#", was meant as text.
    return merged([Span(source.strip())] if is_blank(text_of(layout.spans)) else layout.spans)


class _SpanWriter:
    def __init__(self) -> None:
        self.spans: list[Span] = []
        self._quotes = 0
        self._items = 0
        self._marker = ""  # of the list items whose first line is still to come
        self._in_heading = False
        self._last_line = 0

    def add(self, token: Token) -> None:
        match token.type:
            case "blockquote_open" | "blockquote_close":
                self._quotes += token.nesting
            case "heading_open" | "heading_close":
                self._in_heading = token.nesting > 0
            case "list_item_open":
                self._write_marker(token)
                self._marker = _INDENT * self._items + _marker(token)
                self._items += 1
            case "list_item_close":
                self._write_marker(token)
                self._items -= 1
            case "inline":
                spans = _inline(token.children or [])
                self._write(token, [span.styled("bold") for span in spans] if self._in_heading else spans)
            case "fence" | "code_block":
                self._write_marker(token)
                self._write(token, [_listing(token)])
            case "table":
                self._write_marker(token)
                rows = [[_cell(source) for source in row] for row in token.meta["rows"]]
                self._write(token, table(rows, token.meta["flush_right"]))
            case "hr":
                self._write(token, [Span(_RULE)])

    def _write_marker(self, token: Token) -> None:
        """Give a waiting marker a line of its own."""
        if marker := self._marker:
            self._marker = ""
            self._append([Span(marker)], token.map[0] if token.map else self._last_line)

    def _write(self, token: Token, spans: list[Span]) -> None:
        first, last = token.map or (0, 0)
        if text_of(spans):
            if self._marker:
                spans = [Span(self._marker + " "), *spans]
            elif self._items and spans[0].kind == "prose":
                spans = [Span(_INDENT * self._items), *spans]
            self._marker = ""
            self._append(spans, first)
        self._last_line = last

    def _append(self, spans: list[Span], line: int) -> None:
        if self.spans:
            gap = "\n\n" if line > self._last_line else "\n"
            self.spans.append(Span(gap, quoted=self._quotes > 0 and self.spans[-1].quoted))
        self.spans += [span._replace(quoted=True) for span in spans] if self._quotes else spans
        self._last_line = line + 1


def _marker(item: Token) -> str:
    """A number stays as it was written, and so does a plus, which may be part of a sum."""
    return item.info + item.markup if item.info or item.markup == "+" else "•"


def _listing(token: Token) -> Span:
    code, info = token.content.removesuffix("\n"), token.info.strip()
    if _LANGUAGE.fullmatch(info) and code:
        return Span(code, kind="listing", language=info)
    return Span("\n".join(filter(None, (info, code))), kind="listing")


def _cell(source: str) -> list[Span]:
    if source.isalnum():
        return [Span(source)]
    spans = _inline(MARKDOWN.parseInline(source)[0].children or [])
    return [span.saying(span.text.replace("\n", " ").replace("\t", " ")) for span in spans]


def _inline(tokens: Sequence[Token]) -> list[Span]:
    spans: list[Span] = []
    depths = dict.fromkeys(_STYLES.values(), 0)
    styles: frozenset[Style] = frozenset()
    links: list[tuple[Token, int]] = []
    for token in tokens:
        if token.tag in _STYLES:
            depths[_STYLES[token.tag]] += token.nesting
            styles = frozenset(style for style, depth in depths.items() if depth)
        elif token.type == "link_open":
            links.append((token, len(spans)))
        elif token.type == "link_close":
            opening, start = links.pop()
            spans[start:] = _link(opening, spans[start:], styles)
        else:
            span = Span(sendable(token.content), styles)
            spans.append(span.styled("code") if token.type == "code_inline" else span)
    return [part for span in merged(spans) for part in _with_bare_links(span)]


def _link(opening: Token, label: list[Span], styles: frozenset[Style]) -> list[Span]:
    url, title, text = str(opening.attrs["href"]), opening.attrs.get("title"), text_of(label)
    if not url:  # handlers[0]()
        return [Span("[", styles), *label, Span("]()", styles)]
    link = Span(url if is_blank(text) else text, styles, url)
    return [link, Span(sendable(f" ({title})"), styles)] if title else [link]


def _with_bare_links(span: Span) -> Iterator[Span]:
    if span.url or "code" in span.styles:
        yield span
        return
    for text in filter(None, _BARE_URL.split(span.text)):
        yield Span(text, span.styles, text if _BARE_URL.fullmatch(text) and is_safe(text) else "")
