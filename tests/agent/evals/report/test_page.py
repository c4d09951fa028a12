"""The HTML report, in Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from agent.evals.report import write_reports
from agent.evals.types import Transcript
from agent.steps import Step, StepKind
from agent.types import Check, Status, Verdict
from tests.fakes.results import COT, DIRECT, HOSTILE, VOTE, Scripted, hostile_run, make_items

pytestmark = pytest.mark.browser

expect.set_options(timeout=30_000)


RICH = r"""## Working
The share is $\frac{3}{4}$, so it costs $5 and not $6. **营业收入**增长了。
共 88 张发票，合计 29694 元，均价 $\$1{,}250$。
\[ \sum_{i=1}^{n} \sqrt[3]{x_i} \le \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} \]
| Year | Sales |
|---|--:|
| 2030 | `<b>5</b>` |

1. First
   - nested $\nosuchcommand{x}$
2. Second

```python
def total(rows):
    return sum(row.price * row.quantity for row in rows if row.shipped)  # *not* $maths$
```"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser, tmp_path):
    """Opens a run's report. Any error, breach of its content policy or further request fails the test."""
    faults = []

    def show(scripted, language="en", width=1280, **options):
        write_reports(tmp_path, scripted.summary, scripted.entries, language)
        address = (tmp_path / "report.html").as_uri()
        page = browser.new_context(viewport={"width": width, "height": 800}, **options).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url == address or faults.append(request.url))
        page.goto(address)
        return page

    yield show
    for context in browser.contexts:
        context.close()
    assert faults == []


@pytest.fixture
def mixed():
    items = make_items(5, category=["逻辑", "逻辑", "sums", "sums", "sums"])
    return Scripted({DIRECT: "+--!+", COT: "++-+?"}, items).change(3, status=Status.CODE)


@pytest.fixture
def rich(mixed):
    """The second arm's reply to q1 has every kind of markup, and claims."""
    plain = list(mixed.entries())
    checks = (Check("3/4", Verdict.COMPUTED, "3 ÷ 4"), Check("$5", Verdict.WRONG, "It is $7."))
    fault = Check("a share of 2/3", Verdict.WRONG, "3 ÷ 4 = 0.75")
    checking = {"draft": "It has **a share of 2/3**.", "faults": (fault,), "corrections": (("2/3", "3/4"),)}
    steps = (Step(StepKind.ATTEMPT, RICH),)
    plain[3] = (plain[3][0], Transcript(RICH, steps, checks, basis=("Shipped orders only.",), **checking))
    mixed.entries = lambda: plain
    return mixed


def expect_listed(page, ids):
    expect(page.locator(".about")).to_have_text([re.compile(rf"^#{item_id}\b") for item_id in ids])


def listed(page):
    return [about.split()[0].removeprefix("#") for about in page.locator(".about").all_text_contents()]


def test_the_summary_reads_without_javascript(show, mixed):
    page = show(mixed, java_script_enabled=False)
    expect(page.locator(".score")).to_have_text(["60.0% 3/5", "40.0% 2/5"])
    expect(page.locator("#pairs")).to_contain_text("cot · small leads direct · small by 33.3 points on the 3 answers")
    expect(page.get_by_text("need scripts").first).to_be_in_viewport()
    expect(page.locator("#filters")).to_be_hidden()
    expect(page.locator("#record")).to_contain_text("abc123")
    assert page.get_by_role("alert").first.bounding_box()["y"] < page.locator("#scores").bounding_box()["y"]


@pytest.mark.parametrize(
    ("choices", "expected"),
    [
        ({}, ["q0", "q1", "q2", "q3", "q4"]),
        ({"outcome": "Wrong"}, ["q1", "q2"]),
        ({"outcome": "Wrong", "arm": "cot · small"}, ["q2"]),
        ({"outcome": "Errors"}, ["q3"]),
        ({"outcome": "Ungraded"}, ["q4"]),
        ({"outcome": "Arms differ"}, ["q1"]),
        ({"outcome": "Arms differ", "category": "逻辑"}, ["q1"]),
        ({"status": "code"}, ["q1"]),
        ({"right": "Right for cot · small", "wrong": "Wrong for direct · small"}, ["q1"]),
        ({"right": "Right for direct · small", "wrong": "Wrong for cot · small"}, []),
        ({"verdict": "A claim is wrong"}, ["q1"]),
        ({"checking": "Corrected by checking"}, ["q1"]),
        ({"checking": "Not corrected", "arm": "cot · small"}, ["q0", "q2", "q3", "q4"]),
    ],
)
def test_filters(show, rich, choices, expected):
    page = show(rich)
    for name, label in choices.items():
        page.select_option(f"[name={name}]", label=label)
    assert listed(page) == expected
    expect(page.locator("#matches")).to_have_text(f"{len(expected)} / 5")


