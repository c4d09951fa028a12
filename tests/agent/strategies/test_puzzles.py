"""Puzzles with no answer, one or several; lines that are tried; Think harder; and the account in the trace."""

import pytest

from agent.steps import StepKind, as_shown
from agent.types import Status
from tests.fakes.model import Call, Reply
from tests.fakes.readings import agreeing, claim, reads, rules

CLUES = {
    "Ann finished before Ben": "at['Ann'] < at['Ben']",
    "Cal finished immediately after Dee": "at['Cal'] == at['Dee'] + 1",
    "Ben was not last": "at['Ben'] != 4",
}
OPEN = dict(list(CLUES.items())[:2])
CONFLICTING = CLUES | {"Cal finished before Ann": "at['Cal'] < at['Ann']", "Dee ran": "at['Dee'] > 0"}


def python(code):
    return Call("python", {"code": code})


def race(clues):
    return f"Ann, Ben, Cal and Dee ran a race with no ties. {'. '.join(clues)}. Who won?"


def search(clues, ask="{'winner': {name: at[name] == 1 for name in at}}"):
    return python(f"""import z3
at = {{name: z3.Int(name) for name in re.findall(r'Ann|Ben|Cal|Dee', QUESTION)}}
rules = [z3.Distinct(*at.values()), [z3.And(1 <= each, each <= 4) for each in at.values()]]
deduce({{{", ".join(f"{words!r}: {constraint}" for words, constraint in clues.items())}}}, {ask}, rules)""")


def closing(answer, reply="So it goes."):
    return f"{reply}\nThe final answer is {answer}"


async def test_one_answer_is_proved_and_each_clue_is_ticked(desk):
    first = [Reply("<plan>Find the winner.</plan>", calls=(search(CLUES),)), closing("Ann", "**Ann** won.")]
    desk.script(first=first, checker=search(CLUES), reader=agreeing)
    answer = await desk.ask(race(CLUES))
    assert (answer.text, answer.status) == ("**Ann** won.", Status.CODE)
    solved, checked, doubts, *rest = as_shown(desk.solution.steps)
    assert solved.text.startswith("Find the winner.") and doubts.text == "The checks left none."
    assert all(f"✓ {clue}" in checked.text for clue in CLUES)
    assert not any("** won" in step.text for step in rest)


async def test_the_closing_line_is_not_counted_as_a_second_statement(desk):
    desk.script(first=closing("Ann"), checker=search(CLUES), reader=reads(claim("Ann", by="R1")))
    await desk.ask(race(CLUES))
    assert desk.line == "✅ Checked by code · 1 statement"


async def test_only_the_value_that_was_asked_for_need_be_unique(desk):
    clues = {"Ann won": "at['Ann'] == 1"}
    desk.script(first=closing("Ann"), checker=search(clues), reader=reads())
    assert (await desk.ask(race(clues))).status is Status.CODE


async def test_a_wrong_solution_is_told_which_clues_it_breaks(desk):
    readers = [reads(instead={"R1": ["Ben"]}), reads()]
    desk.script(
        first=closing("Ben"), checker=search(CLUES), reader=readers, settler=rules("reply"), revise=closing("Ann")
    )
    assert (await desk.ask(race(CLUES))).status is Status.CODE
    for told in (desk.prompts("settler")[0], desk.prompts("revise")[0]):
        assert "these clues: Ann finished before Ben\n" in told
    assert "It cannot hold with: Ann finished before Ben" in desk.steps(StepKind.CHECKED)[0]


@pytest.mark.parametrize(
    ("clues", "finding", "shown"),
    [(OPEN, "several solutions", ["winner: Ann", "winner: Dee"]), (CONFLICTING, "no solution", ["✗ Ben was not last"])],
)
@pytest.mark.parametrize("draft", [closing("Ann"), "Ann won, in 1st place."])
async def test_none_or_several_earns_the_tick_only_if_the_reply_says_so(desk, clues, finding, shown, draft):
    script = {"first": [search(clues), draft], "checker": search(clues), "reader": reads(), "settler": rules("reply")}
    desk.script(**script, revise=closing(finding))
    answer = await desk.ask(race(clues))
    assert (answer.short, answer.status, "settler" in desk.tasks) == (finding, Status.CODE, True)
    [checked] = desk.steps(StepKind.CHECKED)
    assert all(words in checked for words in shown) and "Dee ran" not in checked

    desk.script(**script, revise=draft)
    answer = await desk.ask(race(clues))
    assert answer.status is Status.DISPUTED and answer.text.startswith(f"**{finding}**")


async def test_a_clues_number_is_no_figure_to_confirm(desk):
    numbered = "\n".join(f"{number}. {clue}." for number, clue in enumerate(CONFLICTING, 11))
    reply = closing("no solution", "Clues 13 and 14 conflict.")
    desk.script(first=reply, checker=search(CONFLICTING), reader=reads(claim("conflict", by="R2")))
    assert (await desk.ask(f"Ann, Ben, Cal and Dee raced. Who won?\n{numbered}")).status is Status.CODE


async def test_a_clue_that_the_checker_dropped_does_not_overrule_the_draft(desk):
    desk.script(
        first=closing("Ann"), checker=search(OPEN), reader=reads(clues=["Ben was not last"]), settler=rules("checker")
    )
    answer = await desk.ask(race(CLUES))
    assert (answer.short, answer.status) == ("Ann", Status.UNCHECKED)
    assert "program: Ben was not last" in desk.prompts("settler")[0]


