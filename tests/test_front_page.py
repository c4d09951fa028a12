from bs4 import BeautifulSoup

from benchmarks.front_page.drawing import page
from bots.core.delivery.reply import Reply
from bots.slack import render as slack
from bots.telegram import render as telegram
from tests.fakes.judges import parse_telegram_html, slack_text
from tests.fakes.texts import TRACE_BUTTON, trace_of, visible

TEXT = "**结论** a<b & `<img src=x>` from [q3_plan](https://a.example/?a&b)\n\n> &lt;quoted\n\n```\n<script>2*3\n```"


def test_the_picture_shows_the_words_of_what_the_bot_sends_and_runs_none_of_them():
    reply = Reply(TEXT, "✅ <Checked>", trace_of(TEXT, "2 * 3 <b>"), (TRACE_BUTTON,))
    [blocks], [html] = (each.blocks for each in slack.render(reply)), (each.html for each in telegram.render(reply))
    sent = {"slack": {"blocks": blocks}, "telegram": {"html": html, "inline_keyboard": [[{"text": "<Go>"}]]}}
    panels = [
        {"caption": "", "client": client, "title": "", "messages": [{"from": "Ann", "text": "<img>?"}, message]}
        for client, message in sent.items()
    ]

    drawn = BeautifulSoup(page(panels, 800), "html.parser")

    assert visible(drawn.select_one(".slack").text) == visible(f"A Ann <img>? M Mullover APP {slack_text(blocks)}")
    assert visible(drawn.select_one(".telegram").text) == visible(f"<img>? {parse_telegram_html(html)[0]} <Go>")
    assert not drawn.select("img, script")
    assert "not a screenshot" in drawn.footer.text
