"""Replies from the team's documents that quote nothing, as a small model writes them."""

import pytest

from agent.materials.passages.desk import Desk, Volumes
from agent.materials.reading import Reader, read_file
from agent.prompts.requests import speaks_of_documents
from agent.tools.search_documents import SearchDocuments
from agent.types import Question, Status

LAPTOPS = "Broken laptops go to Priya Raman in the facilities team."
HANDBOOK = f"""Our office opened in Leeds. It has 48 desks, and a garden that Tom Okafor looks after.
{LAPTOPS} Expenses are repaid with the next salary."""
ZH_HANDBOOK = "公司的办公室在杭州，花园由王建国打理。损坏的电脑交给行政部的李晓梅。报销款随下月工资发放。"
DOES_NOT_SAY = ("The passages that I found do not say.", "我找到的资料没有提到这一点。")


async def ask(desk, question, reply, support="Verdict: right", text=HANDBOOK):
    kept = (await read_file("handbook.txt", text.encode(), desk.files, Reader(room=8000))).attachments
    desk.offered = (SearchDocuments([Desk(Volumes(None, 0), desk.files, kept)], None, 8192, "en"),)
    desk.script(cite=reply, support=support, attempt=reply)
    return await desk.ask(question)


@pytest.mark.parametrize(
    "reply",
    [
        "According to our documents, broken laptops go to Priya Raman.",
        "Take it to facilities, where someone will help.\nThe final answer is Priya Raman",
    ],
)
async def test_code_finds_the_sentence_that_a_reply_rests_on(desk, reply):
    answer = await ask(desk, "Who takes a broken laptop?", reply)
    assert (answer.status, [cited.quote for cited in answer.sources]) == (Status.SOURCES, [LAPTOPS])
    assert answer.text.endswith(f"> {LAPTOPS}")


@pytest.mark.parametrize(("name", "status"), [("Tom Okafor", Status.SOURCES), ("Marta Silva", Status.UNCHECKED)])
async def test_the_place_of_a_figure_does_not_vouch_for_a_name_beside_it(desk, name, status):
    text = "The office garden has 340 plants. Bicycles go in the shed. The garden is kept by Tom Okafor."
    answer = await ask(desk, "Who keeps the office garden?", f"Its 340 plants are kept by {name}.", text=text)
    assert answer.status is status
    assert ("The garden is kept by Tom Okafor." in [cited.quote for cited in answer.sources]) == (name == "Tom Okafor")


@pytest.mark.parametrize(
    ("question", "reply", "text"),
    [
        ("According to our documents: who looks after a garden?", "The final answer is Tom Okafor", HANDBOOK),
        ("根据我们的资料：花园由谁打理？", "最终答案是 王建国", ZH_HANDBOOK),
    ],
)
async def test_a_sentence_in_the_words_of_the_question_needs_no_reviewer(desk, question, reply, text):
    answer = await ask(desk, question, reply, "Verdict: right or wrong", text)
    assert (answer.status, desk.tasks) == (Status.SOURCES, ["cite"])


async def test_a_year_that_is_the_answer_finds_its_sentence_among_other_chinese_words(desk):
    text = "公司的办公室在杭州。杭州仓库火灾 (2019年) 之后，公司换了保险。"
    answer = await ask(desk, "根据我们的资料：杭州仓库火灾是哪一年发生的？", "杭州仓库火灾发生在2019年。", text=text)
    assert answer.status is Status.SOURCES


async def test_it_does_so_in_chinese_and_a_year_in_the_question_starts_no_program(desk):
    question = "根据公司手册，2027年第1季度损坏的电脑交给谁？"
    answer = await ask(desk, question, "损坏的电脑交给行政部的李晓梅。", text=ZH_HANDBOOK)
    assert (answer.status, answer.sources[0].quote) == (Status.SOURCES, "损坏的电脑交给行政部的李晓梅。")
    assert "program" not in desk.tasks


@pytest.mark.parametrize(
    ("reply", "support"),
    [
        ("Broken laptops go to Tom Okafor.", "right"),
        ("Broken laptops go to Priya Raman. She lends you a spare for a fortnight.", "right"),
        ("Broken laptops go to Marta Silva.", "right"),
        ("Broken laptops go to Priya Singh in the facilities team.", "right"),
        ("Broken laptops never go to Priya Raman.", "right"),
        ("Priya Raman goes to broken laptops.", "wrong"),
    ],
)
async def test_words_that_stand_elsewhere_or_nowhere_earn_no_backing(desk, reply, support):
    answer = await ask(desk, "Who takes a broken laptop?", reply, f"Verdict: {support}")
    assert answer.status is not Status.SOURCES
    assert answer.text.startswith(reply)


@pytest.mark.parametrize(
    ("question", "reply", "text"),
    [
        ("What does our handbook say: who audits payroll?", "The final answer is Grant Thornton", HANDBOOK),
        ("According to our documents, who audits payroll?", "Tom Okafor audits payroll.", HANDBOOK),
        ("Per the handbook, how many vans do we lease?", "We lease 48 vans.", HANDBOOK),
        ("根据我们的资料，年会在哪里举办？", "根据资料，年会在三亚举办。", ZH_HANDBOOK),
    ],
)
async def test_an_answer_that_the_documents_do_not_give_is_marked_and_attempts_cannot_back_it(
    desk, question, reply, text
):
    answer = await ask(desk, question, reply, "Verdict: wrong", text)
    assert answer.text.startswith(DOES_NOT_SAY) and answer.text.endswith(reply[-8:])
    assert (answer.status, answer.sources) == (Status.UNCHECKED, ())
    assert "Searched handbook.txt" in desk.line and "attempt" not in desk.tasks


@pytest.mark.parametrize(
    ("question", "reply"),
    [
        ("What is the capital of Peru?", "The final answer is Lima"),
        ("根据公司手册，损坏的电脑交给谁？", "交给设施组的普里娅。"),
        ("According to our handbook, who handles a dead computer?", "Priya Raman in the facilities team."),
    ],
)
async def test_documents_are_not_called_silent_where_words_cannot_tell(desk, question, reply):
    assert not (await ask(desk, question, reply)).text.startswith(DOES_NOT_SAY)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("What is our parental leave policy?", True),
        ("Does the supplier contract allow it?", True),
        ("按照差旅制度，住宿上限是多少？", True),
        ("Which library parses YAML?", False),
        ("What is a forward contract?", False),
        ("合同法是哪年颁布的？", False),
    ],
)
def test_a_question_may_speak_of_the_documents(text, expected):
    assert speaks_of_documents(Question(text)) is expected
