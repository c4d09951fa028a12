"""The tools that a question gets for its documents and links, on the real engine."""

from contextlib import AsyncExitStack, aclosing

import pytest
from aiohttp import web

from agent.materials.reading import Recipient, read_file
from agent.tools.search.tool import WebSearch
from agent.types import Answer, Question, Solution, Source, Status, Turn
from bots.service.audience import Audience
from bots.service.engine import Engine
from bots.service.library.adding import add
from bots.service.question_documents import QuestionDocuments
from bots.settings import Settings
from storage.documents import EVERYONE
from tests.fakes.embeddings import FakeEmbeddings
from tests.fakes.files import pdf
from tests.fakes.loopback import serving
from tests.fakes.model import FakeModel

HANDBOOK = """# Welcome

We make garden tools, and have done so since the mill was rebuilt. Ask your manager about anything that is unclear here.

# Holiday

Everyone gets 25 days of holiday a year, of which five may be carried over. Book them at least two weeks ahead, please.

# Equipment

A laptop is replaced every 36 months, or sooner when it cannot be repaired. Report a lost one on the very same day.
"""


class Office:
    def __init__(self, folder, stack, settings):
        self.folder, self._stack, self._settings = folder, stack, settings

    async def open(self, **env):
        settings = Settings(**{name.lower(): value for name, value in (self._settings | env).items()})
        self.notes = []
        self.engine = await self._stack.enter_async_context(aclosing(Engine(settings, self.notes.append)))
        return self

    async def keep(self, name, text, scope=EVERYONE):
        self.library = await self.engine.document_search.library()
        (path := self.folder / "file").write_text(text)
        return (await add(self.library.documents, scope, name, path))[0]

    async def consult(self, question="", chat=""):
        """The tools, by name."""
        question = Question(question) if isinstance(question, str) else question
        engine = self.engine
        self.visit = QuestionDocuments(
            engine.document_search, question, engine.models.spec(), engine.files, Audience(chat)
        )
        await self.visit.open_links(tools=True)
        self.toolkit = self.visit.watching(await self.visit.equip(await engine.toolkit()))
        return {tool.spec.name: tool for tool in self.toolkit.offered}

    async def call(self, tool, chat="", **arguments):
        tools = await self.consult(chat=chat)
        return await self.toolkit.call(tools[tool], arguments)

    async def found(self, query, chat=""):
        return [source.text for source in (await self.call("search_documents", chat, query=query)).sources]

    @property
    def concluded(self):
        return self.visit.conclude(Solution(Answer("", None, Status.UNCHECKED)))


@pytest.fixture
async def office(tmp_path):
    async with FakeModel() as model, AsyncExitStack() as stack:
        yield Office(tmp_path, stack, model.environment | {"LLM_WINDOW": 4096})


async def test_without_documents_no_tool_is_offered_and_no_database_is_made(office):
    await office.open()

    assert await office.consult("What is 2 + 2?") == {}
    assert list(office.folder.iterdir()) == []


async def test_a_chats_document_reaches_no_other_chat_nor_a_question_without_one(office, database_url):
    await office.open(DATABASE_URL=database_url)
    await office.keep("handbook.md", HANDBOOK)
    await office.keep("salaries.txt", "The director's salary is 91,000.", "slack:C1")

    assert await office.found("director's salary", "slack:C1") == ["The director's salary is 91,000."]
    assert office.concluded.confined
    assert "25 days" in (await office.found("days of holiday", "slack:C1"))[0]
    assert not office.concluded.confined
    for chat in ("slack:C2", ""):
        searched = await office.call("search_documents", chat, query="director's salary")
        read = await office.call("read", chat, document="salaries.txt")
        assert (searched.sources, searched.text) == ((), "Searched handbook.md, and found nothing on this.")
        assert read.failed and "salaries" not in read.text


async def test_a_search_follows_replacing_and_removing(office):
    await office.open()
    await office.keep("handbook.md", HANDBOOK)
    assert "25 days" in (await office.found("holiday"))[0]

    newer = await office.keep("handbook.md", HANDBOOK.replace("25", "28"))
    assert ["28 days" in text for text in await office.found("holiday")] == [True]

    await office.library.documents.remove(newer.id)
    assert await office.consult() == {}


@pytest.mark.parametrize(
    "query", ["Thanks, have a good day!", "What is 25 * 36?", "你好", "Who won the 1998 World Cup?"]
)
async def test_what_has_nothing_to_do_with_the_library_brings_nothing(office, query):
    await (await office.open()).keep("handbook.md", HANDBOOK)

    assert not (await office.call("search_documents", "", query=query, unasked=True)).sources


async def test_a_question_that_names_a_document_gets_its_passages_unasked(office):
    await (await office.open()).keep("handbook.md", HANDBOOK)
    query = "Going by the handbook, might colleagues reclaim travel outlays within weeks?"

    assert (await office.call("search_documents", "", query=query, unasked=True)).sources
    assert not (await office.call("search_documents", "", query=query.replace("handbook", "law"), unasked=True)).sources


async def test_a_row_that_a_question_names_comes_before_prose_about_it_and_about_the_firm(office):
    filler = "It is reviewed each quarter by the people who are responsible for it, and then written up. " * 20
    talk = [
        f"# Blue Sky, part {n}\n\nBlue Sky cares about spare parts at the end of a year. {filler}" for n in range(6)
    ]
    table = "# Position\n\n| Item | 2026 | 2025 |\n|---|---|---|\n| Cash | 90 | 80 |\n| Spare parts | 5,120 | 4,800 |\n"
    await (await office.open()).keep("bluesky.md", "\n\n".join([*talk, f"{table}\n{filler}"]))

    assert "5,120" in (await office.found("What were Blue Sky's spare parts at the end of the year?"))[0]


