"""One model's work on a question. The author is a solver, and so is the checker."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from agent.checks.evidence import Program
from agent.checks.queries import Query
from agent.models.protocol import Model
from agent.prompts import layout, texts
from agent.steps import Step, StepKind
from agent.strategies.tool_steps import step_for
from agent.strategies.work import Work
from agent.tools.protocol import Tool, ToolResult
from agent.tools.python import PythonTool
from agent.tools.search.tool import WebSearch
from agent.types import Attachment, KeptTable, Question, Source

COMPUTING = (StepKind.PYTHON, StepKind.TOOL)  # a reply that came from one of these gets the checker


@dataclass
class Solver:
    question: Question
    model: Model
    work: Work
    sources: list[Source]  # in the order of their numbers
    apart: bool = False  # it is the checker: it works beside the author, so its steps are held back until it ends
    on_computing: Callable[[], None] = lambda: None  # told of each program and outside call
    given: Mapping[str, object] = field(default_factory=dict)  # names that its programs start with
    takes_tools: bool = True
    programs: list[Program] = field(default_factory=list)  # those that ran to their end
    queries: list[Query] = field(default_factory=list)
    files: dict[str, Attachment] = field(default_factory=dict)
    tables: dict[str, KeptTable] = field(default_factory=dict)  # that its tools returned
    held_back: list[Step] = field(default_factory=list)
    used: set[StepKind] = field(default_factory=set)  # the kinds of tool

    @property
    def python(self) -> PythonTool:
        python = python_for(self.question, self.work)
        return replace(python, given=self.given, made=tuple(self.files.values()), tables=tuple(self.tables.values()))

    @property
    def tools(self) -> list[Tool]:
        kit = self.work.tools
        tools: list[Tool] = [self.python, *([WebSearch(kit.search)] if kit.search else []), *kit.offered]
        return [tool for tool in tools if not (self.apart and getattr(tool, "changes", False))]

    async def call(self, tool: Tool, arguments: Mapping[str, Any]) -> ToolResult:
        """Raises OutOfBudget."""
        tool = self.python if isinstance(tool, PythonTool) else tool  # with all that has been made since it was offered
        self.used.add(tool.step)
        if tool.step in COMPUTING:
            self.on_computing()
        result = await self.work.call(tool, arguments, traced=not self.apart)
        if self.apart:
            kind, text = step_for(tool, arguments, result, self.work.language)
            self.held_back.append(Step(StepKind.PROGRAM if kind is StepKind.PYTHON else kind, text))
        if tool.step is StepKind.PYTHON and not result.failed:
            self.programs.append(
                Program(arguments["code"], result.text, result.results, result.deduction, tuple(self.queries))
            )
        if tool.step is StepKind.TOOL and not result.failed:
            names = tuple(table.name for table in result.tables)
            self.queries.append(Query(tool.spec.name, arguments, result.sources, names, result.cut))
        self.files |= {file.name: file for file in result.files}
        self.tables |= {table.name: table for table in result.tables}
        self.sources += [source for source in dict.fromkeys(result.sources) if source not in self.sources]
        return result

    def told(self, result: ToolResult) -> str:
        """What the model is shown of a result."""
        passages = [layout.numbered([source], self.sources.index(source) + 1)[0] for source in result.sources]
        sent = texts.SENT_ALONG.format(names=", ".join(file.name for file in result.files)) if result.files else ""
        return "\n\n".join(filter(None, (result.text, *map(layout.enclosed, passages), sent))) or texts.NOTHING_PRINTED


def python_for(question: Question, work: Work) -> PythonTool:
    kit = work.tools
    return PythonTool(
        kit.sandbox,
        kit.files,
        question.attachments,
        question.asked_at,
        kit.person,
        question.with_options,
        work.language,
    )
