"""Replies that rest on files, passages and what people said."""

import pytest

from agent.materials.passages.attached import AttachedDocuments, RecentIndexes
from agent.steps import StepKind
from agent.tools.search_documents import SearchDocuments
from agent.types import Attachment, Question, Source, Status, Turn
from tests.fakes.model import Call, Failure
from tests.fakes.readings import agreeing, claim, reads, rules

STAFF, MANAGERS = "Staff give 30 days of notice.", "Managers give 90 days of notice."
HANDBOOK = f"{STAFF} {MANAGERS} Broken laptops go to Priya Raman."
CAPITAL = Source("Canberra", "https://example.org/canberra", "It lies inland. Canberra is the capital of Australia.")
VAT = Source("Tax board", "https://example.org/vat", "The standard rate of VAT in Estonia is 24%.")


async def about_the_handbook(desk, text="What notice do managers give?"):
    return await desk.ask(Question(text, attachments=await desk.attach("handbook.txt", HANDBOOK)))


async def test_a_lookup_costs_one_reading_and_quotes_its_passage(desk):
    desk.script(first="**90 days**.\nThe final answer is 90 days", reader=reads(claim("90", by="Managers")))
    answer = await about_the_handbook(desk)
    assert (answer.status, desk.tasks) == (Status.SOURCES, ["first", "reader"])
    assert answer.text == f"**90 days**.\n\nSources:\n\nhandbook.txt\n> {MANAGERS}"
    assert [cited.quote for cited in answer.sources] == [MANAGERS]


@pytest.mark.parametrize(
    ("later", "column", "status"),
    [("", "pay", Status.CODE), ("Ann,4700\n", "pay", Status.DISPUTED), ("", "no such column", Status.UNCHECKED)],
)
async def test_an_answer_from_a_long_tables_first_rows_is_checked_against_them_all(desk, later, column, status):
    rows = "".join(f"Person {row},{row}\n" for row in range(3000))
    files = await desk.attach("pay.csv", f"name,pay\nAnn,4100\n{rows}{later}")
    program = f"df = tables['pay.csv']\nresult('pay', df[df.name == 'Ann'][{column!r}].iloc[-1])"
    reader = reads(claim("4100", by=["Ann", "R1"]))
    desk.script(first="The final answer is 4100", checker=Call("python", {"code": program}), reader=reader)
    assert (await desk.ask(Question("What is Ann paid now?", attachments=files))).status is status


async def test_another_subjects_figure_is_revised(desk):
    readers = [reads(claim("30", "wrong", "Managers", why="It is 90.")), reads(claim("90", by="Managers"))]
    desk.script(
        first="Managers give 30 days.", reader=readers, settler=rules(wrong=[1]), revise="Managers give 90 days."
    )
    answer = await about_the_handbook(desk)
    assert (answer.status, answer.corrections) == (Status.SOURCES, (("30", "90"),))


async def test_an_invented_rule_beside_a_right_answer_is_named(desk):
    reader = reads(claim("90", by="Managers"), claim("in writing", "absent", words="must be in writing"))
    desk.script(first="They give 90 days. It must be in writing.", reader=reader)
    await about_the_handbook(desk)
    assert desk.line == "▫️ Not confirmed: must be in writing (not in the sources)"


@pytest.mark.parametrize(("name", "status"), [("Priya Raman", Status.SOURCES), ("Priya Singh", Status.UNCHECKED)])
async def test_a_name_that_is_the_answer_must_stand_in_what_is_cited(desk, name, status):
    desk.script(first=f"The final answer is {name}", reader=agreeing, attempt=f"The final answer is {name}")
    assert (await about_the_handbook(desk, "Who takes a broken laptop?")).status is status


