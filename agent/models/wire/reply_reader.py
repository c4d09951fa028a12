"""What a model said, read out of what was received: as it grows, and when it is whole."""

import re
from dataclasses import replace
from functools import cached_property
from itertools import count

from agent.answers.thinking import SplitReply, split_thinking
from agent.errors import Fault
from agent.models.protocol import Completion, Native, Request, ToolCall
from agent.models.spec import ModelSpec
from agent.models.wire.faults import Setback
from agent.models.wire.metering import hidden_tokens, meter, thinking_tokens
from agent.models.wire.received import Received
from agent.models.wire.responses import ReceivedResponse
from agent.models.wire.tool_arguments import unwrapped
from agent.models.wire.written_calls import before_calls, marked_alike, split_calls
from agent.types import Usage

_FILTERED = ("content_filter", "sensitive", "safety", "prohibited_content", "recitation", "refusal")
_BROKEN = ("error", "network_error", "insufficient_system_resource", "abort")
_CUT_OFF = ("length", "max_tokens", "model_length", "model_context_window_exceeded")
_STRAY_CLOSING = re.compile("(?<!`)</think>|</think>(?!`)")
# What may yet turn out to be a tag, or half a character
_UNSETTLED = re.compile(
    r"(?:<\|channel\|>\w*)?(?:<[/|｜‖a-zA-Z_▁:]{0,32}(?: [a-z_= ]{0,12})?(?:> ?)?|\[/?[A-Z_]{0,10}\]?|\ufffd)?\Z"
)
_LOOKS = 200  # Each look reads all the text, so one waits for growth of 1 in this many. That keeps the whole linear.


class ReplyReader:
    """One try of one request. With `thinks_unopened`, text is taken for thinking until a tag closes it."""

    def __init__(
        self, request: Request, spec: ModelSpec, *, thinks_unopened: bool = False, responses: bool = False
    ) -> None:
        self.received = ReceivedResponse() if responses else Received()
        self._request = request
        self._spec = spec
        self._thinks_unopened = thinks_unopened
        self.abandoned = False  # we left while the provider was at work, so it has read the prompt at least
        self._looked_at = 0
        self._shown = ""

    def look(self) -> None:
        """Tell the request's listener of any more visible text."""
        size = self.received.content_size
        if not self._request.on_text or (size - self._looked_at) * _LOOKS <= size:
            return
        self._looked_at = size
        content = self._content()
        unsettled = _UNSETTLED.search(content, max(len(content) - 64, 0))
        parts = split_thinking(content[: unsettled.start()] if unsettled else content)
        if parts.thinking or self.received.reasons_apart or not self._thinks_unopened:
            self.show(before_calls(parts.text) if self._request.tools else parts.text)

    def show(self, text: str) -> None:
        if self._request.on_text and text != self._shown:
            self._shown = text
            self._request.on_text(text)

    @cached_property
    def parts(self) -> SplitReply:
        """Without a reasoning parser, a server leaves the thinking in the content."""
        return split_thinking(self._content())

    @property
    def thought(self) -> bool:
        """Whether the model spent tokens on thinking, shown or not."""
        received, parts = self.received, self.parts
        unseen = thinking_tokens(received.counts) or hidden_tokens(received.counts)
        return bool(unseen or received.reasoning or parts.thinking or (self.cut_off and not received.size))

    @property
    def cut_off(self) -> bool:
        return self.received.finish in _CUT_OFF

    @property
    def usage(self) -> Usage:
        received = self.received
        if not (received.size or received.counts or received.finish or self.abandoned):
            return Usage()
        return meter(received.counts, self._request, received.written, self._spec)

    def completion(self, usage: Usage) -> Completion:
        """Raises Setback unless this is a whole reply."""
        self._require_whole()
        text, calls = self.parts.text, []
        if self._request.tools:
            text, written = split_calls(text, self._request.tools)
            picked_out = self.received.calls
            if written and all(call.arguments == "{}" for call in picked_out):  # a server may pick out only the names
                picked_out = written
            calls = self._with_ids([unwrapped(call, self._request.tools) for call in picked_out])
        if not (text or calls):
            raise Setback(Fault.NO_REPLY, "it was empty")
        self.show(text)
        fields = self.received.native_fields if calls else None
        thinking = f"{self.received.reasoning}\n{self.parts.thinking}".strip()
        native = Native(self._spec.name, fields) if fields else None
        return Completion(text, usage, thinking, calls=tuple(calls), native=native)

    def _require_whole(self) -> None:
        finish, refused = self.received.finish, self.received.refused
        if finish in _FILTERED or refused:
            raise Setback(Fault.FILTERED, refused or "the reply was withheld")
        if finish is None or finish in _BROKEN:
            raise Setback(Fault.UNAVAILABLE, "no whole reply arrived")
        if self.cut_off:
            raise Setback(Fault.NO_REPLY, "it was cut off at the token limit")
        if self.parts.unclosed and not self.received.calls:
            raise Setback(Fault.NO_REPLY, "it was cut off while thinking")

    def _content(self) -> str:
        """llama.cpp repeats the prefill in a whole response, but not in a stream. Alone, it is no reply."""
        prefill = self._request.prefill if self._spec.prefills else ""
        rest = self.received.content.removeprefix(prefill)
        if self._request.tools:
            rest = marked_alike(rest)  # first, since some marks would go as control tokens
        if prefill and "<think>" not in rest:
            rest = _STRAY_CLOSING.sub("", rest)  # SmolLM3 may close a block that was never open
        return prefill + rest if rest.strip() else ""

    def _with_ids(self, calls: list[ToolCall]) -> list[ToolCall]:
        """Give an id to each call that lacks one of its own. Mistral wants nine letters or digits."""
        taken = {call.id for message in self._request.messages for call in message.calls} | {""}
        spare = (f"call{number:05}" for number in count(1))
        named = []
        for call in calls:
            id_ = call.id
            while id_ in taken:
                id_ = next(spare)
            taken.add(id_)
            named.append(replace(call, id=id_))
        return named
