import pytest

from bots.doctor import _examine
from bots.settings import Settings
from tests.agent.tools.test_outside import listing, reading
from tests.fakes.mcp_server import hand_written
from tests.fakes.model import Failure, offered


@pytest.fixture
def examine(world):
    async def examine(**env):
        env = world.env | {"MULLOVER_SANDBOX": "monty"} | env
        settings = Settings(**{name.lower(): value for name, value in env.items() if value})
        findings = [finding async for finding in _examine(settings)]
        return [{each.subject: each.detail for each in findings if each.ok is ok} for ok in (True, False)]

    return examine


async def test_a_model_that_greets_but_fails_a_question_is_not_ok(world, examine):
    world.model.script = lambda body: Failure(400, {"error": {"message": "Too odd"}}) if offered(body) else "ready"
    _, failed = await examine()
    assert "Too odd" in failed["Model fake"]


async def test_a_checker_that_fails_is_not_passed_over(world, examine):
    def script(body):
        fails = body["model"] == "second" and "ready" not in str(body)
        return Failure(400, {"error": {"message": "Too odd"}}) if fails else "The final answer is 39,246.34."

    world.model.script = script
    _, failed = await examine(MULLOVER_CHECKER="second")
    assert "Too odd" in failed["Model fake"]


async def test_openai_is_asked_with_chats_tools_and_a_refused_one_is_named(world, examine):
    refusal = Failure(400, {"error": {"message": "Invalid schema for function 'desk__odd'."}})
    world.model.rules.reasons = True
    world.model.script = lambda body: refusal if "desk__odd" in offered(body) else "Hello."
    async with hand_written([reading("fine"), reading("odd")], {}) as url:
        listing(desk={"url": url})
        passed, failed = await examine(LLM_PROVIDER="openai")
    assert not failed
    assert passed["Model fake"].count("desk__") == passed["Model fake"].count("desk__odd") == 1
    assert any({"python", "desk__fine"} <= set(offered(body)) for body in world.model.requests)
    assert world.model.to_responses


@pytest.mark.parametrize(
    ("env", "subject", "advice"),
    [
        ({"MULLOVER_ADMINS": "telegram:1"}, "Slack admins", "MULLOVER_ADMINS"),
        ({"MULLOVER_DAILY_COST": 5}, "Model fake", "input_price"),
        ({"LLM_BASE_URL": "", "LLM_MODEL": "", "LLM_API_KEY": ""}, "Model embedded", "No model is set"),
    ],
)
async def test_what_serve_could_not_work_with_is_not_ok(examine, env, subject, advice):
    _, failed = await examine(**env)
    assert list(failed) == [subject]
    assert advice in failed[subject]