async def test_the_reading_sees_the_passages_that_the_reply_did_not_cite(desk):
    kept = [
        *await desk.attach("contract.txt", "Payment is due in 30 days."),
        *await desk.attach("amendment.txt", "Payment is now due in 45 days."),
    ]
    desk.offered = (SearchDocuments([AttachedDocuments(RecentIndexes(None, 0), desk.files, kept)], None, 8192, "en"),)
    desk.script(
        first=["Payment is due in 30 days [1].", "They do not say."],
        reader=reads(claim("30", "wrong", "45")),
        settler=rules(wrong=[1]),
    )
    assert (await desk.ask("When is payment due?")).status is Status.DISPUTED
    assert "45 days" in desk.line

    await desk.ask("When is payment due?")
    assert desk.line.startswith("Searched ")


@pytest.mark.parametrize(("kind", "status"), [("said", Status.SOURCES), ("ok", Status.UNCHECKED)])
async def test_what_people_said_is_evidence_only_that_they_said_it(desk, kind, status):
    history = (Turn("user", "We ship on Friday.", "Ann"),)
    desk.script(first="Shipping is on Friday.", reader=reads(claim("Friday", kind, "Ann:")))
    assert (await desk.ask(Question("What did we decide?", history=history, author="Bo"))).status is status


@pytest.mark.parametrize(("fails", "status"), [(False, Status.SOURCES), (True, Status.UNCHECKED)])
async def test_evidence_past_the_window_is_read_in_parts_and_an_unread_part_bars_the_status(desk, fails, status):
    def reader(prompt):
        if MANAGERS in prompt:
            return reads(claim("90", by="Managers"))(prompt)
        return Failure(400) if fails else reads(claim("90", "absent"))(prompt)

    desk.window = 4000
    desk.script(first="It is 90 days.", reader=reader)
    long = Attachment("handbook", "Nothing of note is here. " * 500 + MANAGERS)
    assert (await desk.ask(Question("What notice?", attachments=(long,)))).status is status
    assert len(desk.requests("reader")) > 1


async def test_it_can_look_something_up_and_then_compute_with_it(desk):
    await desk.finds(VAT)
    search = Call("search", {"query": "Estonia VAT"})
    first = [search, Call("python", {"code": "print(850 * 1.24)"}), "VAT is 24% [1], so it is €1,054."]
    desk.script(first=first, checker=[search, Call("python", {"code": "result('total', 850 * 1.24)"})], reader=agreeing)
    answer = await desk.ask("What is 850 euros plus Estonian VAT?")
    assert (answer.status, answer.sources[0].url) == (Status.CODE, VAT.url)


async def recalled(desk, informed, question="What is the capital of Australia?"):
    sydney = "The final answer is Sydney"
    desk.script(
        first=lambda prompt: informed if "inland" in prompt else sydney,
        checker=sydney,
        reader=reads(claim("Canberra", by="is the capital of Australia.")),
    )
    return await desk.ask(question)


async def test_where_search_is_on_a_recalled_answer_is_looked_up(desk):
    await desk.finds(CAPITAL)
    history = (Turn("user", "What is the capital of Peru?"), Turn("assistant", "Lima."))
    answer = await recalled(desk, "The final answer is Canberra", Question("And Australia?", history=history))
    assert (answer.short, answer.status) == ("Canberra", Status.SOURCES)
    assert f"[1] [Canberra]({CAPITAL.url})" in answer.text
    assert desk.web.queries == ["And Australia? What is the capital of Peru?"]


async def test_a_refused_passage_is_sent_once_and_the_answer_says_so(desk):
    await desk.finds(CAPITAL)
    answer = await recalled(desk, Failure(400, {"error": {"code": "content_filter", "message": "Refused"}}))
    assert sum("inland" in str(body) for body in desk.model.requests) == 1
    assert (answer.short, answer.status) == ("Sydney", Status.AGREED)
    assert "refused the search results" in answer.text and desk.steps(StepKind.SOURCES_REFUSED)


@pytest.mark.parametrize("status", [200, 403])
async def test_with_no_results_agreement_stands(desk, status):
    await desk.finds(status=status)
    assert (await recalled(desk, "")).status is Status.AGREED


async def test_a_sum_never_leaves_for_the_search_service(desk):
    await desk.finds(CAPITAL)
    desk.script(first="The final answer is 42", checker="The final answer is 42")
    await desk.ask("What is 6 times 7?")
    assert desk.web.queries == []
