import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.text.escaping import fenced, literal
from bots.core.delivery.markup import readable
from bots.core.delivery.markup.parse import parse
from bots.core.delivery.markup.spans import is_blank, sendable, text_of
from tests.fakes.texts import FRAGMENTS, RUNS, anything, markdown, words


def styled(source, style):
    return [span.text for span in parse(source) if style in span.styles]


@pytest.mark.parametrize(
    "text",
    [
        "Set max_len when a<b & 2*3",
        "2*3*4 and 2 * 3 * 4 and (a+b)*(c+d)*e and 长*宽*高",
        "a**2 + b**2, (x+1)**2 + (y+1)**2, x**-1 + y**-1, x**.5 + y**.5",
        "snake_case, __init__, obj.__dict__ and _private",
        "f(*args, **kwargs), g(**a), h(**b), COUNT(*) + COUNT(*), *.py or *.md, src/**/a/**/b, 138****1234",
        r"C:\Users\_me\*.txt and C:\Program Files (x86)\$Recycle.Bin\times and \\server\share\_a and .\_build",
        '<div class="a">x & y</div><!-- note --> Map<K, V> AT&T; <sup>',
        "It costs $5 or $7, $5-$7, US$5 or US$7, $ 5 or $ 7, $5 (in US$)",
        "5$ or 7$, 5$/7$",
        "单价$5，总价7$。",
        "$HOME/$USER and ${A}/${B}",
        r"\d+\.\d+ and \n and \unknown{x}",
        "handlers[0]() and grid[1](x) and [1][2]",
        "[1]: https://example.com/source",
        "one\ntwo\n\nthree\n  indented",
        "3. three\n7. seven\n\n10) ten",
        "12\n+ 30",
        "42.",
        "#",
        "[me](tg://user?id=1) [x](javascript:alert(1)) [y](http://localhost/a) [z](https://a.com@evil.example)",
    ],
)
def test_prose_keeps_every_character(text):
    assert text_of(parse(text)) == text


@pytest.mark.parametrize(
    ("source", "bold"),
    [
        ("**结论：**可以", "结论："),
        ("答案是**“42”**。", "“42”"),
        ("选A**正确**的", "正确"),
        ("共**3**个", "3"),
        ("**Answer:**42", "Answer:"),
        ("**a**2 + b**2**", "a**2 + b**2"),
        ("**well**-known", "well"),
        ("**$5** or $7", "$5"),
        (r"**C:\temp**", r"C:\temp"),
        ("## Heading", "Heading"),
    ],
)
def test_bold(source, bold):
    assert styled(source, "bold") == [bold]


def test_other_styles():
    source = "*a* _b_ ***c*** ~~d~~ `e*f*`"
    assert [styled(source, style) for style in ("italic", "strike", "code")] == [["a", "b", "c"], ["d"], ["e*f*"]]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (r"\(\frac{3}{8}\times 16\) costs $5 or $7", "3/8 × 16 costs $5 or $7"),
        (r"$\frac{a+b}{2c}$", "(a+b)/(2c)"),
        (r"$\frac{1}{2}x$, $\frac12 x$, $\frac{1}{2}^q$", "(1/2)x, (1/2) x, (1/2)^q"),
        (r"$6 \div \frac{1}{2}$", "6 ÷ (1/2)"),
        (r"$\frac{\frac{1}{2}}{3}$", "(1/2)/3"),
        (r"$\left(\frac{1}{2}\right)^2$", "(1/2)²"),
        (r"$2\frac{1}{2}$ or 2\frac{1}{2} or 2\(\frac{1}{2}\)", "2 1/2 or 2 1/2 or 2 1/2"),
        (r"$\frac{1}{2}\text{ cup}$", "1/2 cup"),
        (r"$\sqrt{x+1} + \sqrt{2} + \sqrt{2}x + \sqrt[3]{8} + \sqrt[n]{x}$", "√(x+1) + √2 + √(2)x + ∛8 + (x^(1/n))"),
        (r"$\frac{-b \pm \sqrt{b^2-4ac}}{2a}$", "(-b ± √(b²-4ac))/(2a)"),
        (
            r"$2^{10} + e^{a+b} + x^{1/2} + 2^{3^2} + a_{n+1} + 90^\circ$",
            "2¹⁰ + e^(a+b) + x^(1/2) + 2^(3²) + aₙ₊₁ + 90°",
        ),
        (r"$x^{a}b$", "x^(a)b"),
        (r"$\sin\theta \le \pi$", "sin θ ≤ π"),
        (r"$x \in \mathbb{R}$, $\binom{5}{2}$, $7 \equiv 1 \pmod{3}$", "x ∈ ℝ, C(5, 2), 7 ≡ 1 (mod 3)"),
        (r"$0.\overline{3}$", "0.3\u0305"),
        (r"$\odd{a}{b} + \strange$", r"\odd{a}{b} + \strange"),
        (r"$50\% + 5% \cdot \$3$", "50% + 5% · $3"),
        (r"$\text{max_len}$", "max_len"),
        (r"\[\begin{pmatrix}1 & 2\\3 & 4\end{pmatrix}\]", "(1, 2; 3, 4)"),
        (r"$$\begin{aligned}x &= 1\\y &= 2\end{aligned}$$", "x = 1\ny = 2"),
        ("So\n\\[\na\n- b\n\\]\nholds", "So\na - b\nholds"),
        ("$ x^2 $ and $a*b*c$ and 设$x$为", "x² and a*b*c and 设x为"),
        (r"It is \boxed{\frac{1}{2}}.", "It is 1/2."),
        (r"3\times4 and 6 \div \frac{1}{2} (or \frac{1}{3})", "3 × 4 and 6 ÷ (1/2) (or 1/3)"),
        (r"$\boxed{\frac{1}{2}}\,x$ in $\triangle ABC$", "(1/2) x in △ ABC"),
        (r"So\[x = 1\]\[2 = y\]hence", "So x = 1 2 = y hence"),
        ("So\n\\begin{align*}\nx &= \\alpha\n+ 1\n\\end{align*}", "So\nx = α + 1"),
        (r"`$x^2$`", "$x^2$"),
    ],
)
def test_maths_keeps_its_meaning(source, shown):
    assert readable(source) == shown


