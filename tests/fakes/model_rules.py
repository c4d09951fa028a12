"""What real OpenAI-compatible servers refuse. By default this is as strict as OpenAI; each field is another's quirk."""

import json
import re
from dataclasses import dataclass
from itertools import pairwise

_FIELDS = {
    *("model", "messages", "tools", "tool_choice", "temperature", "top_p", "seed", "stop", "n", "user"),
    *("max_tokens", "max_completion_tokens", "stream", "stream_options", "response_format", "reasoning_effort"),
    *("do_sample", "thinking", "chat_template_kwargs"),  # of the providers that have a profile
}
_TURN_FIELDS = {
    "system": {"role", "content"},
    "user": {"role", "content"},
    "assistant": {"role", "content", "tool_calls", "reasoning_content", "reasoning"},
    "tool": {"role", "content", "tool_call_id"},
}
_AUDIO = ("flac", "m4a", "mp3", "mp4", "mpeg", "mpga", "ogg", "wav", "webm")


@dataclass
class Rules:
    tools: bool = True
    streams: bool = True
    system: bool = True
    alternate: bool = False  # user and assistant must take turns, the user first
    signed: bool = False  # as Gemini: a turn's first call must come back with its `extra_content`
    responses: bool = True  # it has the Responses API
    reasons: bool = False  # as OpenAI's newer models: in a chat completion, tools go only with an effort of "none"
    can_stop_reasoning: bool = True
    summaries: bool = True  # of reasoning, which OpenAI gives only to verified organizations
    seal: str = "sealed:"  # stands for the key that encrypts reasoning

    def objection(self, body, is_response=False):
        """Why the request is refused, if it is."""
        if body.get("reasoning_effort") == "none" and not self.can_stop_reasoning:
            return "Unsupported value: 'reasoning_effort' does not support 'none' with this model."
        if self.reasons and "tools" in body and body.get("reasoning_effort") != "none" and not is_response:
            return (
                f"Function tools with reasoning_effort are not supported for {body['model']} in /v1/chat/completions. "
                "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
            )
        return next(self._objections(body), None)

    def objection_to_recording(self, form):
        if not form.get("model") or not hasattr(form.get("file"), "filename"):
            return "You must provide a model and a file."
        if form["file"].filename.rpartition(".")[2] not in _AUDIO:
            return f"Invalid file format. Supported formats: {list(_AUDIO)}"
        return None

    def _objections(self, body):
        for name in body.keys() - _FIELDS:
            yield f"Unrecognized request argument supplied: {name}"
        if not body.get("model") or not body.get("messages"):
            yield "You must provide a model and messages."
        if body.get("stream") and not self.streams:
            yield "Unsupported value: 'stream' does not support true with this model."
        if "stream_options" in body and not body.get("stream"):
            yield "The 'stream_options' parameter is only allowed when 'stream' is enabled."
        if not 0 <= body.get("temperature", 1) <= 2 or body.get("max_tokens", 1) < 1:
            yield "A sampling parameter is out of range."
        if "tools" in body:
            yield from self._to_tools(body["tools"])
        for message in body["messages"]:
            yield from self._to_turn(message)
        yield from _to_pairing(body["messages"])
        roles = [message["role"] for message in body["messages"] if message["role"] != "system"]
        if self.alternate and (roles[0] != "user" or any(a == b != "tool" for a, b in pairwise(roles))):
            yield "Conversation roles must alternate user/assistant/user/assistant/..."

    def _to_tools(self, tools):
        if not self.tools:
            yield "fake does not support tools"
        if not 1 <= len(tools) <= 128:
            yield "Invalid 'tools': expected an array of 1 to 128 items."
        names = [tool["function"]["name"] for tool in tools]
        if len(set(names)) < len(names):
            yield "Tool names must be unique."
        for number, tool in enumerate(tools):
            if tool.get("type") != "function" or not re.fullmatch(r"[\w-]{1,64}", names[number], re.ASCII):
                yield f"Invalid 'tools[{number}].function.name': it must match '^[a-zA-Z0-9_-]{{1,64}}$'."
            for objection in objections_to_schema(tool["function"].get("parameters", {})):
                yield f"Invalid schema for function '{names[number]}': {objection}"

    def _to_turn(self, message):
        role, content, calls = message.get("role"), message.get("content"), message.get("tool_calls")
        if role not in _TURN_FIELDS:
            yield f"Invalid value: '{role}'."
        if role == "system" and not self.system:
            yield "System role not supported"
        for name in message.keys() - _TURN_FIELDS[role]:
            yield f"Additional properties are not allowed ('{name}' was unexpected)"
        if not (isinstance(content, str) or (role == "user" and content) or (calls and content is None)):
            yield "Invalid value for 'content': expected a string."
        if calls == []:
            yield "Invalid 'tool_calls': empty array."
        if calls and self.signed and "extra_content" not in calls[0]:
            yield "Function call is missing a thought_signature in functionCall parts."
        for call in calls or []:
            for name in call.keys() - {"id", "type", "function", *["extra_content"] * self.signed}:
                yield f"Additional properties are not allowed ('{name}' was unexpected)"
            try:
                json.loads(call["function"]["arguments"])
            except (TypeError, ValueError):
                yield "The arguments of an earlier call are not valid JSON."


def objections_to_schema(schema):
    if schema.get("type") != "object" or schema.keys() & {"oneOf", "anyOf", "allOf", "enum", "not"}:
        yield "it must be of type 'object', with no choice at the top level."
    waiting = [schema]
    for each in waiting:
        if each.get("type") == "array" and "items" not in each:
            yield "array schema missing items."
        waiting += [*each.get("properties", {}).values(), *each.get("anyOf", []), *filter(None, [each.get("items")])]


def _to_pairing(messages):
    waiting, seen = set(), set()
    for message in [*messages, {"role": "the end"}]:
        if message["role"] == "tool":
            if message.get("tool_call_id") not in waiting:
                yield "A 'tool' message must be a response to a preceding message with 'tool_calls'."
            waiting.remove(message["tool_call_id"])
        elif waiting:
            yield f"A message with 'tool_calls' must be followed by a response to each: {', '.join(waiting)}"
        for call in message.get("tool_calls", []):
            if not call.get("id") or call["id"] in seen:
                yield "Each of 'tool_calls' needs an id of its own."
            waiting.add(call["id"])
            seen.add(call["id"])
