"""OpenAI's Responses API, where its models can reason and call tools at once.

A request is put together as a chat completion, and translated here. Nothing is stored at the provider: reasoning
comes back encrypted, and is handed in again with the turn that it led to.
"""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from agent.models.protocol import ToolCall
from agent.models.wire.faults import Setback, refusal
from agent.models.wire.received import Received, whole

if TYPE_CHECKING:
    from openai.types.responses import Response, ResponseOutputItem, ResponseStreamEvent

OUTPUT = "output"  # the field of a `Native` that holds a turn's items

_LEAST_CAP = 16
_CHAT_ONLY = ("stream_options", "stop", "seed", "n", "logprobs", "logit_bias", "frequency_penalty", "presence_penalty")
_DELTAS = {
    "response.output_text.delta": "content",
    "response.reasoning_summary_text.delta": "reasoning",
    "response.reasoning_text.delta": "reasoning",
    "response.function_call_arguments.delta": "arguments",
}
_FINISHES = {"completed": "stop", "max_output_tokens": "length", "content_filter": "content_filter"}


def translated(chat: dict[str, Any], refused: Collection[str]) -> dict[str, Any]:
    """`refused` holds the fields, and the ids of reasoning, that the endpoint would not take."""
    body = {field: value for field, value in chat.items() if field not in _CHAT_ONLY}
    body["input"] = [item for turn in body.pop("messages") for item in _items(turn, refused)]
    if "tools" in body:
        # Left to itself, the API makes a schema strict, and so every argument required.
        body["tools"] = [{"type": "function", "strict": False, **tool["function"]} for tool in body["tools"]]
    if caps := [body.pop(field) for field in ("max_tokens", "max_completion_tokens") if field in body]:
        body.setdefault("max_output_tokens", max(min(caps), _LEAST_CAP))
    text = {"verbosity": body.pop("verbosity", None), "format": _format(body.pop("response_format", None))}
    reasoning = {"effort": body.pop("reasoning_effort", None), "summary": None if "summary" in refused else "auto"}
    for field, ours in (("text", text), ("reasoning", reasoning)):
        if merged := {name: value for name, value in ours.items() if value} | body.get(field, {}):
            body[field] = merged
    return {"store": False} | ({} if "include" in refused else {"include": ["reasoning.encrypted_content"]}) | body


def _format(response_format: dict[str, Any] | None) -> dict[str, Any] | None:
    return response_format and {"type": response_format["type"], **response_format.get("json_schema", {})}


def _items(turn: dict[str, Any], refused: Collection[str]) -> list[dict[str, Any]]:
    role, content = turn["role"], turn["content"]
    if role == "tool":
        return [{"type": "function_call_output", "call_id": turn["tool_call_id"], "output": content}]
    calls = [
        {"type": "function_call", "call_id": call["id"], **call["function"]} for call in turn.get("tool_calls", [])
    ]
    output = turn.get(OUTPUT, [])
    if output and all(
        item.get("encrypted_content") and item.get("id", "") not in refused for item in reasoning_in(output)
    ):
        ours = iter(calls)  # which have readable arguments, and ids that their results name
        return [item | next(ours) if item["type"] == "function_call" else item for item in output]
    # Items with ids are refused without the reasoning that went before them, so these have none.
    said = [_part(part) for part in content] if isinstance(content, list) else content
    return [*([{"role": role, "content": said}] if said or not calls else []), *calls]


def reasoning_in(items: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [item for item in items if item.get("type") == "reasoning"]


def _part(part: dict[str, Any]) -> dict[str, Any]:
    if part["type"] == "text":
        return {"type": "input_text", "text": part["text"]}
    return {"type": "input_image", "image_url": part["image_url"]["url"], "detail": "auto"}


class ReceivedResponse(Received):
    """Takes what the SDK has parsed. Pieces serve for the draft and the bill, and the finished items for the reply."""

    def __init__(self) -> None:
        super().__init__()
        self._output: list[ResponseOutputItem] = []

    def add_event(self, event: "ResponseStreamEvent") -> None:
        if event.type in _DELTAS:
            self._add_text(_DELTAS[event.type], getattr(event, "delta", None))
        elif event.type == "response.output_item.done":
            self._output.append(event.item)
            self.size += 1
        elif event.type in ("response.completed", "response.incomplete", "response.failed"):
            self.add_response(event.response)
        elif event.type == "error":
            raise _failure(event.to_dict(warnings=False))
        self._require_bounds()

    def add_response(self, response: "Response") -> None:
        self.counts = response.usage.to_dict(warnings=False) if response.usage else {}
        if response.error:
            raise _failure(response.error.to_dict(warnings=False))
        self._output = response.output or self._output
        self._texts.clear()
        messages = [item for item in self._output if item.type == "message"]
        answers = [message for message in messages if message.phase != "commentary"] or messages
        parts = [part for message in answers for part in message.content]
        self._add_text("content", "\n\n".join(part.text for part in parts if part.type == "output_text"))
        self._add_text("refusal", " ".join(part.refusal for part in parts if part.type == "refusal"))
        thoughts = (
            part for item in self._output if item.type == "reasoning" for part in item.summary or item.content or []
        )
        self._add_text("reasoning", "\n\n".join(thought.text for thought in thoughts))
        reason = response.incomplete_details.reason if response.incomplete_details else response.status
        self.finish = _FINISHES.get(reason or "", "error")

    @property
    def calls(self) -> list[ToolCall]:
        made = (item for item in self._output if item.type == "function_call")
        return [ToolCall(call.call_id, call.name, whole(call.arguments).strip() or "{}") for call in made]

    @property
    def written(self) -> str:
        return (
            self.reasoning + self.content + (self._text("arguments") or "".join(call.arguments for call in self.calls))
        )

    @property
    def native_fields(self) -> dict[str, Any]:
        return (
            {OUTPUT: [item.to_dict(exclude_none=True, warnings=False) for item in self._output]} if self.calls else {}
        )


def _failure(error: dict[str, Any]) -> Setback:
    """It comes within a 200, so only its code says whether another try could help."""
    statuses = {"rate_limit_exceeded": 429, "server_error": 500, None: 500}
    return refusal(statuses.get(error.get("code"), 400), error, {})
