import pytest

from agent.strategies import STRATEGIES
from tests.fakes.model import Call, Failure, Reply
from tests.fakes.search import FakeSearch
from tests.harness import NEW_INTERPRETER, mullover


async def test_ask_prints_json_alone_on_standard_output_and_its_steps_on_standard_error(world):
    world.model.script = [
        Reply("六七四十二。\n最终答案是 42", thinking="hmm"),
        Call("python", {"code": "result(1, 6 * 7)"}),
        '{"none": [1, 2]}',
    ]
    finished = await mullover("ask", "6 乘以 7 是多少？", "--json", env=world.model.environment | NEW_INTERPRETER)

    result = finished.json
    assert (result["answer"], result["status"]) == ("42", "code")
    assert result["text"] == "**42**\n\n六七四十二。"
    assert [step["kind"] for step in result["steps"]][:3] == ["thinking", "attempt", "program"]
    assert result["usage"] | {"calls": 3, "input_tokens": 30, "output_tokens": 15} == result["usage"]
    assert result["seconds"] > 0
    assert "3. 核对程序" in finished.err


async def test_ask_reads_a_windows_env_file_and_prints_a_models_words_as_text(world, tmp_path):
    lines = [f"{name}={value}" for name, value in world.model.environment.items()]
    (tmp_path / ".env").write_bytes("\r\n".join([*lines, "PORT=", "MULLOVER_STRATEGY=cot"]).encode("utf-8-sig"))
    world.model.script = ["[bold]\x1b[2J The final answer is 42."]
    finished = await mullover("ask", "-", stdin="What is 6 times 7?")

    assert finished.out.startswith("[bold]")
    assert "\x1b" not in finished.out + finished.err
    assert "Not checked" in finished.out


async def test_help_loads_nothing_but_the_commands_and_names_every_strategy():
    finished = await mullover("--help", env={"PYTHONPROFILEIMPORTTIME": "1"})

    assert "typer" in finished.err and "pydantic" not in finished.err and "agent.strategies" not in finished.err
    assert ", ".join(STRATEGIES) in " ".join((await mullover("ask", "--help")).out.split())


async def test_chat_follows_up_takes_commands_and_shows_the_trace(world):
    lines = "A crate holds 18 jars\nAnd five?\n/trace\n/new\nAnd six?\n"
    finished = await mullover("chat", env=world.env, stdin=lines)

    assert finished.code == 0, finished.err
    assert ["18 jars" in str(request) for request in world.drafts] == [True, True, False]
    assert "How it was checked" in finished.out
    assert not (world.folder / "data").exists()


@pytest.mark.parametrize(
    ("arguments", "env", "advice"),
    [
        (["ask", "Why?"], {}, "LLM_API_KEY"),
        (["ask", "Why?", "--strategy", "guess"], {}, "direct, cot"),
        (["ask", "Why?"], {"MULLOVER_ADMINS": "42"}, "MULLOVER_ADMINS: write an id with its platform"),
        (["ask", "Why?"], {"LLM_EXTRA_BODY": "{oops"}, "LLM_EXTRA_BODY: write a JSON object"),
        (["serve"], {"LLM_BASE_URL": "", "LLM_MODEL": "", "LLM_API_KEY": ""}, "LLM_PROVIDER=embedded"),
        (["serve"], {"TELEGRAM_BOT_TOKEN": "", "SLACK_BOT_TOKEN": ""}, "No platform is set"),
        (["serve"], {"TELEGRAM_BOT_TOKEN": "123456:not-the-token"}, "TELEGRAM_BOT_TOKEN"),
        (["serve"], {"DATABASE_URL": "mysql://me:hunter2@db/x"}, "DATABASE_URL must look like"),
        (["backup", "copy.db"], {}, "There is no mullover.db"),
    ],
)
async def test_a_failure_is_one_message_that_says_what_to_do(world, arguments, env, advice):
    world.model.script = [Failure(401, {"error": {"message": "Bad key sk-fake-key"}})]
    finished = await mullover(*arguments, env=world.env | env)

    assert finished.code == 1
    assert advice in finished.err
    assert finished.out == ""
    assert not any(word in finished.err for word in ("Traceback", "sk-fake-key", "hunter2", "not-the-token"))


async def test_doctor_passes_a_sound_installation_and_says_how_to_mend_a_broken_one(world):
    async with FakeSearch(status=403) as search:
        world.model.listing, world.model.transcripts = [{"id": "fake", "context_length": 64_000}], [""]
        sound = await mullover("doctor", env=world.env | {"MULLOVER_TRANSCRIBER": "whisper-1"})
        world.model.script = [Failure(402)]
        world.slack.scopes.discard("files:read")
        broken = await mullover("doctor", env=world.env | search.environment | {"MULLOVER_DATA_DIR": "/dev/null/data"})

    assert sound.code == 0, sound.out
    assert "privacy" in sound.out.lower()
    in_force = ("64,000 tokens (as the provider lists", "no images (assumed; LLM_VISION", "whisper-1 takes recordings")
    assert all(words in sound.out for words in in_force)
    failures = "\n".join(line for line in broken.out.splitlines() if line.startswith("FAIL"))
    assert broken.code == 1
    assert all(cause in failures for cause in ("Model fake", "search.formats", "MULLOVER_DATA_DIR", "files:read"))
