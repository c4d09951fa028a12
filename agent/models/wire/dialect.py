"""Putting a request in the words that one endpoint understands."""

import logging
import math
import re
import time
from collections.abc import Sequence
from enum import Enum
from typing import Any

from agent.errors import Fault
from agent.models.protocol import Message, Request, ToolSpec
from agent.models.spec import ModelSpec
from agent.models.wire import responses, turns
from agent.models.wire.faults import Setback
from agent.models.wire.reply_reader import ReplyReader

log = logging.getLogger(__name__)

_OPTIONAL = (
    "temperature",
    "do_sample",
    "stream_options",
    "include",
    "reasoning_content",
    "reasoning_details",
    "reasoning",
)
_NO_RESPONSES = re.compile(r"http (?:40[0-5]|422|501) .*(?:/responses|responses api|api\.responses)|http 501")
_LEAST_USEFUL_CAP = 256
_CREDIT_SECONDS = 300  # how long to keep to a cap that the credit set, since the account may be topped up
_ALWAYS_THINKING = re.compile(r"thinking|qwq|\br1\b", re.IGNORECASE)  # their templates open the block themselves


class Quirk(Enum):
    """What a refusal can teach, in the words of the log."""

    NO_TOOLS = "takes no tools"
    NO_STREAMS = "does not stream"
    NO_STREAMS_WITH_TOOLS = "does not stream with tools"
    ONLY_STREAMS = "only streams"
    ALTERNATING = "wants turns to alternate"
    NO_SYSTEM = "has no system role"
    OWN_CALLS_ONLY = "takes back only its own tool calls"
    NEWER_CAP = "wants `max_completion_tokens`"
    NO_REASONING_WITH_TOOLS = "takes no tools while it reasons, in a chat completion"
    NO_RESPONSES = "is not served through the Responses API"