def test_search_covers_replies_and_traces(show, rich):
    page = show(rich)
    for sought, expected in (
        ("QUESTION 2", ["q2"]),
        ("timed out", ["q3"]),
        ("working of cot on q4", ["q4"]),
        ("营业收入增长", ["q1"]),
        ("shipped 收入", ["q1"]),
        ("逻辑", ["q0", "q1"]),
        ("88张发票", ["q1"]),
        ("29,694", ["q1"]),
        ("1250", ["q1"]),
        ("(.+", []),
    ):
        page.get_by_role("searchbox").fill(sought)
        page.keyboard.press("Enter")
        expect_listed(page, expected)
    expect(page.locator("#nothing")).to_be_visible()


def test_the_address_holds_the_view_and_back_returns_to_the_last(show, mixed):
    page = show(mixed)
    page.select_option("[name=category]", label="逻辑")
    page.get_by_role("searchbox").press_sequentially("reply")
    page.select_option("[name=outcome]", label="Wrong")
    page.get_by_text("#q1").click()

    copy = page.context.new_page()
    copy.goto(page.url)
    expect_listed(copy, ["q1"])
    expect(copy.locator(".reply").first).to_be_visible()
    expect(copy.get_by_role("searchbox")).to_have_value("reply")

    page.go_back()
    expect(page.locator(".item[open]")).to_have_count(0)
    page.go_back()
    expect(page.locator("[name=outcome]")).to_have_value("")
    expect_listed(page, ["q0", "q1"])
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("")
    page.go_back()
    expect(page.locator("#matches")).to_have_text("5 / 5")


def test_the_scores_lead_to_their_items(show, mixed):
    page = show(mixed)
    expect(page.get_by_text("need scripts").first).to_be_hidden()
    for link, expected in (
        (page.get_by_role("link", name="What it got wrong").first, ["q2"]),
        (page.get_by_role("link", name="Right only for cot (1)"), ["q1"]),
        (page.get_by_role("row", name="逻辑").get_by_role("link").first, ["q0", "q1"]),
    ):
        link.click()
        expect_listed(page, expected)
        expect(page.locator("#filters")).to_be_in_viewport()
    expect(page.locator("[name=arm]")).to_have_value("0")


def test_formulas_tables_code_and_claims_are_drawn(show, rich):
    page = show(rich)
    page.get_by_text("#q1").click()
    page.locator(".trace summary").last.click()
    step = page.locator(".steps .text").last
    expect(step.locator("mfrac")).to_have_text("34")
    expect(step.locator("math[display=block] :is(munderover, msubsup, mroot, mtable)")).to_have_count(3)
    expect(step).to_contain_text("so it costs $5 and not $6.")
    expect(step.locator("td")).to_have_text(["2030", "<b>5</b>"])
    expect(step.locator("ol ul code")).to_have_text(r"\nosuchcommand{x}")
    expect(step.locator("pre")).to_contain_text("# *not* $maths$")
    assert step.locator("pre").bounding_box()["width"] > 440
    expect(page.locator(".claims li")).to_have_text(["computed 3/4 3 ÷ 4", "wrong $5 It is $7."])


def test_a_corrected_item_shows_the_old_figure_the_new_one_and_the_evidence(show, rich):
    page = show(rich)
    expect(page.locator(".marks").nth(1).locator(".mark")).to_have_text(["✗ direct", "✓ cot ✎"])
    page.get_by_text("#q1").click()
    expect(page.locator(".corrected")).to_have_count(1)
    expect(page.locator(".changes")).to_have_text("2/3 → 3/4")
    expect(page.locator(".faults")).to_have_text("wrong a share of 2/3 3 ÷ 4 = 0.75")
    expect(page.get_by_text("Shipped orders only.")).to_be_visible()
    page.get_by_text("Draft", exact=True).click()
    expect(page.locator(".draft strong")).to_be_visible()


def replying(text):
    scripted = Scripted({COT: "+"})
    scripted.entries = lambda: [(scripted.results[0], Transcript(text, ()))]
    return scripted


def test_a_formula_with_a_dollar_sign_is_drawn_and_a_long_one_stays_within_its_card(show):
    long = " + ".join(f"x_{{{number}}}" for number in range(60))
    page = show(replying(rf"It is $\$5 \times 2$, or ${long}$, or \[{long}\]"), width=360)
    page.get_by_text("#q0").click()
    expect(page.locator(".reply math").first).to_have_text("$5×2")
    assert page.locator(".reply").evaluate("reply => reply.scrollWidth === reply.clientWidth")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_focus_and_position_follow_a_jump_and_come_back(show, mixed):
    page = show(mixed, width=360)
    for name, section in (("Legend", "#legend"), ("What it got wrong", "#items")):
        link = page.get_by_role("link", name=name).first
        link.focus()
        top = page.evaluate("scrollY")
        page.keyboard.press("Enter")
        expect(page.locator(section)).to_be_focused()
        expect(page.locator(f"{section} h2")).to_be_in_viewport()
        page.go_back()
        expect(link).to_be_focused()
        page.wait_for_function("top => scrollY === top", arg=top)


