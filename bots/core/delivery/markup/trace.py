"""A trace, laid out whole or shortened to the room that there is."""

import re
from collections.abc import Callable, Sequence

from agent.text.language import Language, Phrase
from bots.core.delivery.markup.pages import largest
from bots.core.delivery.markup.parse import parse
from bots.core.delivery.markup.spans import Span, SpanRun, clipped, is_blank, joined, merged, trimmed
from bots.core.delivery.reply import Trace

Steps = Sequence[Sequence[Span]]

TITLE = Phrase("Trace", "过程")
IN_FILE = Phrase("Shortened. The file in the conversation has all of it.", "已缩略，完整内容见对话中的文件。")
BEHIND_BUTTON = Phrase("Shortened. “{button}” has all of it.", "已缩略，完整内容见“{button}”。")
LEFT_OUT = Phrase("… {count} more …", "……另有 {count} 步……")

_LONGEST_LINE = 300  # of a title or the foot
_SHORTEST_EXCERPT = 20
_MARKUP_SHARE = 3  # Markdown is seldom that many times as long as what it shows
_WORD = re.compile(r"[A-Za-z0-9.,]+")


class TraceLayout:
    def __init__(self, trace: Trace, language: Language, room: int, *, in_file: bool = False) -> None:
        """`room` is the most characters that could be shown. What lies far beyond it is not even read."""
        self.title = TITLE(language) if is_blank(_line(trace.title)) else _line(trace.title)
        self.foot = _line(trace.foot)
        self._language = language
        self._head = trace.head
        note = IN_FILE(language) if in_file else BEHIND_BUTTON(language, button=clipped(trace.button.label, 75))
        self._note = [Span(note).styled("italic")]
        self._titles = [Span(_line(step.title)).styled("bold") for step in trace.steps]
        self._texts = [_read(step.text, room * _MARKUP_SHARE) for step in trace.steps]

    def whole(self) -> Steps:
        return self._first(len(self._titles))

    def outline(self) -> Steps:
        """Every title, and no text."""
        return self._excerpts(0)

    def least(self) -> Steps:
        return self._ends(0)

    def within(self, fits: Callable[[Steps], bool]) -> Steps:
        """As much as fits, and `least` if nothing does. Long steps give way first, each to the same length.

        The head stays whole wherever it has room by itself.
        """
        if fits(whole := self.whole()):
            return whole
        kept = self._head if fits(self._ends(0, self._head)) else 0
        if fits(self._excerpts(0, kept)):
            longest = max((len(text.text) for text in self._texts), default=0)
            return self._excerpts(largest(longest, lambda size: fits(self._excerpts(size, kept)), guess=256), kept)
        return self._ends(largest(len(whole) - kept, lambda count: fits(self._ends(count, kept)), guess=32), kept)

    def _first(self, count: int) -> Steps:
        return [_step(title, text.spans) for title, text in zip(self._titles[:count], self._texts, strict=False)]

    def _excerpts(self, size: int, kept: int = 0) -> Steps:
        others = zip(self._titles[kept:], self._texts[kept:], strict=True)
        return [*self._first(kept), *(_step(title, _excerpt(text, size)) for title, text in others), self._note]

    def _ends(self, count: int, kept: int = 0) -> Steps:
        """After the steps that are kept, that many titles, from the start and the end."""
        others = self._titles[kept:]
        left_out, first = len(others) - count, (count + 1) // 2
        gap = Span(LEFT_OUT(self._language, count=left_out))
        titles = (*others[:first], gap, *others[first + left_out :])
        return [*self._first(kept), *(merged([title]) for title in titles), self._note]


def _line(text: str) -> str:
    return clipped(text.strip(), _LONGEST_LINE)


def _read(markdown: str, most: int) -> SpanRun:
    ends = [markdown] if len(markdown) <= most else [markdown[: most * 2 // 3], markdown[-most // 3 :]]
    return SpanRun([_unquoted(span) for span in joined(map(parse, ends), "\n…\n")])


def _unquoted(span: Span) -> Span:
    """The trace is set apart as a whole, and quotes cannot nest."""
    return span.styled("italic")._replace(quoted=False) if span.quoted else span


def _step(title: Span, text: Sequence[Span]) -> list[Span]:
    return joined([merged([title]), text], "\n")


def _excerpt(passage: SpanRun, size: int) -> Sequence[Span]:
    """The start of a step and its end, where the conclusion is."""
    text = passage.text
    if len(text) <= size:
        return passage.spans
    if size < _SHORTEST_EXCERPT:
        return []
    head_end, tail_start = size * 2 // 3, len(text) - size // 3
    # Half a number would be read as a whole one, so cut between words.
    while head_end > size // 2 and _WORD.fullmatch(text, head_end - 1, head_end + 1):
        head_end -= 1
    while tail_start < len(text) - size // 6 and _WORD.fullmatch(text, tail_start - 1, tail_start + 1):
        tail_start += 1
    head, tail = trimmed(passage.cut(0, head_end)), trimmed(passage.cut(tail_start, len(text)))
    gap = "\n…\n" if any(span.kind == "listing" for span in head[-1:] + tail[:1]) else " … "
    return [*head, Span(gap), *tail]
