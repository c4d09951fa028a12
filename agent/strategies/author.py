"""The author: it computes first, then writes the reply, and may be asked once to write it again."""

from dataclasses import dataclass

from agent.checks.evidence import Program
from agent.checks.figures import has_figures
from agent.errors import Fault, ModelError
from agent.models.protocol import Message, Request
from agent.prompts import layout, texts
from agent.steps import StepKind
from agent.strategies import fenced_programs
from agent.strategies.attempts import SAMPLING_TEMPERATURE
from agent.strategies.loop import converse, split_plan
from agent.strategies.solver import Solver
from agent.tools.results import ProgramResult


@dataclass
class Author(Solver):
    messages: tuple[Message, ...] = ()  # up to its last reply

    async def write(self, notes: str = "") -> str:
        """Raises ModelError or OutOfBudget."""
        try:
            messages = layout.drafting(self.question, self.sources, notes, tools=True)
            self.messages = await converse(self, messages, None if self.question.graded else self._show)
        except ModelError as error:
            if error.fault is not Fault.NO_TOOLS:
                raise
            self.takes_tools = False
            await self._say(await self._without_tools(notes), shown=True)
            if self.programs:
                closed = fenced_programs.closed(self.messages[-1].text, self.programs[-1], self.question)
                self.messages = (*self.messages[:-1], Message("assistant", closed))
        self.work.note(StepKind.ATTEMPT, self.messages[-1].text)
        return self.messages[-1].text

    async def revise(self, findings: str, instead: tuple[ProgramResult, ...]) -> str:
        """`instead` are results that take the place of its answer. Raises ModelError or OutOfBudget."""
        self.work.begin(StepKind.MEND)
        asked = (*self.messages, Message("user", texts.REVISE.format(findings=findings)))
        if self.takes_tools:
            self.messages = await converse(self, asked)
        elif instead:  # it has no way to compute again, so it writes from this program as it did from its own
            messages = fenced_programs.writing_up(self, "\n".join(map(str, instead)), len(instead))
            await self._say(messages, SAMPLING_TEMPERATURE)  # or it would make the same slip again
        else:
            await self._say(asked)
        self.work.note(StepKind.MEND, self.messages[-1].text)
        return self.messages[-1].text

    async def _without_tools(self, notes: str) -> tuple[Message, ...]:
        """Its program comes first, and its reply is asked for with the output. A lookup needs no program."""
        question = self.question
        is_lookup = (self.sources or question.attachments) and not (
            fenced_programs.has_tables(question) or has_figures(question.text)
        )
        if self.work.calls_left > 1 and not is_lookup:
            if program := await self._program():
                return fenced_programs.writing_up(self, program.output, len(program.results), notes)
            if fenced_programs.has_tables(question):
                notes = f"{notes}\n\n{texts.NOT_ANALYSED}".strip()
        return layout.drafting(question, self.sources, notes, tools=False)

    async def _program(self) -> Program | None:
        self.work.begin(StepKind.PYTHON)
        try:
            return await fenced_programs.compute(self, temperature=0)
        except ModelError as error:
            if error.fault is not Fault.NO_REPLY:
                raise
            self.work.excuse(error)
            return None

    async def _say(self, messages: tuple[Message, ...], temperature: float = 0, *, shown: bool = False) -> None:
        if shown:
            self.work.begin(StepKind.ATTEMPT)
        on_text = self._show if shown and not self.question.graded else None
        completion = await self.work.complete(self.model, Request(messages, temperature, on_text=on_text))
        self.messages = (*messages, completion.as_message())

    def _show(self, text: str) -> None:
        self.work.show_draft(split_plan(text)[1].partition(layout.closing_line(self.question))[0].rstrip(" *\n"))
