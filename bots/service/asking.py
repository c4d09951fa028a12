"""The one way to ask a question, whoever asks it."""

from dataclasses import replace

from agent.errors import Fault, ModelError
from agent.materials.files import Files
from agent.models.protocol import Completion, Request
from agent.steps import Observer, Step, StepKind
from agent.strategies import Toolkit, check, solve
from agent.text.escaping import literal
from agent.text.language import Phrase
from agent.tools.outside import offer
from agent.tools.outside.tool import Confirm
from agent.types import Question, Solution
from bots.service.audience import NO_CHAT, Audience
from bots.service.engine import Engine
from bots.service.question_documents import QuestionDocuments
from bots.service.replay import Replay, replayed

_DOWN = Phrase("Answered without {servers}, which could not be reached.", "无法连接 {servers}，回答未使用其数据。")


async def ask(
    engine: Engine,
    question: Question,
    strategy: str,
    model: str | None = None,
    *,
    observer: Observer | None = None,
    replay: Replay | None = None,
    files: Files | None = None,
    audience: Audience = NO_CHAT,
    tools_for: Audience | None = None,
    confirm: Confirm | None = None,
    person: str = "",
    checking: str = "",
    harder: bool = False,
    search: bool = True,
    library: bool = True,
    fallback: bool = True,
) -> Solution:
    """With `replay`, every call is stored, and those that it already holds are not made again.

    `audience` decides which documents there are, and which outside tools unless `tools_for` does.
    `confirm` asks before a call that can change something. Without `search`, no link is opened either.
    `checking` is someone else's reply to the question: it is checked, and no answer is written.
    Raises MulloverError when there is no answer at all.
    """
    toolkit = await engine.toolkit(model, search=search, fallback=fallback)
    files = files or engine.files
    servers = (tools_for or audience).servers_among(engine.outside)
    outside, down = await offer(servers if strategy == "verified" and not checking else (), files, confirm)
    toolkit = replace(toolkit, files=files, person=person, offered=outside)
    documents = QuestionDocuments(
        engine.document_search, question, await engine.models.described(model), files, audience
    )
    if search:
        await documents.open_links(tools=strategy == "verified")
    toolkit = await documents.equip(toolkit, with_library=library)
    if replay:  # last, so that it covers whatever the toolkit was given
        toolkit = replayed(toolkit, replay)
    question, toolkit = documents.question, documents.watching(toolkit)
    if checking:
        solution = await check(checking, question, toolkit, observer)
    else:
        solution = await solve(strategy, question, toolkit, observer, harder=harder)
    solution = documents.conclude(solution)
    return _with_note(solution, _DOWN(question.language, servers=", ".join(down))) if down else solution


async def check_by_code(engine: Engine, text: str, question: Question, observer: Observer | None = None) -> Solution:
    """No model is called or loaded, so the library, which needs one to search by meaning, is left out."""
    toolkit = Toolkit(_NoModel(), _NoModel(), engine.sandbox, engine.comparer, files=engine.files)
    return await check(text, question, toolkit, observer, code_only=True)


class _NoModel:
    name = "none"

    async def complete(self, request: Request) -> Completion:
        raise ModelError(Fault.REJECTED, "A check by code alone calls no model.")


def _with_note(solution: Solution, note: str) -> Solution:
    answer = replace(solution.answer, remark=f"{solution.answer.remark} {note}".strip())
    return replace(solution, answer=answer, steps=(Step(StepKind.TOOL, literal(note)), *solution.steps))