def test_links_keep_their_targets():
    source = "[a](https://a.example/x) and (https://b.example/f_(x)), 见https://c.example。"
    assert [span.url for span in parse(source) if span.url] == [
        "https://a.example/x",
        "https://b.example/f_(x)",
        "https://c.example",
    ]
    assert readable(source).startswith("a (https://a.example/x) and (https://b.example/f_(x)),")


def test_lists_and_quotes():
    assert readable("1. a\n   - b\n   - c\n\n2. d\n\n> e\n> > f") == "1. a\n    • b\n    • c\n\n2. d\n\n> e\n> f"


def test_a_table_is_aligned_with_wide_characters_counted():
    assert readable("| 名字 | n |\n|---|--:|\n| abc | 10 |\n| 李 | 2 |") == "名字   n\n----  --\nabc   10\n李     2"


def test_a_wide_table_becomes_records():
    long = "word " * 15 + "end"
    assert readable(f"|Name|Note|\n|-|-|\n|a|{long}|\n|b|c|") == f"Name: a\nNote: {long}\n\nName: b\nNote: c"


def test_a_row_with_too_many_cells_loses_none():
    assert readable("|a|b|\n|-|-|\n|1|2|3|") == "a | b\n1 | 2 | 3"


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        ("$|x|$", "|x|"),
        ("$$|x|$$", "|x|"),
        (r"\(|x|\)", "|x|"),
        ("`a || b`", "a || b"),
        ("P(A|B)", "P(A|B)"),
        (r"a \| b", "a | b"),
    ],
)
def test_a_bar_within_a_cell_parts_nothing(cell, shown):
    for rows in (["| $5 | $7 | c |", f"| $5 | {cell} | $7 |"], [f"| $5 | {cell} | $7 |", "| $5 | $7 | c |"]):
        lines = readable("\n|---|---|---|\n".join(rows)).splitlines()
        assert f"$5  {shown}  $7" in lines


@pytest.mark.parametrize(
    "example",
    [
        "# Use\n\n```python\nprint(1)\n```\n\nThen:\n```sh\nls\n```",
        "Run:\n```\nls\n```\nDone",
        "```md\n```sh\nls\n```\n```",
    ],
)
def test_fences_within_a_markdown_example_stay_in_it(example):
    spans = parse(f"Like so:\n\n```markdown\n{example}\n```\n\n**Next**\n\n```\nmore\n```")
    assert [span.text for span in spans if span.kind == "listing"] == [example, "more"]


@pytest.mark.parametrize(
    ("source", "listings"),
    [
        ("```py\na\n```py\nb\n```\ntext\n```sh\nc\n```", ["a\n```py\nb", "c"]),
        ("```md\na\n```\ntext\n```\nc\n```", ["a", "c"]),
    ],
)
def test_fences_that_do_not_pair_up_close_as_commonmark_has_it(source, listings):
    assert [span.text for span in parse(source) if span.kind == "listing"] == listings


@pytest.mark.parametrize("opener", ["> ", "- ", "1. ", "[", "**a ", "\\boxed{", "\\frac{1}{"])
def test_deep_nesting_loses_nothing(opener):
    assert "core" in readable(opener * 500 + "core")
    assert "core" in readable("\\(" + opener * 300 + "core\\)")


def test_a_quote_ends_with_its_marks():
    spans = parse("> one\n> ```\n> two\n> ```\nthree\n- > four\n  > five\n> six")
    assert [(span.text.strip(), span.quoted) for span in spans if span.text.strip()] == [
        *(("one", True), ("two", True), ("three", False)),
        ("• four\nfive\nsix", True),
    ]


@given(st.lists(st.sampled_from(RUNS + FRAGMENTS), min_size=1, max_size=3), st.integers(1, 150))
def test_no_run_of_marks_swallows_the_words_round_it(fragments, times):
    assert words(readable(f"W1Z\n\n{''.join(fragments) * times}\n\nW2Z")) == {"W1Z", "W2Z"}


def test_a_terminal_gets_no_control_codes():
    assert readable("a\x1b[2J&#27;\0\ud800") == "a␛[2J␛␀\ufffd"


@given(markdown())
def test_no_word_is_lost(source):
    assert words(readable(source)) == words(source)


@given(anything | markdown())
def test_literal_text_stays_as_it_is_wherever_it_is_put(text):
    if not is_blank(sendable(text)):
        for template in ("{}", "> {}", "**{}**", "# {}", "a {} b"):
            expected = template.strip(">*# ").format(sendable(text))
            assert text_of(parse(template.format(literal(text)))) == expected


@given(anything | markdown())
def test_fenced_text_stays_as_it_is(text):
    if not is_blank(sendable(text)):
        assert text_of(parse(fenced(text))).rstrip("\n") == sendable(text).rstrip("\n")
