"""Keeping a request within a model's window. Only what tools brought is shortened, and never what anyone said."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from agent.errors import Fault
from agent.models.protocol import Message, Request, ToolSpec
from agent.models.spec import ModelSpec
from agent.models.wire.faults import Setback
from agent.models.wire.metering import TOKENS_IN_AN_IMAGE
from agent.models.wire.tool_arguments import encoded
from agent.text.tokens import tokens_in
from agent.tools.protocol import clipped

log = logging.getLogger(__name__)

_MOST_FOR_THE_REPLY = 8192
_LEAST_FOR_THE_REPLY = 256
_SHORTEST_RESULT = 60  # tokens
_FRAMING = 6  # tokens round each message, call and tool
_OVERCOUNT = 1.4  # how far our cautious count of English may lie above a tokenizer's
_FIGURES = re.compile(r"[0-9][^\w]?")


class Window:
    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec

    def fitted(self, request: Request) -> Request:
        """Raises Setback if it cannot be made to fit."""
        spec, size = self._spec, self.size(request)
        for_the_reply = min(request.max_tokens or _MOST_FOR_THE_REPLY, spec.window // 4, _MOST_FOR_THE_REPLY)
        if size <= (room := spec.window - for_the_reply):
            return request
        if not spec.window_is_known:
            # It is probably far larger, and the server will say if not. So only old results give way to a guess.
            shorter = self._old_results(request, size - room)
            return shorter if self.size(shorter) <= room else request
        least = self.size(self.shortened(request, 0))
        is_ours_to_keep = spec.truncates or "window" in spec.stated  # other servers count exactly
        if least > (spec.window - min(for_the_reply, _LEAST_FOR_THE_REPLY)) * (1 if is_ours_to_keep else _OVERCOUNT):
            detail = f"about {least:,} tokens, which leaves no room to reply in a window of {spec.window:,}"
            raise Setback(Fault.TOO_LONG, detail, code="unsent")
        shorter = self.shortened(request, max(room, (least + spec.window) // 2))
        if left_out := len(request.tools) - len(shorter.tools):
            log.warning("%d outside tools do not fit the window of %s, and were left out.", left_out, spec.name)
        return shorter

    def shortened(self, request: Request, tokens: int) -> Request:
        """To this size, or as near as can be. What is needed least goes first."""
        steps: Sequence[Callable[[Request, int], Request]] = (
            self._old_results,
            lambda request, excess: self._latest_results(request, excess, keeping=tokens // 3),
            self._optional_tools,
            self._old_rounds,
            self._latest_results,
        )
        for step in steps:
            if (excess := self.size(request) - tokens) > 0:
                request = step(request, excess)
        return request

    def size(self, request: Request) -> int:
        sizes = (*map(self._of_message, request.messages), *map(self._of_tool, request.tools))
        return sum(sizes) + self._of_text(request.prefill)

    def _old_results(self, request: Request, excess: int) -> Request:
        messages = list(request.messages)
        for place, message in enumerate(messages[: _latest_round(messages)]):
            if message.role == "tool" and excess > 0:
                messages[place] = self._clipped(message, self._of_text(message.text) - excess)
                excess -= self._of_message(message) - self._of_message(messages[place])
        return replace(request, messages=tuple(messages))

    def _latest_results(self, request: Request, excess: int, keeping: int = 0) -> Request:
        """They share the room equally, and a short one leaves what it does not need to the others."""
        messages, latest = list(request.messages), _latest_round(request.messages)
        sizes = {
            place: self._of_text(each.text)
            for place, each in enumerate(messages)
            if place > latest and each.role == "tool"
        }
        room = max(sum(sizes.values()) - excess, keeping)
        for done, place in enumerate(sorted(sizes, key=sizes.__getitem__)):
            messages[place] = self._clipped(messages[place], room // (len(sizes) - done))
            room -= self._of_text(messages[place].text)
        return replace(request, messages=tuple(messages))

    def _optional_tools(self, request: Request, excess: int) -> Request:
        """The largest go first, and those that the model has used go last."""
        used = {call.name for message in request.messages for call in message.calls}
        optional, dropped = [tool for tool in request.tools if tool.optional], set()
        for tool in sorted(optional, key=lambda tool: (tool.name in used, -self._of_tool(tool))):
            if excess > 0:
                dropped.add(tool.name)
                excess -= self._of_tool(tool)
        return replace(request, tools=tuple(tool for tool in request.tools if tool.name not in dropped))

    def _old_rounds(self, request: Request, excess: int) -> Request:
        """A turn that calls tools goes together with their results."""
        latest, kept, dropping = _latest_round(request.messages), [], False
        for message in request.messages[:latest]:
            dropping = dropping if message.role == "tool" else bool(message.calls) and excess > 0
            if dropping:
                excess -= self._of_message(message)
            else:
                kept.append(message)
        return replace(request, messages=(*kept, *request.messages[latest:]))

    def _clipped(self, result: Message, tokens: int) -> Message:
        text, length, tokens = result.text, len(result.text), max(tokens, _SHORTEST_RESULT)
        while (size := self._of_text(text)) > tokens:
            length = min(length - 1, length * tokens // size) * 19 // 20
            text = clipped(result.text, length)
        return replace(result, text=text)

    def _of_message(self, message: Message) -> int:
        thinking = (
            (value for value in message.native.fields.values() if isinstance(value, str)) if message.native else ()
        )
        texts = (message.text, *thinking, *(call.name + call.arguments for call in message.calls))
        return sum(self._of_text(text) + _FRAMING for text in texts) + TOKENS_IN_AN_IMAGE * len(message.images)

    def _of_tool(self, tool: ToolSpec) -> int:
        return self._of_text(f"{tool.name} {tool.description} {encoded(dict(tool.parameters))}") + 4 * _FRAMING

    def _of_text(self, text: str) -> int:
        """Some tokenizers spend a token on each digit. That is allowed for where an undercount would go unnoticed."""
        in_figures = sum(map(len, _FIGURES.findall(text))) if self._spec.truncates else 0
        return tokens_in(text) + in_figures * 2 // 3


def _latest_round(messages: Sequence[Message]) -> int:
    """The place of the last turn that called tools."""
    return max((place for place, message in enumerate(messages) if message.calls), default=0)
