import unicodedata
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from agent.evals.comparison import compare_runs
from agent.evals.report import changes, figures, scores
from agent.evals.types import Arm
from agent.text.money import money
from agent.types import Usage
from tests.fakes.results import COT, DIRECT, VOTE, Scripted, hostile_run, make_items

LANGUAGES = ("en", "zh")


def whole(summary, language):
    return scores(summary, language).whole


def table_lines(markdown):
    fences = [token.content for token in MarkdownIt().parse(markdown) if token.type == "fence"]
    return [line for fence in fences for line in fence.splitlines()]


def rows(markdown):
    return [" ".join(line.split()) for line in table_lines(markdown)]


def columns(line):
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in line)


def test_one_arm_shows_its_score_beside_its_cost():
    items = make_items(4, category=["sums", "logic", "logic", "logic"], difficulty=["hard", "easy"] * 2)
    text = whole(Scripted({COT: "+++-"}, items).change_all(usage=Usage(1, 900, 100, cost=0.001)).summary, "en")
    assert "cot · small: **3/4** (75.0%) · $0.004" in unescape(text)
    assert "it would likely score between 30% and 95%." in text
    assert rows(text) == [
        *("Category Right %", "logic 2/3 67%", "sums 1/1 100%"),
        *("Score 75.0%", "95% CI 30.1-95.4%", "Tokens 4k", "Cost $0.004", "Errors 0", "Median 2.0s", "p95 2.0s"),
        *("Difficulty Right %", "easy 1/2 50%", "hard 2/2 100%"),
        *("Status Right %", "unchecked 3/4 75%"),
    ]


def test_many_errors_are_announced_before_the_score():
    text = whole(Scripted({DIRECT: "+" * 10, COT: "+++++++!!!"}).summary, "en")
    assert text.index("Many requests failed in run 7: 3 of 10 for cot · small.") < text.index("10/10")


def test_a_rare_error_is_shown_without_a_warning():
    text = whole(Scripted({COT: "+" * 49 + "!"}).summary, "en")
    assert "⚠️" not in text
    assert "errors: 1" in text and "The model timed out." in text


def test_many_ungraded_answers_are_announced():
    text = whole(Scripted({COT: "++??"}).summary, "en")
    assert "could not be graded in run 7: 2 of 4." in text
    assert "Ungraded 2" in rows(text)


def test_an_unfinished_run_says_so_first():
    text = whole(Scripted({DIRECT: "-++.", COT: "++..", VOTE: "...."}).summary, "en")
    assert text.index("unfinished: these scores cover 5 of 12 answers") < text.index("2/3")
    assert "B leads A by 50.0 points on the 2 answers that both gave" in text
    assert "vote · large: no answers yet" in text


