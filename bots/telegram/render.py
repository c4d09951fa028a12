"""A reply as Telegram messages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape

from bots.core.delivery.markup.pages import paginate
from bots.core.delivery.markup.spans import Span, by_quote, defused, joined, merged, plain, trimmed, units
from bots.core.delivery.markup.trace import Steps, TraceLayout
from bots.core.delivery.reply import Button, Reply

MAX_UNITS = 4096
MAX_ENTITIES = 100
MAX_BYTES = 32_768

_TAGS = {"bold": "b", "italic": "i", "strike": "s"}


@dataclass(frozen=True)
class TelegramPage:
    html: str
    plain: str  # for when Telegram rejects the HTML
    buttons: tuple[Button, ...]
    silent: bool = False


def render(reply: Reply) -> list[TelegramPage]:
    pages = paginate(reply, _fits)
    quote: list[Span] = []
    if reply.trace:
        layout = TraceLayout(reply.trace, reply.language, MAX_UNITS)
        if not _has_room(pages[-1], layout):
            pages[-1:] = _status_apart(pages[-1], layout)
        quote = _quote(layout, layout.within(lambda steps: _fits(pages[-1], _quote(layout, steps))))
    *earlier, last = pages
    rendered = [*(_page(spans) for spans in earlier), _page(last, quote, reply.buttons)]
    return [replace(page, silent=reply.silent) for page in rendered]


def _quote(layout: TraceLayout, steps: Steps) -> list[Span]:
    spans = joined([[Span(layout.title).styled("bold")], *steps, merged([Span(layout.foot).styled("italic")])])
    # Clients do not collapse a quote that holds a code block, so a listing goes as inline code.
    return merged(Span(span.text).styled("code") if span.kind == "listing" else span for span in spans)


def _has_room(spans: Sequence[Span], layout: TraceLayout) -> bool:
    """Whether the trace can share a message with these spans."""
    if _fits(spans, _quote(layout, layout.whole())):
        return True
    is_short = units(plain(spans)) < MAX_UNITS // 2  # then a message of its own would gain the trace little
    return _fits(spans, _quote(layout, layout.least() if is_short else layout.outline()))


def _status_apart(spans: list[Span], layout: TraceLayout) -> list[list[Span]]:
    """The last page, and one more for the trace, which takes the status along if it can."""
    answer, status = trimmed(spans[:-1]), spans[-1:]
    if answer and status[0].kind == "status" and _has_room(status, layout):
        return [answer, status]
    return [spans, []]


def _fits(spans: Sequence[Span], quote: Sequence[Span] = ()) -> bool:
    # Two quick counts settle most cases without rendering.
    if sum(len(span.text) for span in (*spans, *quote)) > MAX_UNITS:
        return False
    if sum(bool(span.styles or span.url) for span in spans) > MAX_ENTITIES:
        return False
    page = _page(spans, quote)
    return (
        units(page.plain) <= MAX_UNITS and _entities(page.html) <= MAX_ENTITIES and len(page.html.encode()) <= MAX_BYTES
    )


def _entities(html: str) -> int:
    return html.count("</")


def _page(spans: Sequence[Span], quote: Sequence[Span] = (), buttons: tuple[Button, ...] = ()) -> TelegramPage:
    html = _html(spans)
    if quote:
        trace = _html(quote)
        if _entities(html) + _entities(trace) >= MAX_ENTITIES:  # better to lose the trace's styles than its words
            trace = _html([Span(plain(quote))])
        html = f"{html}\n<blockquote expandable>{trace}</blockquote>".removeprefix("\n")
    # Defused span by span as well, so that the plain text is never the shorter and one length holds for both.
    text = plain(span.saying(defused(span.text)) for span in joined([spans, quote]))
    return TelegramPage(html, defused(text), buttons)


def _html(spans: Sequence[Span]) -> str:
    parts = []
    for quoted, run in by_quote(spans):
        html = "".join(map(_tagged, run))
        parts.append(f"<blockquote>{html}</blockquote>" if quoted else html)
    return "".join(parts)


def _tagged(span: Span) -> str:
    # Telegram looks for no mention in code, which therefore stays exact for copying.
    if span.kind == "listing":
        code = escape(span.text, quote=False)
        return (
            f'<pre><code class="language-{span.language}">{code}</code></pre>'
            if span.language
            else f"<pre>{code}</pre>"
        )
    if "code" in span.styles:
        return f"<code>{escape(span.text, quote=False)}</code>"
    html = escape(defused(span.text), quote=False)
    styles = {"italic"} if span.kind == "status" else span.styles
    for style in sorted(styles):
        html = f"<{_TAGS[style]}>{html}</{_TAGS[style]}>"
    return f'<a href="{escape(span.url)}">{html}</a>' if span.url else html
