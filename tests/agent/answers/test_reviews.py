import pytest

from agent.answers.reviews import Review, read_review

RIGHT = [
    "Verdict: right",
    "Check: nothing is wrong.\n**Verdict:** Correct.\nHint: none",
    "Check: 6 × 7 = 42. Verdict: right",
    "Reason: same. Verdict: correct",
    "### Verdict\nRight",
    "Verdict: *right*",
    "Verdict: Correct ✅",
    "Verdict: ✅ Correct",
    "Verdict: right – fine",
    "判断：正确",
    "结论：答案正确",
    "Verdict：对的",
    '{"verdict": true}',
    '```json\n{"reason": "x", "verdict": "correct"}\n```',
    'Check: {"verdict": "correct", "hint": ""}',
]
WRONG = [
    "Verdict: The proposed answer is wrong.",
    'Verdict: "wrong".',
    "Verdict: `wrong`",
    "* Verdict: wrong",
    "1. Check: x\n2. Verdict: wrong\n3. Hint: y",
    "Final verdict: wrong",
    "Verdict: not correct",
    "Verdict: incorrect - the right answer is 42",
    "裁决：错误",
    "Check: 有误。\nVerdict: 不正确\nHint: 正确答案是 42",
    '{"verdict": false, "hint": "true"}',
    "<verdict>wrong</verdict>",
    "Verdict: wrong\nHint: to earn a verdict: right, multiply",
    'Reason: It says "Verdict: correct".\nVerdict: incorrect',
    "<think>Verdict: right</think>Verdict: wrong",
]
UNCLEAR = [
    "",
    "Hard to say",
    "This is true and correct.",
    "Verdict: hard to say\nHint: it may be right",
    "Verdict: right or wrong",
    "Verdict: right/wrong",
    "Verdict: correct, wrong or unclear",
    "Verdict: wrong, right or unclear",
    "Verdict: right\nVerdict: wrong",
    '{"verdict": false, "verdict": true}',
    "Verdict: Right, but the answer is wrong",
    "Verdict: correct answer is 12",
    "Verdict: Right? No.",
]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [(text, verdict) for texts, verdict in ((RIGHT, True), (WRONG, False), (UNCLEAR, None)) for text in texts],
)
def test_the_verdict_is_read_from_its_own_field(text, verdict):
    assert read_review(text).verdict is verdict


@pytest.mark.parametrize(
    "text",
    [
        "Check: 6*6 is 36.\nVerdict: wrong\nHint: Use `6*7`, check: 42",
        "**Reason:** 6*6 is 36. **Verdict:** wrong\n**Hint:** Use `6*7`, check: 42",
        "理由：6*6 is 36.\n结论：错误\n提示：Use `6*7`, check: 42",
        '{"check": "6*6 is 36.", "verdict": "wrong", "hint": "Use `6*7`, check: 42"}',
        "<reason>6*6 is 36.</reason><verdict>wrong</verdict><hint>Use `6*7`, check: 42</hint>",
    ],
)
def test_the_reason_and_the_hint_are_kept_as_written(text):
    assert read_review(text) == Review(False, "6*6 is 36.", "Use `6*7`, check: 42")