@pytest.mark.parametrize(
    ("first", "second", "language", "finding"),
    [
        ("-" * 12, "+" * 12, "en", "B leads A by 100.0 points: more than noise."),
        ("+++-", "+---", "en", "A leads B by 50.0 points: this could be noise."),
        ("+-", "-+", "en", "A and B score the same."),
        ("-" * 6, "+" * 6, "zh", "B 比 A 高 100.0 个百分点：差异超出随机波动。"),
    ],
)
def test_differences_are_put_in_plain_words(first, second, language, finding):
    assert finding in whole(Scripted({DIRECT: first, COT: second}).summary, language)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_scores_of_many_arms_fit_a_screen_with_one_sentence_on_noise(language):
    marks = {Arm("cot", f"m{n}"): "+" * n + "-" * (9 - n) for n in range(9)}
    summary = Scripted(marks, make_items(9, category=list("abcdefghi"))).summary
    said = scores(summary, language, change=compare_runs(summary, summary))

    assert sum(max(1, -(-columns(line) // 42)) for line in said.text.splitlines()) <= 20
    assert said.text.count("noise") + said.text.count("随机波动") == 1
    assert said.text.index("m8") < said.text.index("m7") and "m0" not in said.text and "m0" in said.whole
    assert "p =" not in said.whole


def test_a_few_wrong_answers_come_from_the_weakest_categories_of_the_best_arm():
    items = make_items(8, category=list("aaabbbcc"))
    sections = dict(scores(Scripted({DIRECT: "-" * 8, COT: "+--+-+--"}, items).summary, "en").sections)

    assert [row[0] for row in rows(sections["Categories, weakest first"])[1:]] == ["c", "a", "b"]
    assert unescape(sections["Some wrong answers"]).split("\n\n") == [
        f"#q{number} Question {number}\n- Answered: **B** 41\n- Expected: 42" for number in (6, 1, 4)
    ]


def test_a_real_fall_from_the_earlier_run_is_not_left_collapsed():
    before, after = (Scripted({DIRECT: marks * 12, COT: "+" * 12}, id=6).summary for marks in "+-")
    assert "Since run 6, direct · small: 100.0% → 0.0%" in scores(after, "en", change=compare_runs(before, after)).text


def test_repeats_show_their_spread():
    assert "Repeats scored 50.0% to 100.0%" in whole(Scripted({COT: "++ +-"}).summary, "en")


def test_only_the_weakest_of_very_many_categories_are_listed():
    items = make_items(200, category=[f"topic {n}" for n in range(200)])
    text = whole(Scripted({COT: "+" * 199 + "-"}, items).summary, "en")
    listed = [row for row in rows(text) if row.startswith("topic")]
    assert listed[:3] == ["topic 199 0/1 0%", "topic 0 1/1 100%", "topic 1 1/1 100%"]
    assert "weakest 15 of 200" in text


@given(
    st.lists(st.text("ab `\n\t语义干扰", min_size=1, max_size=50), min_size=3, max_size=3),
    st.lists(st.text("+-?!.", min_size=3, max_size=3), min_size=1, max_size=9),
    st.integers(0, 10**10),
    st.sampled_from(LANGUAGES),
)
def test_tables_fit_a_phone(categories, marks, tokens, language):
    arms = {Arm("cot", f"m{n}"): row for n, row in enumerate(marks)}
    scripted = Scripted(arms, make_items(3, category=categories))
    scripted.change_all(usage=Usage(1, tokens, cost=tokens / 1e7))
    lines = table_lines(whole(scripted.summary, language))
    assert bool(lines) == bool(scripted.results)
    assert all(columns(line) <= 34 for line in lines)


def test_chinese_rows_line_up_with_english_ones():
    items = make_items(2, category=["语义干扰", "logic"])
    lines = table_lines(whole(Scripted({COT: "+-"}, items).summary, "zh"))
    assert len({columns(line) for line in lines if line.startswith(("类别", "语义", "logic"))}) == 1


@pytest.mark.parametrize("language", LANGUAGES)
def test_names_stay_text(language):
    summary = hostile_run().summary
    for text in (
        whole(summary, language),
        changes(compare_runs(Scripted({COT: "+"}, summary.items).summary, summary), language),
    ):
        html = MarkdownIt().render(text)
        assert "&lt;/script&gt;&lt;!--" in html
        assert "**b** [a](b) $x$" in html
        assert not any(markup in html for markup in ("<script", "<img", "<a ", "<!"))
        assert text.replace("\n", "").isprintable()


def test_changes_give_the_size_the_meaning_and_the_likely_cause():
    before = Scripted({DIRECT: "+" * 8, COT: "+---" * 2}, id=6, settings={"search": "off", "window": 1})
    after = Scripted({DIRECT: "-" * 8, VOTE: "++--" * 2}, settings={"search": "on", "window": 1}, prompts_version="v2")
    assert changes(compare_runs(before.summary, after.summary), "en").splitlines() == [
        "**From run 6 to run 7** · items in common: 8",
        "",
        "- direct · small: 100.0% → 0.0%, down 100.0 points: more than noise.",
        "- cot · small → vote · large: 25.0% → 50.0%, up 25.0 points: this could be noise.",
        "",
        "Different in the set-up: prompts, search.",
    ]


def test_errors_in_the_earlier_run_are_not_taken_for_a_gain():
    text = changes(compare_runs(Scripted({COT: "!!!+"}, id=6).summary, Scripted({COT: "++++"}).summary), "zh")
    assert text.index("第 6 次评测有大量请求失败") < text.index("（按双方都完成的 1 次作答计），没有变化")


@pytest.mark.parametrize(
    ("spell", "value", "expected"),
    [
        (figures.percent, 0.99996, "99.9%"),
        (figures.percent, 0.00004, "0.1%"),
        (figures.points, -0.0002, "0.02"),
        (figures.count, 999, "999"),
        (figures.count, 999_700, "1M"),
        (money, 0, "$0.00"),
        (money, 0.000043, "$0.000043"),
        (money, 0.05, "$0.05"),
        (money, 1234.5, "$1,234.50"),
    ],
)
def test_rounding_never_misleads(spell, value, expected):
    assert spell(value) == expected
