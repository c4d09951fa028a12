"""The HTML report, in Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from agent.evals.report import write_reports
from agent.types import Status
from tests.fakes.results import COT, DIRECT, HOSTILE, Scripted, hostile_run, make_items

pytestmark = pytest.mark.browser

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser, tmp_path):
    """Opens a run's report. Any error, breach of its content policy or further request fails the test."""
    faults = []

    def show(scripted, language="en", width=1280, **options):
        write_reports(tmp_path, scripted.summary, scripted.items, scripted.entries, language)
        address = (tmp_path / "report.html").as_uri()
        page = browser.new_page(viewport={"width": width, "height": 800}, **options)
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


def listed(page):
    return [about.split()[0].removeprefix("#") for about in page.locator(".about").all_text_contents()]


def test_the_summary_reads_without_javascript(show, mixed):
    page = show(mixed, java_script_enabled=False)
    expect(page.locator(".score")).to_have_text(["40.0% 2/5", "60.0% 3/5"])
    expect(page.locator("#pairs")).to_contain_text("B leads A by 20.0 points: this could be noise")
    expect(page.locator("#record")).to_contain_text("abc123")
    assert page.get_by_role("alert").first.bounding_box()["y"] < page.locator("#scores").bounding_box()["y"]


@pytest.mark.parametrize(
    ("choices", "expected"),
    [
        ({}, ["q0", "q1", "q2", "q3", "q4"]),
        ({"outcome": "Wrong"}, ["q1", "q2"]),
        ({"outcome": "Wrong", "arm": "B cot · small"}, ["q2"]),
        ({"outcome": "Errors"}, ["q3"]),
        ({"outcome": "Ungraded"}, ["q4"]),
        ({"outcome": "Arms differ"}, ["q1", "q3", "q4"]),
        ({"outcome": "Arms differ", "category": "逻辑"}, ["q1"]),
        ({"status": "code"}, ["q1"]),
    ],
)
def test_filters(show, mixed, choices, expected):
    page = show(mixed)
    for name, label in choices.items():
        page.select_option(f"[name={name}]", label=label)
    assert listed(page) == expected
    expect(page.locator("#matches")).to_have_text(f"{len(expected)} / 5")


def test_search(show, mixed):
    page = show(mixed)
    for sought, expected in (("QUESTION 2", ["q2"]), ("timed out", ["q3"]), ("(.*", [])):
        page.get_by_role("searchbox").fill(sought)
        page.keyboard.press("Enter")
        assert listed(page) == expected
    expect(page.locator("#nothing")).to_be_visible()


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
    for part in (".question", ".options li", ".answer", ".prediction", ".reason", ".reply", ".trace .text"):
        assert page.locator(part).first.evaluate("(element, text) => element.textContent === text", HOSTILE)
    assert page.title().startswith("</script><!--")
    expect(page.locator("img")).to_have_count(1)


def test_a_chinese_page_fits_a_phone_in_the_dark(show):
    items = make_items(2, question="x" * 500, category="a_very_long_name_" * 9)
    page = show(Scripted({DIRECT: "+- --", COT: "++ +!"}, items), "zh", width=360, color_scheme="dark")
    page.get_by_text("#q0").click()
    expect(page.get_by_text("标准答案")).to_be_visible()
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