async def test_a_table_is_compared_row_by_row(desk):
    ask = "{f'place {n}': [{name: at[name] == n for name in at}, n * 10] for n in (1, 2)}"
    table = "\n| place | who | points |\n|---|---|---|\n| 1 | Ann | 10 |\n| 2 | Ben | 20 |"
    for rows, status in (
        (table, Status.CODE),
        ("1 | Ann | 10; 2 | Ben | 20", Status.CODE),
        ("1 | Ben | 10; 2 | Ann | 20", Status.DISPUTED),
    ):
        desk.script(first=closing(rows), checker=search(CLUES, ask), reader=reads())
        assert (await desk.ask(race(CLUES))).status is status


@pytest.mark.parametrize("program", ["raise TimeoutError", "for order in []:\n    result('winner', order)"])
async def test_no_vote_stands_in_for_a_search_that_found_nothing(desk, program):
    desk.script(first=closing("Ann"), checker=[python(program), closing("Ann")], attempt=closing("Ann"))
    assert (await desk.ask(race(CLUES))).status is Status.UNCHECKED


async def test_thinking_harder_goes_on_with_what_the_last_round_broke(desk):
    first = [closing("Dee"), closing("Ben"), closing("Ann")]
    reader = reads(instead={"R1": ["Ben"]})
    desk.script(first=first, checker=search(CLUES), reader=reader, settler=rules("unsure"))
    answer = await desk.ask(race(CLUES), harder=True)
    assert (answer.short, answer.status, len(desk.steps(StepKind.ROUND))) == ("Ann", Status.CODE, 2)
    assert "these clues: Ann finished before Ben" in desk.prompts("first")[2]
    assert not any("did not pass" in prompt for prompt in desk.prompts("checker"))


async def test_thinking_harder_ends_with_the_budget(desk):
    desk.script(first=closing("Dee"), checker=search(CLUES), reader=reads(), settler=rules("unsure"))
    assert (await desk.ask(race(CLUES), harder=True, calls=13)).status is Status.DISPUTED
    assert desk.model.calls == 12


CRON = python("""from croniter import croniter
times = croniter(CANDIDATE, datetime.datetime(2027, 1, 1, 12))
fired = [times.get_next(datetime.datetime) for _ in range(5)]
for each in fired:
    print(f'{each:%a %H:%M}')
result('right', all(each.weekday() < 5 and each.hour == 9 for each in fired))
result('fails on', f'{fired[0]:%a %H:%M}')""")
REGEX = python("result('right', bool(re.fullmatch(CANDIDATE, '12345')) and not re.fullmatch(CANDIDATE, '1234'))")
QUERY = python("""import sqlite3
db = sqlite3.connect(':memory:')
db.executescript('create table t(a); insert into t values (1), (1), (2)')
result('right', db.execute(CANDIDATE).fetchall() == [(2,)])""")


@pytest.mark.parametrize(
    ("reply", "trial"),
    [
        ("```cron\n0 9 * * 1-5\n```", CRON),
        ("Use `0 9 * * 1-5`.\nThe final answer is `0 9 * * 1-5`", CRON),
        ("```regex\n\\d{5}\n```", REGEX),
        ("```sql\nSELECT count(DISTINCT a) FROM t;\n```", QUERY),
    ],
)
async def test_a_cron_line_regex_or_query_is_tried_by_a_checker_that_does_not_see_it(desk, reply, trial):
    desk.script(first=reply, checker=trial)
    answer = await desk.ask("Write it for me.")
    assert (answer.status, desk.tasks) == (Status.CODE, ["first", "checker"])
    assert answer.checks[0].claim not in desk.prompts("checker")[0]
    assert trial is not CRON or "Mon 09:00" in desk.steps(StepKind.CHECKED)[0]


async def test_a_line_that_fails_is_revised_and_tried_again_without_a_call(desk):
    desk.script(first="```cron\n0 9 * * *\n```", checker=CRON, revise="```cron\n0 9 * * 1-5\n```")
    answer = await desk.ask("Weekdays at nine, in cron?")
    assert (answer.text, desk.tasks) == ("```cron\n0 9 * * 1-5\n```", ["first", "checker", "revise"])
    assert "Sat 09:00" in desk.prompts("revise")[0] and answer.status is Status.UNCHECKED


@pytest.mark.parametrize("checker", [closing("`0 9 * * 1-5`"), python("result('right', 1 < 2)")])
async def test_nothing_untried_earns_a_status(desk, checker):
    desk.script(first=closing("`0 9 * * 1-5`"), checker=checker, attempt=closing("`0 9 * * 1-5`"))
    assert (await desk.ask("Weekdays at nine, in cron?")).status is Status.UNCHECKED


async def test_small_talk_has_no_trace_and_a_plan_is_no_part_of_the_draft(desk):
    drafts = []

    class Watcher:
        began = finished = staticmethod(lambda _: None)
        drafted = staticmethod(drafts.append)

    desk.script(first=["Hello!", "<plan>Greet them.</plan>\nHello!"])
    await desk.ask("Hi")
    assert as_shown(desk.solution.steps) == []
    assert (await desk.ask("Hi", observer=Watcher())).text == "Hello!"
    assert drafts and all("Hello!".startswith(draft) for draft in drafts)
