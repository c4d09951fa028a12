"""Tool calls that a model wrote into its text, because its server did not pick them out.

Each family of models marks a call in its own way. `marked_alike` makes every mark `<tool_call>`, and the rest reads
what follows one: a JSON object, a name with a JSON object, or a name with a tag round each argument.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from agent.answers.thinking import CODE, is_a_word
from agent.models.protocol import ToolCall, ToolSpec
from agent.models.wire.tool_arguments import decoded, encoded, parameters_of

_TAG = "<tool_call>"
_DSML = r"(?:[|｜‖]{1,2}DSML[|｜‖]{1,2} ?)"  # DeepSeek's, which it spells in several ways
_MARKS = (
    rf"<(?:{_DSML}(?:tool_|function_)?calls|function_calls|minimax:tool_call)>",
    r"<[|｜]tool[_▁]calls?[_▁](?:section_)?begin[|｜]>(?:function<｜tool▁sep｜>)?",  # Kimi, and DeepSeek before DSML
    r"\[TOOL_CALLS\]",  # Mistral
    rf'(?P<named><(?:{_DSML}?invoke name="|function=))',
)
_ANY_MARK = re.compile(f"{CODE}|(?P<mark>{'|'.join(_MARKS)})")
_OPENING = re.compile(f"{CODE}|(?P<tag>{_TAG})")
_END = re.compile(r"</tool_call>|(?=<tool_call>)|\Z")
_NAME = re.compile(
    rf'<(?:function=|{_DSML}?invoke name=")([\w.-]+)"?>'
    r"|([\w.-]++)(?::\d+|\[ARGS\])?\s*+(?:```json\s*+)?(?=<arg_key>|\{|\Z)"
)
_NAME_IN_JSON = re.compile(r'"name"\s*+:\s*+"([\w.-]+)"')
# Qwen3-Coder's form, GLM's, and that of DSML and MiniMax
_PARAMETER = re.compile(
    r"<parameter=([\w.-]+)>\n?|<arg_key>([\w.-]+)</arg_key>\s*+<arg_value>"
    rf'|<{_DSML}?parameter name="([\w.-]+)"(?: string="\w+")?>'
)
_VALUE_END = re.compile(rf"\n?</{_DSML}?(?:parameter|arg_value|invoke)>")
_FENCE = re.compile(r"\A```(?:json)?\s*|```\Z")


def marked_alike(text: str) -> str:
    def marked(found: re.Match[str]) -> str:
        return _TAG + (found["named"] or "") if found["mark"] and not is_a_word(found) else found[0]

    return _ANY_MARK.sub(marked, text) if "<" in text or "[TOOL" in text else text


def before_calls(text: str) -> str:
    opening = _next_opening(text, 0)
    return text[: opening.start()].rstrip() if opening else text


def split_calls(text: str, tools: Sequence[ToolSpec]) -> tuple[str, list[ToolCall]]:
    """The words before the first call, and the calls, without ids. Later words could only guess at the results."""
    calls, position = [], 0
    while opening := _next_opening(text, position):
        end = _END.search(text, opening.end())
        assert end
        position = end.end()
        calls += _read(text[opening.end() : end.start()].strip(), tools)
    if position:
        return before_calls(text) if calls else "", calls  # "Let me see" before a broken call is no reply
    # Llama uses no mark, so its call is known by being the whole reply, and naming a tool.
    unmarked = _in_json(decoded(_FENCE.sub("", text)), needs_arguments=True)
    return ("", unmarked) if {call.name for call in unmarked} & {tool.name for tool in tools} else (text, [])


def _next_opening(text: str, position: int) -> re.Match[str] | None:
    if text.find(_TAG, position) < 0:
        return None
    return next((mark for mark in _OPENING.finditer(text, position) if mark["tag"] and not is_a_word(mark)), None)


def _read(written: str, tools: Sequence[ToolSpec]) -> list[ToolCall]:
    if not (named := _NAME.match(written)):
        broken = _NAME_IN_JSON.search(written)  # of which the model will be told
        return _in_json(_leading_json(written)) or ([ToolCall("", broken[1], written)] if broken else [])
    name, rest = named[1] or named[2], written[named.end() :].lstrip()
    if rest.startswith("{"):
        arguments = _leading_json(rest)
        return [ToolCall("", name, rest if arguments is None else encoded(arguments))]
    return [ToolCall("", name, encoded(_tagged(rest, parameters_of(name, tools))))]


def _tagged(written: str, schemas: dict[str, Any]) -> dict[str, object]:
    arguments = {}
    for tag, following in pairwise([*_PARAMETER.finditer(written), None]):
        assert tag
        key = tag[1] or tag[2] or tag[3]
        value = _VALUE_END.split(written[tag.end() : following.start() if following else None], maxsplit=1)[0]
        is_text = 'string="true"' in tag[0] or schemas.get(key, {}).get("type") == "string"
        arguments[key] = value if is_text else decoded(value)
    return arguments


def _leading_json(text: str) -> object:
    with suppress(ValueError, RecursionError):
        return json.JSONDecoder(strict=False).raw_decode(text)[0]
    return None


def _in_json(value: object, *, needs_arguments: bool = False) -> list[ToolCall]:
    calls = []
    for each in value if isinstance(value, list) else [value]:
        match each:
            case {"name": str(name), "arguments": arguments} | {"name": str(name), "parameters": arguments}:
                calls.append(ToolCall("", name, arguments if isinstance(arguments, str) else encoded(arguments)))
            case {"name": str(name)} if not needs_arguments:
                calls.append(ToolCall("", name, "{}"))
    return calls
