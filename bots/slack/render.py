"""A reply as Slack messages, and a trace as a modal."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from agent.steps import ACCOUNT
from agent.text.language import language_of
from bots.core.delivery.markup.pages import Fits, paginate, split
from bots.core.delivery.markup.spans import Span, clipped, defused, is_blank, joined, merged, plain, text_of, units
from bots.core.delivery.markup.trace import Steps, TraceLayout
from bots.core.delivery.reply import Button, Reply, Trace
from bots.slack.render_blocks import Block, context, escaped, plain_text, rich_text, section

MAX_TEXT_BYTES = 4000  # chat.update's limit, documented as characters but counted in UTF-8
MAX_SECTION = 3000
MAX_CHILDREN = 10
MAX_BUTTONS = 25
MAX_MODAL_BLOCKS = 100
MAX_MODAL_BYTES = 240_000  # a view may take 250 kB

# Slack refuses a message's blocks near 13,200 characters. These and the buttons stay below that.
_ANSWER_ROOM = 4500
_TRACE_ROOM = 6500
_MODAL_ROOM = 100_000
_MOST_SPANS = 200
_NOTIFICATION = 300


@dataclass(frozen=True)
class SlackPage:
    text: str  # for notifications
    blocks: list[dict[str, Any]]
    fallback_blocks: list[dict[str, Any]]  # for when Slack rejects the container
    plain: str  # for when it rejects those too; sent as `text`


def render(reply: Reply) -> list[SlackPage]:
    *earlier, last = paginate(reply, _fits_message)
    layout = TraceLayout(reply.trace, reply.language, _TRACE_ROOM) if reply.trace else None
    return [*(_page(spans) for spans in earlier), _page(last, layout, reply.buttons)]


def trace_modal(trace: Trace) -> dict[str, Any]:
    layout = _modal_layout(trace)
    steps = layout.within(_fits_modal)
    blocks = [*_modal_blocks(steps), *_foot(layout)] or [context(layout.title)]
    return {"type": "modal", "title": plain_text(clipped(layout.title, 24)), "blocks": blocks}


def fits_modal(trace: Trace) -> bool:
    """Whether the modal shows the whole trace."""
    is_read_whole = all(len(step.text) <= _MODAL_ROOM for step in trace.steps)
    return is_read_whole and _fits_modal(_modal_layout(trace).whole())


def _page(spans: list[Span], layout: TraceLayout | None = None, buttons: Sequence[Button] = ()) -> SlackPage:
    answer = [span for span in spans if span.kind != "status"]
    status = split([span for span in spans if span.kind == "status"], lambda part: units(text_of(part)) <= MAX_SECTION)
    if is_blank(text_of(answer)):  # Slack lets a message of rich text be edited only into one that has some
        body = [rich_text(merged([Span(text_of(spans))]))]
    else:
        body = [rich_text(answer), *(context(text_of(part)) for part in status)]
    container = _container(layout) if layout else []
    actions = _actions(buttons)
    return SlackPage(
        text=_as_text([Span(clipped(text_of(spans).strip(), _NOTIFICATION))]),
        blocks=[*body, *container, *actions],
        fallback_blocks=[*body, *actions],
        plain=_with_trace(spans, layout) if layout else _as_text(spans),
    )


def _as_text(spans: Sequence[Span]) -> str:
    return escaped(defused(plain(spans)))


def _fits_text(spans: Sequence[Span]) -> bool:
    return len(_as_text(spans).encode()) <= MAX_TEXT_BYTES


def _fits_message(spans: Sequence[Span]) -> bool:
    size = sum(len(span.text) + len(span.url) for span in spans)
    return len(spans) <= _MOST_SPANS and size <= _ANSWER_ROOM and _fits_text(spans)


def _with_trace(spans: list[Span], layout: TraceLayout) -> str:
    """The page as text, with as much of the trace as it has room for."""

    def page(steps: Steps) -> list[Span]:
        return joined([spans, [Span(layout.title)], *steps, merged([Span(layout.foot)])])

    fullest = page(layout.within(lambda steps: _fits_text(page(steps))))
    return _as_text(fullest if _fits_text(fullest) else spans)


def _actions(buttons: Sequence[Button]) -> list[Block]:
    elements = [
        {"type": "button", "text": plain_text(clipped(button.label, 75)), "action_id": action, "value": action}
        for action, button in {button.action: button for button in buttons}.items()  # Slack refuses a repeated id
    ]
    rows = range(0, len(elements), MAX_BUTTONS)
    return [{"type": "actions", "elements": elements[start : start + MAX_BUTTONS]} for start in rows]


def _foot(layout: TraceLayout) -> list[Block]:
    return [context(layout.foot)] if layout.foot else []


def _container(layout: TraceLayout) -> list[Block]:
    children = [*_sections(layout.within(_fits_container)), *_foot(layout)]
    container = {
        "type": "container",
        "title": plain_text(clipped(layout.title, 150)),
        "is_collapsible": True,
        "default_collapsed": True,
        "child_blocks": children,
    }
    return [container] if children else []


def _section_size(block: Block) -> int:
    return units(block["text"]["text"])


def _sections(steps: Steps) -> list[Block]:
    """A section for each step where there are few, since one that cannot be styled then affects no other."""
    parts = _grouped(steps, MAX_CHILDREN - 1, lambda spans: _section_size(section(spans)) <= MAX_SECTION)
    return [section(spans) for spans in parts]


def _fits_container(steps: Steps) -> bool:
    if sum(len(span.text) for step in steps for span in step) > _TRACE_ROOM:
        return False
    sections = _sections(steps)
    return len(sections) < MAX_CHILDREN and sum(map(_section_size, sections)) <= _TRACE_ROOM


def _grouped(steps: Steps, most: int, fits: Fits) -> list[list[Span]]:
    """Each step on its own. If that would take more than `most` blocks, only those of the account, or else none."""
    for apart in (len(steps), len(ACCOUNT)):
        if apart <= most:
            parts = [part for step in (*steps[:apart], joined(steps[apart:])) for part in split(step, fits)]
            if len(parts) <= most:
                return parts
    return split(joined(steps), fits)


def _modal_layout(trace: Trace) -> TraceLayout:
    return TraceLayout(trace, language_of(trace.title), _MODAL_ROOM, in_file=True)


def _modal_blocks(steps: Steps) -> list[Block]:
    parts = _grouped(steps, MAX_MODAL_BLOCKS - 1, lambda spans: units(text_of(spans)) <= MAX_SECTION)
    return [rich_text(spans) for spans in parts]


def _fits_modal(steps: Steps) -> bool:
    blocks = _modal_blocks(steps)
    return len(blocks) < MAX_MODAL_BLOCKS and len(json.dumps(blocks)) <= MAX_MODAL_BYTES
