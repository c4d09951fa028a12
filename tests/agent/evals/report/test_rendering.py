from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.evals.report import rendering

PROSE = {"p", "span", "code", "pre", "em", "strong", "s", "ul", "ol", "li", "hr", "br", "blockquote", "h1", "h2"}
TABLES = {"table", "tr", "th", "td"}
PIECES = (
    *("$", "$$", r"\(", r"\)", "{", "}", "`", "```", "\n", "|", "|-|", "**", "> ", "- ", "# ", " ", '"', "&#60;b&#62;"),
    *("<img src=x onerror=y>", r"\text{<img src=x onerror=y>}", r"\text{&lt;img&gt;}", "<https://a.example>"),
    *(r"\href{https://a.example}{x}", r"\style{color:red}{x}", r'\hspace{1em" onclick="y}', "[a](https://a.example)"),
)


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, [name for name, _ in attributes]))


@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), st.sampled_from(["{}", "${}$", "$$ {} $$"]))
def test_no_markup_in_a_text_can_act(text, frame):
    for render in (rendering.block, rendering.inline, rendering.value):
        if isinstance(drawn := render(frame.format(text)), tuple):
            for tag, attributes in Tags(drawn[1]).found:
                assert tag in PROSE | TABLES or tag.startswith("m")
                assert not [name for name in attributes if name.startswith(("on", "href", "src", "style"))]


@pytest.mark.parametrize("latex", [r"\nosuchcommand{x}", r"\frac{1}{", r"\left(x", r"\def\a{\a\a}\a"])
def test_a_formula_that_cannot_be_read_is_shown_as_it_was_written(latex):
    assert rendering.inline(f"${latex}$")[1] == f"<code>{latex}</code>"


def test_aligned_equations_stand_in_rows():
    assert rendering.block(r"$$\begin{aligned} a &= 1 \\ b &= 2 \end{aligned}$$")[1].count("<mtr>") == 2


def test_prices_and_powers_are_no_markup():
    text = "It costs $5, not $6, and 2**3 is 2*4."
    assert rendering.inline(text)[1] == text
