"""The tool loop: the model writes the reply that it would have written anyway, calling tools until it can."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from agent.checks.computation import computes
from agent.checks.evidence import Evidence, givens_of
from agent.checks.figures import values_in
from agent.checks.programs import Program, code_in, printing_its_result
from agent.errors import Fault, ModelError
from agent.models.protocol import Completion, Message, Model, Request, ToolCall
from agent.prompts import layout, texts
from agent.prompts.requests import dictated_format, speaks_of_a_chart, speaks_of_code
from agent.steps import StepKind
from agent.strategies import findings
from agent.strategies.attempts import SAMPLING_TEMPERATURE
from agent.strategies.work import Work
from agent.tools.protocol import Tool, ToolResult
from agent.tools.python import Python
from agent.tools.search.tool import WebSearch
from agent.types import Attachment, Question, Source

MAX_ROUNDS = 12
_CALLS_KEPT_FOR_CHECKING = 2


@dataclass
class Draft:
    """A reply, with what its tools brought."""

    question: Question
    author: Model
    sources: list[Source] = field(default_factory=list)  # in the order of their numbers
    programs: list[Program] = field(default_factory=list)  # those that ran, and computed something
    files: dict[str, Attachment] = field(default_factory=dict)
    text: str = ""
    had_tools: bool = True
    has_searched: bool = False

    def added_to(self, evidence: Evidence) -> Evidence:
        return replace(evidence, sources=tuple(self.sources), programs=tuple(self.programs), check=None)

    def messages(self, notes: str = "") -> tuple[Message, ...]:
        return layout.drafting(layout.with_sources(self.question, self.sources), notes, citing=bool(self.sources))


async def write(draft: Draft, work: Work, notes: str = "") -> None:
    """Raises ModelError or OutOfBudget."""
    try:
        draft.text = await _with_tools(draft, work, notes)
    except ModelError as error:
        if error.fault is not Fault.NO_TOOLS:
            raise
        draft.had_tools = False
        draft.text = await _without_tools(draft, work, notes)
    if draft.programs and not speaks_of_code(draft.question):
        draft.text = _with_findings(draft, draft.programs[-1])
    work.note(StepKind.ATTEMPT, draft.text)


def python_for(question: Question, work: Work) -> Python:
    kit = work.tools
    return Python(kit.sandbox, kit.files, question.attachments, question.asked_at, kit.person)


def has_tables(question: Question) -> bool:
    return any(attachment.form == "table" for attachment in question.attachments)


async def _with_tools(draft: Draft, work: Work, notes: str) -> str:
    search = [WebSearch(work.tools.search)] if work.tools.search else []
    offered: list[Tool] = [python_for(draft.question, work), *search, *work.tools.offered]
    tools = {tool.spec.name: tool for tool in offered}
    messages = draft.messages(notes)
    for rounds_left in range(MAX_ROUNDS, -2, -1):
        completion = await _speak(draft, work, messages, offered)
        if not completion.calls:
            return completion.text
        messages += (completion.as_message(),)
        must_end = rounds_left <= 0 or work.calls_left < _CALLS_KEPT_FOR_CHECKING
        for call in completion.calls:
            shown = texts.ANSWER_NOW if must_end else await _use(call, tools, draft, work)
            messages += (Message("tool", shown, call_id=call.id),)
    raise ModelError(Fault.NO_REPLY, "The model went on calling tools, and wrote no reply. Ask a narrower question.")


async def _without_tools(draft: Draft, work: Work, notes: str) -> str:
    analysis = await _analyse(draft, work) if has_tables(draft.question) else ""
    opening = _opening(draft.question) if draft.programs else ""
    if analysis == texts.NOT_ANALYSED and not draft.question.instructions:  # or a small model blames the file
        opening = texts.NOT_ANALYSED_OPENING(draft.question.language)
    return (await _speak(draft, work, draft.messages(f"{analysis}\n\n{notes}".strip()), prefill=opening)).text


def _opening(question: Question) -> str:
    """Left to itself, a small model writes its program again. Begun as its last reply was, it copies that."""
    is_free = question.history or question.instructions or speaks_of_code(question) or dictated_format(question)
    return "" if is_free else texts.ANALYSED_OPENING(question.language)


def _with_findings(draft: Draft, program: Program) -> str:
    """A small model may show its code again, or talk about the results and give none."""
    if findings.is_only_code(draft.text):
        return findings.shown(program)
    if draft.had_tools or layout.keeps_closing_line(draft.question) or not findings.leaves_out(draft.text, program):
        return draft.text
    words, closing = _split_at(layout.closing_line(draft.question), draft.text)
    return "\n\n".join(filter(None, (words, findings.shown(program), closing)))


def _split_at(closing_line: str, reply: str) -> tuple[str, str]:
    words, closing, answer = reply.partition(closing_line)
    return words.rstrip(" *\n"), closing + answer


async def _speak(
    draft: Draft, work: Work, messages: tuple[Message, ...], tools: Sequence[Tool] = (), prefill: str = ""
) -> Completion:
    closing_line = layout.closing_line(draft.question)

    def show(text: str) -> None:
        work.show_draft(_split_at(closing_line, text)[0])

    work.begin(StepKind.ATTEMPT)
    specs = tuple(tool.spec for tool in tools)
    on_text = None if draft.question.graded else show
    request = Request(messages, temperature=0, prefill=prefill, tools=specs, on_text=on_text)
    return await work.complete(draft.author, request)


async def _use(call: ToolCall, tools: Mapping[str, Tool], draft: Draft, work: Work) -> str:
    """What the model is told of a call. A mistake in the call is told too, so that it can try again."""
    if call.name not in tools:
        return texts.NO_SUCH_TOOL.format(names=", ".join(tools))
    try:
        arguments = dict(json.loads(call.arguments or "{}", strict=False))
    except (ValueError, TypeError, RecursionError):
        return texts.NOT_JSON
    result = await work.call(tools[call.name], arguments)
    draft.has_searched |= isinstance(tools[call.name], WebSearch)
    return _take(result, arguments.get("code") if isinstance(tools[call.name], Python) else None, draft)


def _take(result: ToolResult, code: str | None, draft: Draft) -> str:
    if code and not result.failed and computes(code, may_remark=True):
        givens = [*givens_of(draft.question, draft.sources), *(v for p in draft.programs for v in values_in(p.printed))]
        draft.programs.append(Program.read(code, result.text, draft.author.name, draft.question, givens))
    draft.files |= {file.name: file for file in result.files}
    draft.sources += [source for source in dict.fromkeys(result.sources) if source not in draft.sources]
    passages = [layout.numbered([source], draft.sources.index(source) + 1)[0] for source in result.sources]
    sent = texts.SENT_ALONG.format(names=", ".join(file.name for file in result.files)) if result.files else ""
    return "\n\n".join(filter(None, (result.text, *map(layout.enclosed, passages), sent))) or texts.NOTHING_PRINTED


async def _analyse(draft: Draft, work: Work) -> str:
    """A model that takes no tools writes a fenced program instead, and gets one more try if that fails."""
    task = f"{texts.ANALYSE}\n{texts.ANALYSE_CHART}" if speaks_of_a_chart(draft.question) else texts.ANALYSE
    notes, temperature = "", 0.0
    for _ in range(2):
        if work.calls_left < 2:
            break
        messages = draft.messages(f"{task}\n{notes}".strip())  # as the reply's begin, so they are read once
        request = Request(messages, temperature, prefill=layout.table_program_opening(draft.question))
        if (reply := await work.try_ask(StepKind.PYTHON, request, draft.author)) is None:
            break
        code = printing_its_result(code_in(reply))
        result = await work.call(python_for(draft.question, work), {"code": code})
        if not result.failed and result.text:
            output, wanted = _take(result, code, draft), dictated_format(draft.question)
            return (texts.ANALYSED_IN_FORMAT if wanted else texts.ANALYSED).format(output=output, wanted=wanted)
        if not result.failed and result.files:
            return texts.ONLY_DRAWN.format(output=_take(result, None, draft))
        notes, temperature = layout.repairing(code, result.text or texts.NOTHING_PRINTED), SAMPLING_TEMPERATURE
    return texts.NOT_ANALYSED