class Dialect:
    """Starts from the provider's profile, and learns the rest from what the endpoint says."""

    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec
        self._quirks = set() if spec.tools else {Quirk.NO_TOOLS}
        self._refused: set[str] = set()
        self._thought: bool | None = None  # None until it has replied
        self._was_silent = False
        self._affordable, self._affordable_until = 0, 0.0
        self.thinks_unopened = bool(_ALWAYS_THINKING.search(spec.model))

    @property
    def takes_tools(self) -> bool:
        return Quirk.NO_TOOLS not in self._quirks

    @property
    def uses_responses(self) -> bool:
        wanted = self._spec.responses or Quirk.NO_REASONING_WITH_TOOLS in self._quirks
        return wanted and Quirk.NO_RESPONSES not in self._quirks

    def body(self, request: Request) -> dict[str, Any]:
        chat = self._chat_body(request)
        if self.uses_responses:
            return responses.translated(chat, self._refused)
        must_not_reason = request.tools and Quirk.NO_REASONING_WITH_TOOLS in self._quirks
        return chat | {"reasoning_effort": "none"} if must_not_reason else chat

    def _chat_body(self, request: Request) -> dict[str, Any]:
        spec = self._spec
        unwanted = self._refused if self.uses_responses else {*self._refused, responses.OUTPUT}
        messages = [turns.as_json(message, spec.name, unwanted) for message in self._reshaped(request)]
        if request.prefill and spec.prefills:
            messages.append({"role": "assistant", "content": request.prefill})
        body: dict[str, Any] = {"model": spec.model, "messages": messages}
        if request.prefill.startswith("```") and spec.prefills and not (spec.thinking_on or self._thought):
            body["stop"] = ["\n```"]  # only the code is wanted, and a small model goes on to explain it
        if request.tools:
            body["tools"] = [_tool(tool) for tool in request.tools]
        if request.schema and spec.constrained_json:
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "schema": request.schema},
            }
        if cap := self._cap(request):
            body[self._cap_field] = cap
        if request.temperature is not None:
            body |= self._sampling(request.temperature)
        if self._streams(request):
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        return {field: value for field, value in body.items() if field not in self._refused} | spec.extra_body

    def learn_from_reply(self, reader: ReplyReader) -> None:
        self._thought = self._thought or reader.thought
        self.thinks_unopened |= reader.parts.unopened and bool(reader.parts.thinking)

    def learn_from_setback(self, setback: Setback, request: Request, body: dict[str, Any]) -> bool:
        """Say whether a refusal taught us to put the request in another way."""
        said = setback.detail.lower()
        if setback.code == "tool_schema":
            return False
        if setback.code == "deadline":
            self._was_silent = True
        if afford := re.search(r"can only afford (\d{1,9})", said):
            if not _LEAST_USEFUL_CAP <= int(afford[1]) < body.get(self._cap_field, math.inf):
                return False
            self._affordable, self._affordable_until = int(afford[1]) * 9 // 10, time.monotonic() + _CREDIT_SECONDS
        elif "input" in body and re.search(r"encrypted|item with id|reasoning item|type .reasoning", said):
            self._learn_of_reasoning(said, body)
        elif "input" in body and (setback.code == "no_route" or _NO_RESPONSES.search(said)):
            self._note(Quirk.NO_RESPONSES)
        elif setback.fault is Fault.NO_TOOLS and request.tools:
            self._note(Quirk.NO_TOOLS)
            return False
        elif setback.fault is not Fault.REJECTED:
            return False
        elif self.body(request) == body:  # or else another call has learnt it already
            self._learn(said, request, body)
        return (bool(request.tools) and not self.takes_tools) or self.body(request) != body

    def _learn_of_reasoning(self, said: str, body: dict[str, Any]) -> None:
        """Reasoning that was stored before a restart cannot be read under another key, or by another region."""
        handed_back = {item.get("id", "") for item in responses.reasoning_in(body["input"])}
        self._refused |= handed_back or ({"include"} if "support" in said else set())

    def _learn(self, said: str, request: Request, body: dict[str, Any]) -> None:
        fields = (field for turn in body.get("messages", ()) for field in turn)
        sent = {*body, *fields} - self._spec.extra_body.keys()
        words = set(re.findall(r"\w+", said))
        if "input" in body and "summary" in body.get("reasoning", {}) and re.search(r"summar|'reasoning[.']", said):
            self._refused.add("summary")
        elif request.tools and "reasoning_effort" in words and Quirk.NO_REASONING_WITH_TOOLS in self._quirks:
            self._note(Quirk.NO_TOOLS)  # it cannot stop reasoning either
        elif request.tools and {"reasoning_effort", "tools"} <= words:
            self._note(Quirk.NO_REASONING_WITH_TOOLS)
        elif "max_tokens" in sent and "max_completion_tokens" in words:
            self._note(Quirk.NEWER_CAP)
        elif re.search(r"thought_signature|reasoning_content.{0,60}(missing|passed)|missing .?reasoning_content", said):
            self._note(Quirk.OWN_CALLS_ONLY)
        elif field := next((field for field in _OPTIONAL if field in sent & words), None):
            log.warning("%s rejects `%s`, so its requests go without it.", self._spec.name, field)
            self._refused.add(field)
        elif words & {"stream", "streaming", "streams"}:
            with_tools = Quirk.NO_STREAMS_WITH_TOOLS if request.tools and "tool" in said else Quirk.NO_STREAMS
            self._note(with_tools if body.get("stream") else Quirk.ONLY_STREAMS)
        elif re.search(r"toolconfig|without .?tools|after role .tool", said):
            self._note(Quirk.OWN_CALLS_ONLY)
        elif re.search(r"alternat|successive|consecutive|interleave|\broles?\b|system|developer|first message", said):
            messages = self._reshaped(request)
            of_system = words & {"system", "developer"} and "alternat" not in said
            alternates = turns.alternating(messages) == list(messages)
            self._note(Quirk.NO_SYSTEM if of_system or alternates else Quirk.ALTERNATING)

    def _note(self, quirk: Quirk) -> None:
        if quirk not in self._quirks:
            log.warning("%s %s. Its requests will allow for that.", self._spec.name, quirk.value)
            self._quirks.add(quirk)

    def _reshaped(self, request: Request) -> Sequence[Message]:
        messages: Sequence[Message] = request.messages
        if not self.takes_tools or (Quirk.OWN_CALLS_ONLY in self._quirks and not self._own_calls(request)):
            messages = turns.calls_as_text(messages)
        if Quirk.NO_SYSTEM in self._quirks:
            return turns.without_system(messages)
        return turns.alternating(messages) if Quirk.ALTERNATING in self._quirks else messages

    def _own_calls(self, request: Request) -> bool:
        """Whether this is a tool loop that the model itself has kept going."""
        natives = [message.native for message in request.messages if message.calls]
        return bool(request.tools) and all(native and native.model == self._spec.name for native in natives)

    def _streams(self, request: Request) -> bool:
        if Quirk.NO_STREAMS in self._quirks or (request.tools and Quirk.NO_STREAMS_WITH_TOOLS in self._quirks):
            return False
        if self._spec.stream is not None:
            return self._spec.stream
        # Only a stream tells a model that is slow from one that hangs.
        return bool(request.on_text) or self._was_silent or Quirk.ONLY_STREAMS in self._quirks

    @property
    def _cap_field(self) -> str:
        return "max_completion_tokens" if Quirk.NEWER_CAP in self._quirks else self._spec.cap_field

    def _cap(self, request: Request) -> int | None:
        asked = None if self._spec.thinks or self._thought else request.max_tokens
        affordable = self._affordable if time.monotonic() < self._affordable_until else None
        return min(filter(None, (asked, self._spec.max_tokens, affordable)), default=None)

    def _sampling(self, temperature: float) -> dict[str, Any]:
        if temperature == 0 and (self._spec.thinking_on if self._thought is None else self._thought):
            return {}  # greedy decoding sends a thinking model round in circles
        if not self._spec.narrow_temperature:
            return {"temperature": temperature}
        if temperature == 0:
            return {"do_sample": False}
        return {"temperature": round(min(max(temperature, 0.01), 0.99), 2)}


def _tool(tool: ToolSpec) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description, "parameters": dict(tool.parameters)}
    return {"type": "function", "function": function}
