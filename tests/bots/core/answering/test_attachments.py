import base64
import io
import re

import pytest
from PIL import Image

from bots.core.answering import question
from tests.fakes.files import SCAN, paragraph, pdf, picture, word
from tests.fakes.loopback import eventually


@pytest.fixture
def asked(monkeypatch):
    """Each question as its strategy gets it."""
    questions, ask = [], question.ask

    def noting(engine, asker, asked, *arguments, **options):
        questions.append(asked)
        return ask(engine, asker, asked, *arguments, **options)

    monkeypatch.setattr(question, "ask", noting)
    return questions


def images_in(request):
    found = re.findall(r"data:image/\w+;base64,([\w+/=]+)", str(request))
    return [Image.open(io.BytesIO(base64.b64decode(image))) for image in found]


async def test_files_reach_the_model_and_stay_for_follow_ups(world):
    files = {
        "sales.csv": "\ufeff城市,销量\r\n北京,12\r\n".encode(),
        "note.pdf": pdf("Eighteen jars"),
        "terms.docx": word(paragraph("Thirty days")),
        "util.ts": b"let x = 1",  # which comes labelled as a video
    }
    async with world.serving():
        await world.on_slack("Total these", dm=True, files=files)
        first = world.last_prompt
        await world.on_slack("And doubled?", dm=True)

    for prompt in (first, world.last_prompt):
        assert all(text in prompt for text in ("北京,12", "Eighteen jars", "Thirty days", "x = 1"))
        assert "\ufeff" not in prompt


async def test_two_files_of_one_name_are_both_there_and_one_that_is_sent_again_is_there_once(world, asked):
    async with world.serving():
        for content in (b"may 1", b"june 2", b"may 1"):
            await world.on_telegram("Compare", document=("export.txt", content))

    assert {file.name: file.text for file in asked[-1].attachments} == {
        "export.txt": "may 1",
        "export (2).txt": "june 2",
    }
    assert len(asked[-1].attachments) == 2


async def test_a_file_that_cannot_be_read_gets_its_reason_and_costs_no_call(world):
    reasons = {
        ("old.csv", "北京".encode("utf-16")[:-1]): "Save it again as UTF-8",
        ("scan.pdf", pdf(SCAN)): "pages are pictures",
        ("huge.txt", b"x" * (21 << 20)): "over 20 MB",  # Telegram's own limit
        ("photo.jpg", picture()): "cannot see images",
    }
    async with world.serving():
        for document, reason in reasons.items():
            reply = await world.on_telegram("Total this for Q3 2026", document=document)
            assert f"{document[0]} was not read" in reply.text
            assert reason in reply.text
        assert world.model.calls == 0

        reply = await world.on_telegram("Total this", document=("new.csv", "北京,1".encode()))
        assert "was not read" not in reply.text


async def test_a_strategy_without_tools_refuses_a_long_file_and_names_one_that_has_them(world):
    async with world.serving(MULLOVER_STRATEGY="cot"):
        reply = await world.on_telegram("Total this for Q3 2026", document=("long.txt", b"word " * 20_000))

    assert "Use the verified strategy" in reply.text
    assert world.model.calls == 0


async def test_a_question_that_stands_without_its_file_is_answered_but_never_shown_as_checked(world):
    async with world.serving(MULLOVER_STRATEGY="vote"):
        reply = await world.on_telegram("What is 6 times 7?", photo=picture())

    assert "42" in reply.text
    assert re.search("Not checked\n📎 .* cannot see images", reply.text)


async def test_an_answer_says_that_it_went_without_a_link(world):
    async with world.serving():
        assert "I did not open the link" in (await world.on_telegram("Summarise https://example.com/report")).text


async def test_an_image_is_scaled_down_and_fetched_once(world):
    async with world.serving(LLM_VISION="true"):
        await world.on_telegram("What is this?", photo=picture((4000, 3000)))
        await world.on_telegram("And its colour?")

    assert [[image.size for image in images_in(request)] for request in world.drafts] == [[(1825, 1369)]] * 2
    assert len(world.telegram.calls_to("getFile")) == 1


@pytest.mark.parametrize("vision", [False, True])
async def test_scanned_pages_are_shown_or_else_named_in_every_answer(world, asked, vision):
    async with world.serving(LLM_VISION=str(vision)):
        await world.on_telegram("Total this", document=("bills.pdf", pdf("Rent 900", SCAN, SCAN)))
        reply = await world.on_telegram("And doubled?")

    assert len(images_in(world.drafts[-1])) == (2 if vision else 0)
    assert ("were not read: 2\u20133" in reply.text) == asked[-1].incomplete == (not vision)


async def test_without_tools_a_file_that_no_longer_fits_is_named(world, asked):
    async with world.serving(LLM_WINDOW="4000", MULLOVER_STRATEGY="cot"):
        await world.on_telegram("Read this", document=("first.txt", b"first " * 500))
        reply = await world.on_telegram("And compare this", document=("second.txt", b"other " * 450))

    assert "not seen for this answer: first.txt" in reply.text
    assert [each.incomplete for each in asked] == [False, True]


async def test_with_tools_a_file_that_no_longer_fits_whole_is_looked_up_instead(world, asked):
    async with world.serving(LLM_WINDOW="4000"):
        await world.on_telegram("Read this", document=("first.txt", b"first " * 500))
        await world.on_telegram("And compare this", document=("second.txt", b"other " * 450))

    assert [(file.name, file.whole) for file in asked[-1].attachments] == [("first.txt", False), ("second.txt", True)]
    assert not asked[-1].incomplete


async def test_a_thread_that_is_too_long_even_to_search_says_so(world, asked):
    async with world.serving(LLM_WINDOW="2000", MULLOVER_MAX_CALLS="3"):
        root = world.slack.say("Lunch orders", user="U2")
        for number in range(130):
            world.slack.say(f"{number} more, " + "and then " * 45, user="U2", thread=root)
        await eventually(lambda: not world.slack.delivery.pending)
        reply = await world.on_slack("How many in all?", thread=root)

    assert "I did not see all of this conversation" in reply.text
    assert asked[-1].incomplete


async def test_the_lost_start_of_an_open_chat_is_searched_only_for_a_question_that_looks_back(world, asked):
    async with world.serving(LLM_WINDOW="2000"):
        for _ in range(3):
            await world.on_telegram("word " * 100)
        await world.on_telegram("What is 6 times 7?")
        await world.on_telegram("Add up everything I said")

    assert [(each.incomplete, bool(each.transcript)) for each in asked[-2:]] == [(False, False), (False, True)]
