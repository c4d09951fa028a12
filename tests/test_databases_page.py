"""docs/databases.md, followed on the real DBHub and PostgreSQL."""

import os
import re
import shlex

import psycopg
import pytest

from agent.prompts import texts
from tests.fakes.loopback import eventually
from tests.fakes.model import Call, offered, prompt_of, results_of
from tests.fakes.readings import agreeing, rules
from tests.harness import ROOT, mullover
from tests.warehouse import SQL, following_the_page

pytestmark = pytest.mark.dbhub

# 900 orders in March, of which 29 are on its last day.
ORDERS = """CREATE TABLE orders AS
SELECT n AS id, DATE '2026-03-01' + n % 31 AS day, (1000 + n)::numeric AS cents FROM generate_series(1, 900) n"""
MARCH = f"{sum(range(1001, 1901)) / 100:,.2f}"
ROWS = "SELECT day, cents FROM orders\nWHERE day >= '2026-03-01' AND day < '{end}'"
SUM = "SELECT sum(cents) AS cents FROM orders WHERE date_trunc('month', day) = '2026-03-01'"
CHART = """import matplotlib.pyplot as plt
rows = tables["{table}"]
rows.groupby("day")["cents"].sum().plot()
plt.savefig("revenue.png")
print(f"revenue: {{rows['cents'].sum() / 100:,.2f}}")"""
WHY = "The first query ended a day early."


def analysts(*ends):
    """An author that fetches March's rows up to each of these days in turn, and a checker that has them added up."""

    def script(body):
        task, last = body["messages"][0]["content"], body["messages"][-1]
        if task.startswith(texts.READER):
            return agreeing(prompt_of(body))
        if task.startswith(texts.SETTLER):
            assert SUM in prompt_of(body) and ROWS.format(end=ends[0]) in prompt_of(body)
            return rules("reply", why=WHY)
        if SQL not in offered(body):
            return "I cannot reach the orders."
        is_checker = task.startswith(texts.CHECKER)
        if last["role"] == "user":
            return Call(SQL, {"sql": SUM if is_checker else ROWS.format(end=ends[len(results_of(body)) // 2])})
        if table := re.search(r'tables\["(\w+)"\]', last["content"]):
            handing_back = f"result('revenue', tables['{table[1]}']['cents'][0] / 100)"
            return Call("python", {"code": handing_back if is_checker else CHART.format(table=table[1])})
        revenue = re.search(r"revenue: (\S+)", last["content"])[1]
        return f"Revenue was **{revenue}**.\n\nThe final answer is {revenue}"

    return script


@pytest.fixture
def shop(postgres_url, tmp_path, world):
    with psycopg.connect(postgres_url, autocommit=True) as database:
        database.execute(ORDERS)
    with following_the_page(postgres_url, tmp_path):
        yield


@pytest.mark.usefixtures("shop")
async def test_its_commands_give_a_checked_answer_from_an_account_that_only_reads(world):
    world.model.script = analysts("2026-04-01")
    page = (ROOT / "docs/databases.md").read_text("utf-8")
    doctor, asking = (shlex.split(line) for line in re.findall(r"^mullover (.*)", page, re.MULTILINE))
    assert "execute_sql" in (await mullover(*doctor, env=world.env)).out
    answered = await mullover(*asking, env=world.env)
    assert MARCH in answered.out and "✅" in answered.out
    assert "a-password" not in f"{answered} {world.model.requests}"
    with psycopg.connect(os.environ["SHOP_DSN"]) as reader, pytest.raises(psycopg.errors.InsufficientPrivilege):
        reader.execute("DELETE FROM orders")


@pytest.mark.usefixtures("shop")
async def test_only_the_named_channel_gets_a_checked_figure_and_a_chart(world):
    question = "What was our revenue in March 2026? Chart it by day."
    world.model.script = analysts("2026-03-31", "2026-04-01")
    async with world.serving():
        reply = await world.on_slack(question, channel="C0123")
        assert MARCH in reply.text and "✅" in reply.text and WHY in reply.text
        await eventually(lambda: world.slack.files)
        world.slack.press(reply, "Full trace")
        trace = str(await eventually(lambda: world.slack.modals))
        assert "date_trunc" in trace and "2026-04-01" in trace

        elsewhere = await world.on_slack(question, channel="C2")
        assert "cannot reach" in elsewhere.text and "✅" not in elsewhere.text
    assert [(file.channel, file.content[1:4]) for file in world.slack.files] == [("C0123", b"PNG")]
