"""The one way to ask a question, or to have a text checked, whoever wants it."""

from dataclasses import dataclass, replace

from agent import strategies
from agent.errors import Fault, ModelError
from agent.materials.files import Files
from agent.models.protocol import Completion, Request
from agent.steps import Observer, Step, StepKind
from agent.strategies import Toolkit
from agent.text.escaping import literal
from agent.text.language import Phrase
from agent.tools.outside import offer
from agent.tools.outside.tool import Confirm
from agent.types import Question, Solution
from bots.service.audience import NO_CHAT, Audience
from bots.service.engine import Engine
from bots.service.question_documents import QuestionDocuments
from bots.service.replay import Replay, replayed
from bots.service.window_shares import WITH_TOOLS

_DOWN = Phrase("Answered without {servers}, which could not be reached.", "无法连接 {servers}，回答未使用其数据。")


@dataclass(frozen=True, slots=True, kw_only=True)
class Asker:
    """Who asks, where, and what they may use."""

    person: str = ""
    audience: Audience = NO_CHAT  # decides which documents and outside tools there are
    tools_for: Audience | None = None  # decides the outside tools in its place
    confirm: Confirm | None = None  # asks before a call that can change something
    model: str | None = None
    fallback: bool = True
    files: Files
    search: bool = True  # without it, no link is opened either
    library: bool = True
    replay: Replay | None = None  # stores every call, and gives back those that it already holds


async def ask(
    engine: Engine,
    asker: Asker,
    question: Question,
    strategy: str,
    observer: Observer | None = None,
    *,
    harder: bool = False,
) -> Solution:
    """Raises MulloverError when there is no answer at all."""
    toolkit, with_tools = await _toolkit(engine, asker), strategy == WITH_TOOLS
    servers = (asker.tools_for or asker.audience).servers_among(engine.outside) if with_tools else []
    outside, down = await offer(servers, asker.files, asker.confirm)
    toolkit = replace(toolkit, offered=outside)
    documents, toolkit = await _with_documents(engine, asker, question, toolkit, with_tools=with_tools)
    solution = await strategies.solve(strategy, documents.question, toolkit, observer, harder=harder)
    solution = documents.conclude(solution)
    return _with_note(solution, _DOWN(question.language, servers=", ".join(down))) if down else solution


async def check(
    engine: Engine, asker: Asker, text: str, question: Question, observer: Observer | None = None
) -> Solution:
    """Checks someone else's reply to the question, and writes no answer. No outside tool is offered."""
    documents, toolkit = await _with_documents(engine, asker, question, await _toolkit(engine, asker), with_tools=True)
    return documents.conclude(await strategies.check(text, documents.question, toolkit, observer))


async def check_by_code(engine: Engine, text: str, question: Question, observer: Observer | None = None) -> Solution:
    """No model is called or loaded, so the library, which needs one to search by meaning, is left out."""
    toolkit = Toolkit(_NoModel(), _NoModel(), engine.sandbox, engine.comparer, files=engine.files)
    return await strategies.check(text, question, toolkit, observer, code_only=True)


async def _toolkit(engine: Engine, asker: Asker) -> Toolkit:
    toolkit = await engine.toolkit(asker.model, search=asker.search, fallback=asker.fallback)
    return replace(toolkit, files=asker.files, person=asker.person)


async def _with_documents(
    engine: Engine, asker: Asker, question: Question, toolkit: Toolkit, *, with_tools: bool
) -> tuple[QuestionDocuments, Toolkit]:
    model = await engine.models.described(asker.model)
    documents = QuestionDocuments(engine.document_search, question, model, asker.files, asker.audience)
    if asker.search:
        await documents.open_links(tools=with_tools)
    toolkit = await documents.equip(toolkit, with_library=asker.library)
    if asker.replay:  # last, so that it covers whatever the toolkit was given
        toolkit = replayed(toolkit, asker.replay)
    return documents, documents.watching(toolkit)


class _NoModel:
    name = "none"

    async def complete(self, request: Request) -> Completion:
        raise ModelError(Fault.REJECTED, "A check by code alone calls no model.")


def _with_note(solution: Solution, note: str) -> Solution:
    answer = replace(solution.answer, remark=f"{solution.answer.remark} {note}".strip())
    return replace(solution, answer=answer, steps=(Step(StepKind.TOOL, literal(note)), *solution.steps))
