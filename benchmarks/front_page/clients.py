"""The two clients' own markup as HTML. Only tags that are made here get through."""

import re
from html import unescape
from html.parser import HTMLParser

from markupsafe import Markup, escape

# As on Slack, a mark holds within one line, and not in the middle of a word.
_MRKDWN = re.compile(
    r"\n?```\n?(?P<pre>(?s:.+?))\n?```\n?|`(?P<code>[^`\n]+)`|<[^|>]+\|(?P<a>[^>]+)>"
    r"|(?<!\w)(?:\*(?P<b>[^*\n]+)\*|_(?P<i>[^_\n]+)_|~(?P<s>[^~\n]+)~)(?!\w)"
)
_TELEGRAM_TAGS = ("a", "b", "blockquote", "code", "i", "pre", "s")


def mrkdwn(text: str) -> Markup:
    html, done = Markup(), 0
    for mark in _MRKDWN.finditer(text):
        tag = mark.lastgroup
        html += unescape(text[done : mark.start()]) + Markup("<{0}>{1}</{0}>").format(tag, unescape(mark[tag]))
        done = mark.end()
    return html + unescape(text[done:])


def telegram_html(text: str) -> Markup:
    reader = _TelegramReader()
    reader.feed(text)
    reader.close()
    return reader.html


class _TelegramReader(HTMLParser):
    html = Markup()

    def handle_starttag(self, tag: str, attrs: list) -> None:
        if tag not in _TELEGRAM_TAGS:
            raise ValueError(f"There is no drawing of <{tag}>.")
        self.html += Markup("<{}>").format(tag)

    def handle_endtag(self, tag: str) -> None:
        self.html += Markup("</{}>").format(tag)

    def handle_data(self, data: str) -> None:
        self.html += escape(data)
