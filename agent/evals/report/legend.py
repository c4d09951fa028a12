"""The report's word for each status and verdict, and what it means to someone who has never seen one."""

from collections.abc import Mapping

from agent.text.language import Phrase
from agent.types import Status, Verdict

# From the strongest down.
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
