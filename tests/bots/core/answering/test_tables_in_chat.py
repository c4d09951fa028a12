"""A workbook's way through a conversation."""

from dataclasses import replace

from bots.core.answering import question
from tests.fakes.files import workbook
from tests.fakes.model import Call, checking, is_check, offered, prompt_of, results_of

SOUND = [("Line", "EUR"), ("Pay", 500), ("Bonus", 100), ("Subtotal", 600), ("Rent", 250), ("Total", 850)]
UNSOUND = [*SOUND[:-1], ("Total", 800)]


def summing(table):
    """An author and a checker that both add up this table."""
    expression = f"int(tables[{table!r}]['EUR'].sum())"

    def script(body):
        if is_check(body):
            return checking(body, expression)
        if results := results_of(body):
            return f"The costs are {results[0]}.\n\nThe final answer is {results[0]}"
        return Call("python", {"code": f"print({expression})"})

    return script


async def test_only_a_table_that_was_used_and_does_not_tie_bars_the_tick(world):
    files = {"a.xlsx": workbook(Good=SOUND, Bad=UNSOUND)}
    async with world.serving():
        world.model.script = summing("a.xlsx/Good")
        first = await world.on_slack("What do the costs come to?", files=files)
        world.model.script = summing("a.xlsx/Bad")
        second = await world.on_slack("And on the other sheet?", thread=first.thread)

    assert ("850" in first.text, "✅" in first.text, "B6" in first.text) == (True, True, False)
    assert "✅" not in second.text
    assert "the total in B6 is 800, but B2:B5 adds up to 850" in second.text


async def test_a_table_that_an_earlier_release_stored_works_in_a_follow_up(world, monkeypatch):
    brief = question.brief

    async def as_it_was(*arguments):
        briefing = await brief(*arguments)
        line = "pd.read_excel('a.xlsx')"
        files = (replace(file, text=f"df = {line}", loading=(line,), tables=()) for file in briefing.files)
        return replace(briefing, files=tuple(files))

    monkeypatch.setattr(question, "brief", as_it_was)
    async with world.serving():
        await world.on_telegram("Hello", document=("a.xlsx", workbook(S=SOUND)))
        world.model.script = summing("a.xlsx")
        reply = await world.on_telegram("What do the costs come to?")

    assert ("850" in reply.text, "✅" in reply.text, "read_excel" in world.last_prompt) == (True, True, False)


async def test_what_the_author_made_is_there_for_it_and_for_follow_ups_but_not_for_the_checker(world):
    look = Call("python", {"code": "import os\nprint([open(name).read() for name in os.listdir()])"})
    seen = {}

    def script(body):
        who = "checker" if is_check(body) else "follow-up" if "Again" in prompt_of(body) else "author"
        steps = [Call("python", {"code": "open('kept.txt', 'w').write('pears')"})] * (who == "author") + [look]
        if offered(body) and len(results_of(body)) < len(steps):
            return steps[len(results_of(body))]
        seen.setdefault(who, results_of(body)[-1:])
        return "Done."

    world.model.script = script
    async with world.serving():
        await world.on_telegram("Make a file")
        await world.on_telegram("Again")

    assert seen == {"author": ["['pears']"], "checker": ["[]"], "follow-up": ["['pears']"]}
