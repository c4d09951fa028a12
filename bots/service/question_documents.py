"""Giving one question its documents: the links in it are opened, and its model gets the tools to search and read."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from agent.errors import MulloverError
from agent.materials.files import Files
from agent.materials.links.finding import links_from_people, pasted_links, without_login
from agent.materials.reading import ReadFiles, Recipient
from agent.materials.unreadable import Unreadable
from agent.models.spec import ModelSpec
from agent.steps import StepKind
from agent.strategies import Toolkit
from agent.text.language import Phrase
from agent.text.tokens import tokens_in
from agent.tools.outside.tool import OutsideTool
from agent.tools.protocol import Tool, ToolResult
from agent.types import Attachment, Question, Solution
from bots.service.audience import Audience
from bots.service.document_search import DocumentSearch
from bots.service.window_shares import WindowShares
from storage.documents import EVERYONE

if TYPE_CHECKING:
    from agent.materials.passages.corpus import Corpus

log = logging.getLogger(__name__)

LINKS_ARE_OFF = Phrase(
    "🔗 I did not open the link. Paste the text that matters.", "🔗 我没有打开链接。如有需要，请粘贴相关文字。"
)
NO_LIBRARY = Phrase("📚 The library was not searched. {reason}", "📚 未能检索资料库。{reason}")
NOT_KNOWN = Phrase(
    "I could not confirm that you are a member here. Ask again in a minute, or have an admin /allow you.",
    "我无法确认你是这里的成员。请过一分钟再问，或请管理员用 /allow 添加你。",
)
NOT_FROM_A_PERSON = Phrase(
    "only a link that a person wrote or a search returned may be opened, exactly as it was given.",
    "只能原样打开用户写下的或搜索返回的链接。",
)


class QuestionDocuments:
    def __init__(
        self, document_search: DocumentSearch, question: Question, model: ModelSpec, files: Files, audience: Audience
    ) -> None:
        self.question = question
        self._document_search = document_search
        self._model = model
        self._files = files
        self._audience = audience
        self._linked = ReadFiles()
        self._permitted: set[str] = set()
        self._long_files: list[Attachment] = []
        self._chats_own: list[str] = []  # the names of the documents that no other chat may see
        self._consulted: list[str] = []
        self._asked_chats_own = False  # a server that is not open to all

    async def open_links(self, *, tools: bool) -> None:
        """Without `tools`, a page must fit the window whole."""
        question, links = self.question, pasted_links(self.question.text)
        if not self._document_search.opens_links:
            self._add(ReadFiles(notes=(LINKS_ARE_OFF(question.language),) if links else ()))
            return
        self._permitted = links_from_people(question)
        if links:
            from agent.materials.links.opening import read_links

            fresh = set(map(without_login, links))  # a page that is pasted again may have changed
            kept = tuple(each for each in question.attachments if each.url not in fresh)
            taken = tokens_in(question.text) + sum(tokens_in(each.text) for each in kept)
            recipient = Recipient(
                WindowShares(self._model.window).attachments - taken, self._model.vision, tools, question.language
            )
            self.question = replace(question, attachments=kept)
            self._add(
                await read_links(
                    links, self._document_search.fetcher, self._files, recipient, [each.name for each in kept]
                )
            )

    async def equip(self, toolkit: Toolkit, *, with_library: bool = True) -> Toolkit:
        """A tool is offered only when there is something for it to do."""
        if transcript := self.question.transcript:
            from agent.tools.conversation import ReadConversation

            conversation = ReadConversation(transcript, WindowShares(self._model.window).history)
            toolkit = replace(toolkit, offered=(*toolkit.offered, conversation))
        self._long_files += (each for each in self.question.attachments if each.form == "document" and not each.whole)
        library = await self._library() if with_library else None
        searchable = bool(self._long_files or library)
        opened = {*pasted_links(self.question.text), *(each.url for each in self.question.attachments)}
        if not (searchable or self._permitted - opened or (toolkit.search and self._document_search.opens_links)):
            return toolkit

        from agent.materials.passages.attached import AttachedDocuments
        from agent.tools.read import ReadTool
        from agent.tools.search_documents import SearchDocuments

        corpora: list[Corpus] = [
            AttachedDocuments(self._document_search.recent_indexes, self._files, self._long_files),
            *([library] if library else []),
        ]
        search = SearchDocuments(corpora, self._document_search.embedder, self._model.window, self.question.language)
        read = ReadTool(corpora, self._model.window, self._open_link)
        return replace(toolkit, offered=(*toolkit.offered, *((search, read) if searchable else (read,))))

    def watching(self, toolkit: Toolkit) -> Toolkit:
        """Goes around any replay, so that a result counts here whether it is new or stored."""

        async def call(tool: Tool, arguments: Mapping[str, Any]) -> ToolResult:
            result = await toolkit.call(tool, arguments)
            if tool.step is StepKind.SEARCH and self._document_search.opens_links:
                # Some services hand back any address that they are given.
                self._permitted.update(each.url for each in result.sources if each.url not in str(arguments))
            elif tool.step is StepKind.DOCUMENTS:
                self._consulted += (each.title for each in result.sources)
            elif tool.step is StepKind.READ and not result.failed:
                self._consulted.append(result.text)
            elif isinstance(tool, OutsideTool) and tool.server.entry.chats is not None:
                self._asked_chats_own = True
            return result

        return replace(toolkit, call=call)

    def conclude(self, solution: Solution) -> Solution:
        seen = (*self._consulted, solution.answer.text)
        confined = self._asked_chats_own or any(name in text for name in self._chats_own for text in seen)
        return replace(solution, linked=self._linked.attachments, notes=self._linked.notes, confined=confined)

    def _add(self, read: ReadFiles) -> None:
        self._linked += read
        attachments = (*self.question.attachments, *read.shown)
        incomplete = self.question.incomplete or bool(read.notes)
        self.question = replace(self.question, attachments=attachments, incomplete=incomplete)

    async def _library(self) -> "Corpus | None":
        if not self._document_search.has_library:
            return None
        chat, language = self._audience.chat, self.question.language
        try:
            library = await self._document_search.library()
            corpus = await library.corpus(self._audience)
            if corpus and chat in corpus.scopes:
                self._chats_own = [entry.name for entry in (await corpus.catalogues.of(chat)).entries]
            if not self._audience.may_see(EVERYONE) and await library.corpus():
                self._add(ReadFiles(notes=(NO_LIBRARY(language, reason=NOT_KNOWN(language)),)))
        except MulloverError as error:
            log.warning("%s", error)
            self._add(ReadFiles(notes=(NO_LIBRARY(language, reason=error),)))
            return None
        return corpus

    async def _open_link(self, link: str) -> None:
        """The model could put what it has read into an address of its own making, so it may open no such one."""
        from agent.materials.links.opening import read_download

        known = [*self._long_files, *self.question.attachments]
        if opened := next((each for each in known if each.url == without_login(link)), None):
            self._long_files += [] if opened in self._long_files else [opened]
            return
        if link not in self._permitted:
            raise Unreadable(NOT_FROM_A_PERSON)
        download, recipient = await self._document_search.fetcher.fetch(link), Recipient(self._model.window)
        read = await read_download(link, download, self._files, recipient, [each.name for each in known])
        self._long_files += read.attachments
