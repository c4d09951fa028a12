import pytest

from agent.answers.thinking import Parts, split_thinking
from agent.models.faults import Setback
from agent.models.replies import Reply


@pytest.mark.parametrize(
    "reply", ["<think>hm</think>4", "[THINK]hm[/THINK] 4", "hm</think>4", "<Thought>hm</Thought>4"]
)
def test_thinking_is_set_apart(reply):
    assert split_thinking(reply) == Parts("4", "hm", unclosed=False)


@pytest.mark.parametrize("reply", ["Use `</think>` to close the block.", "Like so:\n```\n<think>\n```", "`[THINK]`"])
def test_a_tag_in_code_is_text(reply):
    assert Reply(content=reply).text == reply


def test_a_stray_backtick_in_thinking_does_not_hide_its_end():
    assert split_thinking("<think>try `x</think>Use `y`").text == "Use `y`"


@pytest.mark.parametrize("content", ["Let me see <think>perhaps 12", "<think>a</think>b[THINK]perhaps 12"])
def test_an_unclosed_block_is_a_cut_off_reply(content):
    reply = Reply(content=content, finish="stop")
    assert not reply.text
    with pytest.raises(Setback):
        reply.check()
