"""What the report's words mean, for someone who has never seen one."""

from collections.abc import Mapping

from agent.text.language import Phrase
from agent.types import Status, Verdict

TERMS = (
    (
        Phrase("Arm", "方案"),
        Phrase(
            "A strategy on a model, perhaps with standing instructions. Every arm answered the same items.",
            "一种策略加一个模型，可能还带有长期指示。各方案回答的是同一批题目。",
        ),
    ),
    (
        Phrase("95% interval", "95% 区间"),
        Phrase(
            "Where the score on many more such questions is likely to lie.",
            "换成大量同类题目时，正确率很可能落在这个范围内。",
        ),
    ),
    (
        Phrase("Noise", "随机波动"),
        Phrase(
            "A gap that equal arms would show by chance one time in twenty or more (p ≥ 0.05).",
            "水平相同的方案也有二十分之一以上的机会出现的差距（p ≥ 0.05）。",
        ),
    ),
    (Phrase("✓ Right, ✗ Wrong", "✓ 答对，✗ 答错"), Phrase("Against the expected answer.", "与标准答案比较的结果。")),
    (Phrase("✎ Corrected", "✎ 已更正"), Phrase("Checking changed the first draft.", "核对之后修改了初稿。")),
    (
        Phrase("? Ungraded", "? 未判分"),
        Phrase(
            "The grader could not tell. It counts against the score, and in no comparison.",
            "无法判断对错：不计为答对，也不参与比较。",
        ),
    ),
    (
        Phrase("! Error", "! 请求失败"),
        Phrase(
            "A call failed. It counts against the score, and in no comparison.",
            "有调用失败：不计为答对，也不参与比较。",
        ),
    ),
)

# Each is a word and its meaning. The statuses go from the strongest down.
STATUSES: Mapping[Status, tuple[Phrase, Phrase]] = {
    Status.CODE: (Phrase("code", "代码验证"), Phrase("Code confirmed it.", "经代码验证。")),
    Status.SOURCES: (
        Phrase("sources", "来源支持"),
        Phrase("Its claims stand in the sources that it cites.", "其内容见于所引用的来源。"),
    ),
    Status.AGREED: (
        Phrase("agreed", "多次一致"),
        Phrase("Separate attempts reached the same answer.", "多次独立作答得到相同的答案。"),
    ),
    Status.REVIEWED: (
        Phrase("reviewed", "模型复核"),
        Phrase("A model reviewed it and accepted it.", "经模型复核并认可。"),
    ),
    Status.UNCHECKED: (
        Phrase("unchecked", "未检查"),
        Phrase("No check ran, or none concluded.", "没有核对，或核对没有结论。"),
    ),
    Status.DISPUTED: (
        Phrase("disputed", "未确认"),
        Phrase("A check failed or disagreed.", "核对未通过，或结果不一致。"),
    ),
}

VERDICTS: Mapping[Verdict, tuple[Phrase, Phrase]] = {
    Verdict.GIVEN: (Phrase("given", "已知"), Phrase("It stands in the question or a file.", "见于题目或附件。")),
    Verdict.COMPUTED: (
        Phrase("computed", "已算出"),
        Phrase("Code got it from given figures.", "由代码根据已知数字算出。"),
    ),
    Verdict.SOURCED: (
        Phrase("sourced", "有出处"),
        Phrase("It stands in a passage that is cited.", "见于所引用的段落。"),
    ),
    Verdict.RAN: (
        Phrase("ran", "已运行"),
        Phrase("The code ran, and passed its examples.", "代码已运行，并通过了示例。"),
    ),
    Verdict.ASSUMED: (Phrase("assumed", "属假设"), Phrase("It is from the model's memory.", "来自模型的记忆。")),
    Verdict.UNCONFIRMED: (Phrase("unconfirmed", "未证实"), Phrase("Nothing accounts for it.", "没有找到依据。")),
    Verdict.WRONG: (Phrase("wrong", "有误"), Phrase("The evidence contradicts it.", "与证据矛盾。")),
}