def test_a_reload_leaves_the_open_item_in_its_place(show):
    page = show(Scripted({COT: "+" * 200}))
    page.get_by_role("button", name="Show more").click()
    page.get_by_text("#q76").click()
    page.reload()
    expect(page.locator(".item[open] > summary")).to_be_focused()
    expect(page.locator(".item[open] .reply")).to_be_in_viewport()
    assert listed(page) == [f"q{number}" for number in range(100)]


@pytest.mark.parametrize("mark", ["$a ", "**a ", "*a ", "\\(", "\\[", "> ", "- ", "|-", " ", "\\boxed{{", "${", "`"])
def test_a_reply_of_unclosed_marks_opens(show, mark):
    page = show(replying(f"|\n{mark * 10_000}x$ end"))
    page.get_by_text("#q0").click()
    expect(page.locator(".foot")).to_contain_text("150 tokens")


def test_a_phone_shows_the_winner_first(show):
    page = show(Scripted({DIRECT: "+-" * 50, COT: "++++-" * 20, VOTE: "+" * 100}), width=360)
    expect(page.locator("#recommendation h2")).to_have_text("Use vote · large.")
    expect(page.locator("#recommendation")).to_contain_text("leads cot · small by 20.0 points: more than noise.")
    expect(page.locator("#recommendation")).to_be_in_viewport(ratio=1)
    expect(page.locator(".score").first).to_have_text("100.0% 100/100")
    expect(page.locator(".score").first).to_be_in_viewport()


def test_it_reads_cold_in_its_own_language(show, mixed):
    page = show(mixed, "zh")
    expect(page.locator(".chart")).to_contain_text("每题的 token 数")
    expect(page.locator("#legend")).to_contain_text("经代码验证")
    expect(page.locator("thead").first).to_have_text("类别 direct cot", use_inner_text=True)
    expect(page.locator(".marks").nth(1).locator(".mark")).to_have_text(["✗ direct", "✓ cot"])


def test_an_item_opens_with_its_arms_side_by_side_and_their_traces(show, mixed):
    page = show(mixed)
    page.get_by_text("#q1").click()
    first, second = page.locator(".arm").nth(0), page.locator(".arm").nth(1)
    expect(first).to_contain_text("Wrong 41")
    expect(second).to_contain_text("Right 42")
    assert first.bounding_box()["y"] == second.bounding_box()["y"]
    expect(second.get_by_text("Working of cot on q1")).to_be_hidden()
    second.get_by_text("Trace").click()
    expect(second.get_by_text("Working of cot on q1")).to_be_visible()


def test_text_stays_text(show):
    page = show(hostile_run())
    page.locator(".item > summary").click()
    expect(page.locator(".arm")).to_have_count(2)
    for part in (".question", ".options li", ".reply", ".trace .text"):
        expect(page.locator(part).first).to_contain_text('</script><!--<script><img src=x onerror="document.title=1">')
    for part in (".answer", ".prediction", ".reason"):
        assert page.locator(part).first.evaluate("(element, text) => element.textContent === text", HOSTILE)
    assert page.title().startswith("</script><!--")
    expect(page.locator("img, #list a")).to_have_count(0)


def test_a_chinese_page_fits_a_phone_in_the_dark(show):
    items = make_items(2, question="x" * 500, category="a_very_long_name_" * 9)
    page = show(Scripted({DIRECT: "+- --", COT: "++ +!"}, items), "zh", width=360, color_scheme="dark")
    page.get_by_text("#q0").click()
    expect(page.get_by_text("标准答案", exact=True)).to_be_visible()
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 15, 16)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_huge_run_draws_a_page_at_a_time_and_opens_its_last_trace(show):
    page = show(Scripted({COT: "+" * 25_599 + "-"}))
    expect(page.locator("#matches")).to_have_text("25,600 / 25,600")
    page.get_by_role("button", name="Show more").click()
    assert listed(page) == [f"q{number}" for number in range(100)]
    page.select_option("[name=outcome]", label="Wrong")
    page.get_by_text("#q25599").click()
    expect(page.locator(".reply")).to_have_text("Reply of cot on q25599, repeat 0")
    page.goto(page.url.partition("#")[0] + "#item=q20000")
    expect(page.locator(".reply")).to_have_text("Reply of cot on q20000, repeat 0")
