"""How a tool's call reads in the trace."""

import json
from collections.abc import Mapping
from typing import Any

from agent.checks.finishing.citations import link
from agent.checks.queries import ready_to_paste
from agent.steps import StepKind
from agent.text.escaping import fenced, literal
from agent.text.language import Language, Phrase
from agent.tools.protocol import Tool, ToolResult, clipped

_LONGEST_SHOWN = 1500

_PRINTED = Phrase("It printed:", "输出：")
_FAILED = Phrase("It failed:", "运行出错：")


def step_for(tool: Tool, arguments: Mapping[str, Any], result: ToolResult, language: Language) -> tuple[StepKind, str]:
    if tool.step is StepKind.PYTHON:
        return tool.step, program_step(str(arguments.get("code", "")), result, language)
    if tool.step is StepKind.TOOL:
        returned = [fenced(clipped(source.text, _LONGEST_SHOWN)) for source in result.sources[:1]]
        told = literal(result.text[:_LONGEST_SHOWN])
        return tool.step, "\n\n".join(filter(None, (ready_to_paste(tool.spec.name, arguments), told, *returned)))
    asked = json.dumps({name: value for name, value in arguments.items() if name != "unasked"}, ensure_ascii=False)
    found = "\n".join(f"{number}. {link(source, language)}" for number, source in enumerate(result.sources, 1))
    parts = (fenced(clipped(f"{tool.spec.name} {asked}", _LONGEST_SHOWN)), literal(result.text[:_LONGEST_SHOWN]), found)
    kind = StepKind.SEARCH_FAILED if tool.step is StepKind.SEARCH and result.failed else tool.step
    return kind, "\n\n".join(filter(None, parts))


def program_step(code: str, result: ToolResult, language: Language) -> str:
    if not result.text:
        return fenced(code)
    outcome = _FAILED if result.failed else _PRINTED
    return f"{fenced(code)}\n\n{outcome(language)}\n\n{fenced(clipped(result.text, _LONGEST_SHOWN))}"
