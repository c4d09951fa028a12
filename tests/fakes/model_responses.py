"""The loopback model's Responses API. A request is held to the SDK's types, and scripts see it as a chat completion."""

import json

from openai.types.responses import (
    EasyInputMessageParam,
    FunctionToolParam,
    Response,
    ResponseFunctionToolCallParam,
    ResponseOutputMessageParam,
    ResponseReasoningItemParam,
)
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from openai.types.responses.response_input_param import FunctionCallOutput

_ITEMS = {
    None: EasyInputMessageParam,
    "message": ResponseOutputMessageParam,
    "reasoning": ResponseReasoningItemParam,
    "function_call": ResponseFunctionToolCallParam,
    "function_call_output": FunctionCallOutput,
}
_REASONS = {"length": "max_output_tokens", "content_filter": "content_filter"}


def objections(body, rules):
    yield from _unknown(body, ResponseCreateParamsStreaming)
    for tool in body.get("tools", []):
        yield from _unknown(tool, FunctionToolParam)
        if tool.get("strict") is not False:
            yield f"Invalid schema for function '{tool.get('name')}': 'additionalProperties' must be false."
    if body.get("max_output_tokens", 16) < 16:
        yield "Invalid 'max_output_tokens': integer below minimum value."
    reasoning = body.get("reasoning", {})
    if "temperature" in body and rules.reasons and reasoning.get("effort") != "none":
        yield "Unsupported parameter: 'temperature' is not supported with this model."
    if "summary" in reasoning and not rules.summaries:
        yield "Your organization must be verified to generate reasoning summaries."
    if body.get("include") and not rules.reasons:
        yield "Encrypted content is not supported with this model."
    for item in body["input"]:
        yield from _unknown(item, _ITEMS[item.get("type")])
        yield from _to_item(item, body["input"], rules)


def _unknown(fields, params):
    return (f"Unknown parameter: '{name}'." for name in fields.keys() - params.__annotations__.keys())


def _to_item(item, items, rules):
    if item.get("type") == "reasoning":
        if not item.get("encrypted_content"):
            yield f"Item with id '{item['id']}' not found. Items are not persisted when `store` is set to false."
        if item["encrypted_content"] != rules.seal + item["id"]:
            yield f"The encrypted content for item {item['id']} could not be verified."
    elif "id" in item and rules.reasons and f"rs_{item['id'].split('_')[1]}" not in (each.get("id") for each in items):
        yield f"Item '{item['id']}' was provided without its required 'reasoning' item."
    if item.get("role") == "user" and isinstance(item["content"], list):
        for part in item["content"]:
            if part["type"] not in ("input_text", "input_image") or not isinstance(part.get("image_url", ""), str):
                yield f"Invalid value: '{part['type']}'."


def as_chat(body):
    messages = []
    for item in body["input"]:
        match item:
            case {"type": "function_call_output"}:
                messages.append({"role": "tool", "content": item["output"], "tool_call_id": item["call_id"]})
            case {"type": "function_call"}:
                if messages[-1]["role"] != "assistant":
                    messages.append({"role": "assistant", "content": None})
                function = {"name": item["name"], "arguments": item["arguments"]}
                messages[-1].setdefault("tool_calls", []).append({"id": item["call_id"], "function": function})
            case {"type": "message"}:
                messages.append({"role": "assistant", "content": item["content"][0]["text"]})
            case {"role": _}:
                messages.append(dict(item))
    chat = {name: body[name] for name in ("model", "stream", "temperature") if name in body} | {"messages": messages}
    tools = [{"type": "function", "function": tool} for tool in body.get("tools", [])]
    return chat | ({"tools": tools} if tools else {})


def response_to(body, reply, calls, rules):
    turn, output = len(body["input"]), []
    if rules.reasons:
        is_wanted = reply.thinking and "summary" in body.get("reasoning", {})
        summary = [{"type": "summary_text", "text": reply.thinking}] if is_wanted else []
        sealed = f"{rules.seal}rs_{turn}" if body.get("include") else None
        output.append({"type": "reasoning", "id": f"rs_{turn}", "summary": summary, "encrypted_content": sealed})
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        fields = {"role": "assistant", "status": "completed", "phase": "commentary" if calls else "final_answer"}
        output.append({"type": "message", "id": f"msg_{turn}", "content": content} | fields)
    for place, call in enumerate(calls):
        output.append({"type": "function_call", "id": f"fc_{turn}_{place}", "call_id": call["id"], **call["function"]})
    reason = _REASONS.get(reply.finish)
    response = {
        "id": "resp_1",
        "object": "response",
        "created_at": 0,
        "model": body["model"],
        "output": output,
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "error": None,
        "status": "incomplete" if reason else "completed",
        "incomplete_details": reason and {"reason": reason},
        "usage": {
            "input_tokens": reply.input_tokens,
            "input_tokens_details": {"cached_tokens": reply.cached_tokens, "cache_write_tokens": 0},
            "output_tokens": reply.output_tokens,
            "output_tokens_details": {"reasoning_tokens": int(rules.reasons)},
            "total_tokens": reply.input_tokens + reply.output_tokens,
        },
    }
    Response.model_validate(response)
    return response


def events_of(response, pieces):
    """As bytes. An item's encrypted content is whole only when the item is done."""
    events = [{"type": "response.created", "response": response | {"output": [], "status": "in_progress"}}]
    for place, item in enumerate(response["output"]):
        kind, text = {
            "reasoning": ("reasoning_summary_text", "".join(part["text"] for part in item.get("summary", []))),
            "message": ("output_text", "".join(part["text"] for part in item.get("content", []))),
            "function_call": ("function_call_arguments", item.get("arguments")),
        }[item["type"]]
        at = {"output_index": place, "item_id": item["id"]}
        events.append({"type": "response.output_item.added", "item": item | {"encrypted_content": "cut"}} | at)
        events += [{"type": f"response.{kind}.delta", "delta": piece} | at for piece in pieces(text)]
        events.append({"type": "response.output_item.done", "item": item} | at)
    events.append({"type": f"response.{response['status']}", "response": response})
    return [event_bytes(event | {"sequence_number": number}) for number, event in enumerate(events)]


def event_bytes(event):
    return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()
