"""Checking anyone's text: `/check`, Slack's shortcut and `mullover check`."""

import io

from pptx import Presentation

from bots.slack.incoming.checking import SHORTCUT
from tests.fakes.files import SCAN, paragraph, pdf, word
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


LEASE = b"The monthly rent is $4,250. The deposit is $8,100."


def deck(*titles):
    slides = Presentation()
    for title in titles:
        slides.slides.add_slide(slides.slide_layouts[5]).shapes.title.text = title
    slides.save(saved := io.BytesIO())
    return saved.getvalue()


async def test_a_deck_is_checked_against_the_other_files_and_each_doubt_has_its_place(world):
    slides = deck("The rent is $4,250.", "Next year's rent is $4,520.")
    world.model.script = attentive
    async with world.serving():
        first = await world.on_slack("/check", files={"deck.pptx": slides, "lease.txt": LEASE})
        named = await world.on_slack("/check deck.pptx", files={"lease.txt": LEASE, "deck.pptx": slides})
        await world.on_telegram("请记住", document=("lease.txt", LEASE))
        alone = await world.on_telegram("/check", document=("deck.pptx", slides))
        table = await world.on_slack("/check", files={"rents.csv": b"flat,rent\n1,4250\n"})

    for text in (first.text.replace("*", ""), named.text.replace("*", "")):
        assert "$4,520 (slide 2), not confirmed" in text and "$4,250 (slide 1), given" in text
        assert "deck.pptx is what was checked" in text
    assert "$4,520（第 2 张幻灯片），未能确认" in alone.text and "$4,250（第 1 张幻灯片），已给出" in alone.text
    assert "None of these files is a document" in table.text


async def test_the_command_says_where_and_passes_over_what_is_struck_out(world):
    struck = "<w:r><w:rPr><w:strike/></w:rPr><w:t>9,900</w:t></w:r><w:r><w:t>8,100</w:t></w:r>"
    offer = paragraph("Rent $4,520") + paragraph("Deposit", '<w:outlineLvl w:val="0"/>') + f"<w:p>{struck}</w:p>"
    files = {"lease.txt": LEASE, "offer.docx": word(offer), "offer.pdf": pdf("Rent $4,250", SCAN, "Again $4,250")}
    for name, content in files.items():
        (world.folder / name).write_bytes(content)

    async def checks(name):
        done = await mullover("check", name, "--file", "lease.txt", "--code-only", "--json", env=world.env)
        return [(each["claim"], each["verdict"], each["where"]) for each in done.json["checks"]]

    assert await checks("offer.docx") == [
        ("$4,520", "unconfirmed", "paragraph 1"),
        ("8,100", "given", "section “Deposit”"),
    ]
    assert await checks("offer.pdf") == [
        *(("$4,250", "given", "page 1"), ("$4,250", "given", "page 3"), ("a picture", "unconfirmed", "page 2"))
    ]
