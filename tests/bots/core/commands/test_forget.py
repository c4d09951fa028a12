import asyncio

from agent.materials.files import id_of
from bots.service import erasing
from storage.store import open_store
from tests.fakes.loopback import eventually
from tests.harness import ADMIN, Gate, settled


def on_disk(world):
    return b"".join(path.read_bytes() for path in (world.folder / "data").glob("*.db*"))


async def forget(world, command="/forget", user=42):
    request = await world.on_telegram(command, user=user)
    await world.toast(request, "Erase it all", user=user)
    await eventually(lambda: request.text.startswith("Erased."))
    return request.text


async def test_forget_leaves_no_word_of_the_person_on_disk_and_keeps_everyone_elses(world):
    world.model.script = lambda body: "The final answer is marmalade." if "quince" in str(body) else "Noted."
    async with world.serving(MULLOVER_ALLOW="telegram:42,telegram:-5"):
        await world.on_telegram("/instructions Call me quincemaster")
        await world.on_telegram("Read this", document=("quince.txt", b"quince recipe"))
        await world.toast(await world.on_telegram("/ask What is made of quince?", chat=-5), "👍", user=7)
        await world.on_telegram("/team accept 1", user=ADMIN)
        await world.on_telegram("/eval team", user=ADMIN)
        await eventually(lambda: any(file.name.endswith("results.csv") for file in world.telegram.files(ADMIN)))
        await world.on_slack("Tell me of rhubarb")
        assert b"quince" in on_disk(world)

        await forget(world)

        assert b"quince" not in on_disk(world)
        assert b"marmalade" not in on_disk(world)
        assert b"rhubarb" in on_disk(world)


async def test_forget_stops_a_running_question_and_does_not_renew_a_budget(world_on_each_database):
    world = world_on_each_database
    async with world.serving(MULLOVER_USER_DAILY_TOKENS="100"):
        await world.on_telegram("First")
        world.model.script = Gate()
        world.telegram.say("Second")
        await eventually(lambda: world.model.in_flight)
        await forget(world)
        await eventually(lambda: world.telegram.messages()[1].text == "Stopped.")

        assert "Today: 2 calls" in (await world.on_telegram("/usage")).text


async def test_forget_takes_files_and_words_out_of_colleagues_questions_and_says_what_remains(world):
    world.model.script = lambda body: "Of quince." if "quince" in str(body) else "Noted."
    slack, common = world.slack, ("common.txt", b"rhubarb")
    async with world.serving(MULLOVER_ALLOW="telegram:-5,telegram:42"):
        root = slack.say("See this", files={"a.txt": b"quince recipe"})
        await world.on_slack("Sum it up", thread=root, user="U2")
        await world.on_slack("Again, medlar", thread=root, user="U2")
        slack.command("mullover", "Tell me of quince")
        await world.on_slack("Go on", thread=(await settled(lambda: slack.messages("C1"))).ts, user="U2")
        said = world.telegram.say("quince jam", chat=-5, document=("b.txt", b"quince jelly"))
        await world.on_telegram("/ask Sum it up", chat=-5, user=7, reply_to=said)
        for user in (42, ADMIN):
            await world.on_telegram("Read this", user=user, document=common)

        assert "someone else sent too" not in await forget(world, "/forget slack:U1", user=ADMIN)
        assert "until those are erased: 1." in await forget(world)

        assert b"quince" not in on_disk(world)
        assert (b"medlar" in on_disk(world), b"rhubarb" in on_disk(world)) == (True, True)


async def test_a_process_with_another_data_folder_drops_its_copies_too(world_on_each_database, store, monkeypatch):
    world = world_on_each_database
    monkeypatch.setattr("bots.serve.COPIES_SECONDS", 0.05)
    async with world.serving():
        await world.on_telegram("Read this", document=("quince.txt", b"quince recipe"))
        copy = await store.files.path(id_of(b"quince recipe"))
        async with open_store(store.database.url, world.folder / "elsewhere") as other_process:
            await erasing.forget(other_process, "telegram:42")

        await eventually(lambda: not copy.exists())


async def test_only_an_admin_forgets_someone_else(world):
    async with world.serving():
        await world.on_slack("Tell me of rhubarb")
        assert "Only admins" in (await world.on_telegram("/forget slack:U1")).text
        await forget(world, "/forget slack:U1", user=ADMIN)

        assert b"rhubarb" not in on_disk(world)


async def test_retention_erases_by_age(world):
    async with world.serving():
        await world.on_telegram("Tell me of rhubarb")
    async with world.serving(MULLOVER_RETENTION_DAYS="1"):
        await world.on_telegram("And more?")
        assert "rhubarb" in world.last_prompt
    await asyncio.sleep(0.1)
    async with world.serving(MULLOVER_RETENTION_DAYS="0.000001"):
        await eventually(lambda: b"rhubarb" not in on_disk(world))
