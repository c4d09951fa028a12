"""Putting a request in the words that one endpoint understands."""

import logging
from typing import Any

from agent.errors import Fault
from agent.models.faults import Setback
from agent.models.protocol import Message, Request
from agent.models.spec import ModelSpec

log = logging.getLogger(__name__)


class Dialect:
    """Starts from the provider's profile, and learns the rest from what the endpoint says."""

    def __init__(self, spec: ModelSpec) -> None:
        self._spec = spec
        self._cap_field = spec.cap_field
        self._refused: set[str] = set()
        self.thinks = spec.thinks

    def body(self, request: Request) -> dict[str, Any]:
        spec = self._spec
        messages = [_message(message) for message in request.messages]
        if request.prefill and spec.prefills:
            messages.append({"role": "assistant", "content": request.prefill})
        body: dict[str, Any] = {"model": spec.model, "messages": messages}
        if cap := self._cap(request):
            body[self._cap_field] = cap
        if request.temperature is not None:
            body |= self._sampling(request.temperature)
        if spec.stream:
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        return {field: value for field, value in body.items() if field not in self._refused} | spec.extra_body

    def adapt(self, setback: Setback, body: dict[str, Any]) -> bool:
        """Learn from a rejection that names a field of ours, and say whether the request is worth sending again."""
        if setback.fault is not Fault.REJECTED:
            return False
        ours = body.keys() - self._spec.extra_body.keys()
        if "max_tokens" in ours and "max_completion_tokens" in setback.detail:
            self._cap_field = "max_completion_tokens"
            return True
        named = {field for field in ours & {"temperature", "stream_options"} if field in setback.detail.lower()}
        for field in named - self._refused:
            log.warning("%s rejects `%s`, so its requests go without it.", self._spec.name, field)
        self._refused |= named
        return bool(named)

    def _cap(self, request: Request) -> int | None:
        if self.thinks or request.max_tokens is None:
            return self._spec.max_tokens
        return min(request.max_tokens, self._spec.max_tokens or request.max_tokens)

    def _sampling(self, temperature: float) -> dict[str, Any]:
        if not self._spec.narrow_temperature:
            return {"temperature": temperature}
        if temperature == 0:
            return {"do_sample": False}
        return {"temperature": round(min(max(temperature, 0.01), 0.99), 2)}


def _message(message: Message) -> dict[str, Any]:
    if not message.images:
        return {"role": message.role, "content": message.text}
    images = [{"type": "image_url", "image_url": {"url": url}} for url in message.images]
    return {"role": message.role, "content": [{"type": "text", "text": message.text}, *images]}
