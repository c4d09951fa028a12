"""`search_documents`: the passages of the attachments and the library that bear on a query."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from agent.materials.passages.corpus import Corpus, ListedDocument, search
from agent.materials.passages.embedder import Embedder
from agent.materials.passages.excerpts import excerpt
from agent.models.protocol import ToolSpec
from agent.steps import StepKind
from agent.text.language import Language, Phrase
from agent.tools.protocol import ToolResult

MOST_BYTES = 24_000
NAMES_SHOWN = 5

SEARCHED = Phrase("Searched {names}.", "已检索：{names}。")
NOTHING = Phrase("Searched {names}, and found nothing on this.", "已检索：{names}，没有找到相关内容。")
AND_MORE = Phrase("{names} and {count:,} more", "{names} 及另外 {count:,} 份文档")
NO_DOCUMENTS = Phrase("There is no document to search.", "没有可检索的文档。")


@dataclass(frozen=True)
class SearchDocuments:
    corpora: Sequence[Corpus]
    embedder: Embedder | None
    window: int  # the model's, in tokens
    language: Language

    step: ClassVar = StepKind.DOCUMENTS
    spec: ClassVar = ToolSpec(
        "search_documents",
        "Search the attached documents and the team's library. Use words that the page itself would use.",
        {"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
    )

    async def __call__(self, arguments: Mapping[str, Any]) -> ToolResult:
        query = arguments.get("query")
        if not isinstance(query, str) or not query.strip():
            return ToolResult("Give `query`: a few words to look for.", failed=True)
        room = min(self.window * 3 // 8, MOST_BYTES)  # an eighth of the window, at three bytes to a token
        limit, is_unasked = min(max(room // 1000, 2), 6), bool(arguments.get("unasked"))
        found = await search(self.corpora, query, self.embedder, limit, choosy=is_unasked)
        if not found.searched:
            return ToolResult(NO_DOCUMENTS(self.language))

        sources = []
        for place, source in enumerate(found.sources):
            # The best gets half as much again as an even share, and what it leaves goes to the rest.
            share = room * 3 // (2 * (len(found.sources) - place) + 1)
            sources.append(replace(source, text=await excerpt(source.text, query, share, self.embedder)))
            room -= len(sources[-1].text.encode())
        titles = [source.title for source in sources]
        names = names_of(sorted(found.searched, key=lambda entry: entry.name not in titles), self.language)
        return ToolResult((SEARCHED if sources else NOTHING)(self.language, names=names), sources=tuple(sources))


def names_of(entries: Sequence[ListedDocument], language: Language, most: int = NAMES_SHOWN) -> str:
    names = ", ".join(entry.name for entry in entries[:most])
    return AND_MORE(language, names=names, count=len(entries) - most) if len(entries) > most else names
