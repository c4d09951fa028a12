"""Checking anyone's text: `/check`, Slack's shortcut and `mullover check`."""

from bots.slack.checking import SHORTCUT
from tests.fakes.model import Call, offered, prompt_of
from tests.fakes.readings import claim, reads
from tests.harness import mullover, settled

SLIPPED = "Net is 3 × $399.50 = $1,198.50, and VAT is 20% of $1,198.50 = $293.70."
GROUP = -100


def attentive(body):
    if offered(body):
        return Call("python", {"code": "result('net', 3 * 399.5, 'USD')\nresult('VAT', 3 * 399.5 * 0.2, 'USD')"})
    return reads(claim("Net $", by=["R1", "R2"]), claim("rent", by="The"))(prompt_of(body))


async def test_a_colleagues_slip_is_named_on_both_platforms(world):
    world.model.script = attentive
    async with world.serving():
        said = world.telegram.say(SLIPPED, user=7, chat=GROUP)
        on_telegram = await world.on_telegram("/check", chat=GROUP, reply_to=said)
        world.slack.shortcut(SHORTCUT, "C1", thread := world.slack.say(SLIPPED, user="U2"))
        on_slack = await settled(lambda: world.slack.messages("C1", thread))

    for reply in (on_telegram, on_slack):
        assert "$293.70, wrong" in reply.text.replace("*", "") and "$239.70" in reply.text
        assert not {"Think harder", "👍"} & set(reply.buttons)
    assert "⚠️" in on_telegram.text


async def test_a_text_is_checked_against_its_file_and_does_not_vouch_for_itself(world):
    lease = ("lease.txt", b"The monthly rent is $4,250. The deposit is $8,100.")
    world.model.script = attentive
    async with world.serving():
        await world.on_telegram("/check The rent is $4,520 and the deposit $8,100.", document=lease)
        again = await world.on_telegram("/check The rent is $4,520 and the deposit $8,100.")
    assert "$4,520, not confirmed" in again.text and "$8,100, given" in again.text and "✅" not in again.text


async def test_a_check_needs_a_text_access_and_budget(world):
    world.model.script = attentive
    async with world.serving(MULLOVER_USER_DAILY_TOKENS="1"):
        assert "Write the text after /check" in (await world.on_telegram("/check")).text
        assert "telegram:7" in (await world.on_telegram(f"/check {SLIPPED}", user=7)).text
        assert not world.model.calls
        await world.on_telegram(f"/check {SLIPPED}")
        assert "budget" in (await world.on_telegram(f"/check {SLIPPED}")).text


async def test_by_code_alone_no_model_is_needed_and_a_wrong_figure_is_no_failure(world, tmp_path):
    (reply := tmp_path / "reply.md").write_text(SLIPPED, "utf-8-sig")
    asked = ("--question", "Add 20% VAT to 3 chairs at $399.50.")
    result = (await mullover("check", reply, *asked, "--code-only", "--json", env=world.env)).json

    verdicts = {check["claim"]: check["verdict"] for check in result["checks"]}
    assert (verdicts["$399.50"], verdicts["$1,198.50"], verdicts["$293.70"]) == ("given", "computed", "wrong")
    assert (result["status"], result["usage"]["calls"], world.model.paths) == ("disputed", 0, [])

    missing = await mullover("check", tmp_path / "none.md", "--code-only", env=world.env)
    assert (missing.code, "Check the path" in missing.err) == (1, True)


async def test_a_right_text_is_borne_out_by_a_program(world):
    world.model.script = attentive
    asked = ("--question", "Add 20% VAT to 3 chairs at $399.50. Give net and VAT.")
    finished = await mullover("check", "-", *asked, "--json", env=world.env, stdin="Net $1,198.50, VAT $239.70")
    assert finished.json["status"] == "code"
    assert not any("239.70" in prompt_of(body) for body in world.model.requests if offered(body))