async def test_words_serve_until_meaning_does_and_again_when_the_embedder_fails(office):
    async with FakeEmbeddings() as embeddings:
        await office.open(**embeddings.environment(office.folder))
        await office.keep("handbook.md", HANDBOOK)
        assert await office.found("电脑多久换一次？") == []
        assert "36 months" in (await office.found("laptop"))[0]

        await office.library.embed()
        assert "36 months" in (await office.found("电脑多久换一次？"))[0]

        embeddings.broken = True
        assert "36 months" in (await office.found("laptop"))[0]


async def test_the_library_keeps_in_step_with_its_folder(office):
    (folder := office.folder / "shared" / "hr").mkdir(parents=True)
    (folder / "handbook.md").write_text(HANDBOOK)
    (folder / "~$handbook.docx").write_bytes(b"\0")
    (folder / "song.mp3").write_bytes(b"ID3\0")
    await office.open(MULLOVER_LIBRARY_DIR=folder.parent)
    await office.keep("doors.txt", "Doors open at 8.")
    assert (await office.call("search_documents", query="holiday")).sources[0].title == "hr/handbook.md"

    (folder / "handbook.md").write_text(HANDBOOK.replace("25", "twenty-eight"))
    await office.library.mirror.catch_up()
    assert "twenty-eight" in (await office.found("holiday"))[0]

    (folder / "handbook.md").unlink()
    await office.library.mirror.catch_up()
    assert [each.name for each in await office.library.documents.in_scope(EVERYONE)] == ["doors.txt"]
    assert [note.split()[0] for note in office.notes] == ["hr/song.mp3"]


async def test_a_long_attachment_is_searched_and_read_by_page_and_section(office):
    await office.open()
    filler = "\n".join(f"The mill turned as it always has, on day {day} as on any other." for day in range(12))
    rows = "\n".join(f"Line {name} 10 20" for name in "abcdefghijklmnopqrstuvwxyz" * 4)
    pages = [filler] * 4 + [f"Costs\nIn thousands 2024 2023\n{rows}\nWarehouse rent 7,310 6,920\n{rows}", filler]
    content = pdf(*pages, bookmarks=[("History", 1), ("Costs", 5), ("Outlook", 6)])
    reading = await read_file("report.pdf", content, office.engine.files, Recipient(600))
    tools = await office.consult(Question("Rent?", attachments=reading.attachments))

    found = (await tools["search_documents"]({"query": "warehouse rent"})).sources
    assert (found[0].title, found[0].page) == ("report.pdf", 5)
    assert "In thousands 2024 2023" in found[0].text and "Warehouse rent 7,310 6,920" in found[0].text
    assert sum(len(source.text) for source in found) < 1600

    assert "Costs: 5" in (await tools["read"]({"document": "report"})).text
    assert [s.page for s in (await tools["read"]({"document": "report.pdf", "pages": 2})).sources] == [2]
    assert [s.page for s in (await tools["read"]({"document": "report.pdf", "section": "outlook"})).sources] == [6]
    assert "between 1 and 6" in (await tools["read"]({"document": "report.pdf", "pages": "70"})).text
    assert 'For the rest, give pages="4-6"' in (await tools["read"]({"document": "report.pdf", "pages": "1-6"})).text


@pytest.fixture
async def site():
    async def page(request):
        visits.append(request.path_qs)
        html = "<title>价格</title><nav>Home | Shop</nav><h1>Prices</h1><p>铁锹 costs 19.50.</p>"
        return web.Response(body=html.encode("gbk"), content_type="text/html", charset="gbk")

    app = web.Application()
    visits = []
    app.router.add_get("/prices", page)
    async with serving(app) as url:
        yield url, visits


async def test_a_pasted_link_becomes_an_attachment_and_one_that_fails_a_note(office, site):
    url, _ = site
    await office.open(MULLOVER_LINKS="on", MULLOVER_LINK_HOSTS="127.0.0.1")
    await office.consult(f"Compare {url}/prices, and ({url}/gone?key=secret).")

    page, unread = office.visit.question.attachments
    assert (page.name, page.url, page.text) == ("价格.md", f"{url}/prices", "# Prices\n\n铁锹 costs 19.50.")
    assert office.visit.question.incomplete and office.concluded.notes == (unread.text,)
    assert "HTTP 404" in unread.text and "secret" not in unread.text


async def test_the_model_opens_only_what_a_person_wrote_or_a_search_returned(office, site):
    url, visits = site

    class Finder:
        async def search(self, query):
            return [Source("Prices", f"{url}/prices?found", "…"), Source("Echo", query, "…")]

    await office.open(MULLOVER_LINKS="on", MULLOVER_LINK_HOSTS="127.0.0.1")
    own = f"{url}/prices?leak=91000"
    history = (Turn("user", f"See {url}/prices"), Turn("assistant", own), Turn("user", f"[quote]\n{own}"))
    read = (await office.consult(Question("How much?", history=history)))["read"]

    assert (await read({"document": f"{url}/prices?found"})).failed
    await office.toolkit.call(WebSearch(Finder()), {"query": own})
    assert (await read({"document": own})).failed
    for link in (f"{url}/prices", f"{url}/prices?found"):
        assert "19.50" in (await read({"document": link})).sources[0].text
    assert visits == ["/prices", "/prices?found"]
