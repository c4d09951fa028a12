"""The one tool loop: a model calls tools until it can reply or, as the checker, until it has handed back results."""

import json
from collections import Counter
from collections.abc import Callable, Sequence

from agent.errors import Fault, ModelError
from agent.models.protocol import Message, Request, ToolCall
from agent.prompts import texts
from agent.steps import StepKind
from agent.strategies.solver import Solver
from agent.tools.protocol import Tool

MAX_ROUNDS = 12
_MOST_ALIKE = 2  # of one call, which may fail for a passing reason


async def converse(
    solver: Solver, messages: tuple[Message, ...], on_text: Callable[[str], None] | None = None
) -> tuple[Message, ...]:
    """The conversation as it ends. Raises OutOfBudget, or ModelError: with Fault.NO_TOOLS if the model takes none."""
    work, tools = solver.work, solver.tools
    specs = tuple(tool.spec for tool in tools)
    made: Counter[tuple[str, str]] = Counter()
    last_round = MAX_ROUNDS
    for number in range(MAX_ROUNDS + 2):
        if not solver.apart:
            work.begin(StepKind.ATTEMPT)
        completion = await work.complete(solver.model, Request(messages, temperature=0, tools=specs, on_text=on_text))
        plan, text = split_plan(completion.text)
        if plan and not solver.apart:
            work.note(StepKind.PLAN, plan)
        messages += (completion.as_message() if completion.calls else Message("assistant", text or plan),)
        if not completion.calls:
            return messages
        if number > last_round:
            break
        for call in completion.calls:
            made[call.name, call.arguments] += 1
            if made[call.name, call.arguments] > _MOST_ALIKE or (work.runs_low and number):
                last_round = min(last_round, number)
            shown = texts.ANSWER_NOW if number >= last_round else await _use(call, tools, solver)
            messages += (Message("tool", shown, call_id=call.id),)
        if solver.apart and any(program.results for program in solver.programs):
            return messages
    raise ModelError(Fault.NO_REPLY, "The model went on calling tools, and wrote no reply. Ask a narrower question.")


def split_plan(text: str) -> tuple[str, str]:
    """The plan that a model opens with, and the rest. It may still be writing either."""
    opening = text.lstrip()
    if not "<plan>".startswith(opening[: len("<plan>")]):
        return "", text
    plan, _, rest = opening[len("<plan>") :].partition("</plan>")
    return plan.strip(), rest.lstrip()


async def _use(call: ToolCall, tools: Sequence[Tool], solver: Solver) -> str:
    """What the model is told of a call. A mistake in the call is told too, so that it can try again."""
    if not (tool := next((tool for tool in tools if tool.spec.name == call.name), None)):
        return texts.NO_SUCH_TOOL.format(names=", ".join(tool.spec.name for tool in tools))
    try:
        arguments = dict(json.loads(call.arguments or "{}", strict=False))
    except (ValueError, TypeError, RecursionError):
        return texts.NOT_JSON
    return solver.told(await solver.call(tool, arguments))
