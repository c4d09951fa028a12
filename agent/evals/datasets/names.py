"""What benchmarks and people call their columns. Names are written as `key_of` leaves them."""

import re
from dataclasses import dataclass


def _names(words: str) -> tuple[str, ...]:
    return tuple(words.split())


# Where a file has several of one kind, the first here wins.
ID = _names("id questionid qid uniqueid uid problemid itemid taskid testid caseid idx index no 编号 题号 序号")
CATEGORY = _names(
    "category subject topic domain task type questiontype problemtype 类别 分类 学科 科目 类型 题型 concepts"
)
DIFFICULTY = _names("difficulty level difficultylevel 难度 难易度 难度等级")
OPTIONS = _names("options choices answerchoices answeroptions endings candidates 选项 备选项")
INDEX = _names("answerindex answeridx correctindex goldindex")
SOLUTION = _names("solution 解答")
RETRIEVED = _names("contexts retrievedcontexts retrievalcontext referencecontexts")
EVIDENCE = "evidence"  # where the answer stands, so it is shown only in place of a file that is missing
HISTORY = _names("history chathistory conversationhistory 历史对话 对话历史")
FILES = _names("file files filename filenames filepath attachment attachments image imagepath docname 文件 文件名 附件")
ALTERNATIVES = _names(
    "aliases answeraliases alternatives alternativeanswers acceptedanswers acceptableanswers 其他答案"
)
RUBRIC = _names(
    "rubric rubrics criteria gradingrubric gradingcriteria gradingnotes evaluationcriteria 评分标准 评分细则"
)
TOLERANCE = _names("tolerance tol abstol atol absolutetolerance 容差 误差 允许误差")
RELATIVE_TOLERANCE = _names("reltol rtol relativetolerance 相对误差")
PERCENT_TOLERANCE = _names("tolerancepct tolerancepercent")
TESTS = _names("test tests testlist testcode unittests")
TEST_SETUP = _names("testimports testsetupcode")
ENTRY_POINT = "entrypoint"
ASSERTION = "__expected"  # how promptfoo's columns begin
CONVERSATION = _names("messages conversation conversations input user_input")  # as JSON spells them
INSTRUCTION = _names("instruction 指令")
REPLY = _names("response completion 回答")  # the gold only in a file that has no other way to grade
PLURALS = _names("answers targets truths references outputs responses ideal")

# What the model is shown besides the question: every one that a file has, in this order.
TASK = _names("system systemprompt instruction instructions taskprefix 指令")
PASSAGE = _names(
    "passage passages context article paragraph paragraphs body story background scenario document documents pretext "
    "table tables posttext schema facts knowledge premise hypothesis dialogue snippet "
    "文章 材料 阅读材料 背景 上下文 表格 文档"
)
VAGUE = _names("text content input data code prompt 文本 内容 输入")  # these may be a copy of the question
CLOSING = _names("constraints requirements format answerformat outputformat 要求")
UNLABELLED = {
    *TASK,
    *VAGUE,
    *RETRIEVED,
    *_names("passage context article paragraph body story prefix suffix 文章 材料"),
}
PASSAGE_FIELDS = _names("evidence_text_full_page page_content text content")  # of a passage that is an object

ONE_OPTION = re.compile(
    r"(?:options?|opt?|choices?|answer|ending|sol|选项)(?P<after>[a-z]|\d\d?)|(?P<before>[a-z])(?:选项)?"
)
WRONG_OPTION = re.compile(r"(?:incorrectanswer|wronganswer|distractor)\d")

# Beside one of these, a plain `answer` is what some system replied.
EXPECTED = re.compile(
    r"expected|ideal|groundtruths?|(?:expected|groundtruth)(?:answer|output|response|result|reply|value)\w*"
    r"|(?:reference|ideal|gold|golden|correct|right|true|target)(?:answer|output|response|reply)s?"
    r"|(?:期望|预期|期待)的?(?:答案|回答|回复|结果|输出)?|(?:标准|正确|参考)(?:答案|回答|回复)"
)
REPLIED = re.compile(
    r"(?:(?:chat)?bots?|actual|generated|predicted|system|our|ai|llm|rag|agent|assistant)(?:answer|response|output)\w*"
    r"|(?:机器人|模型|系统|实际)的?(?:答案|回答|回复|输出)"
)

_TAKEN = {*ID, *CATEGORY, *DIFFICULTY, *OPTIONS, *CLOSING, "answertype", "answeraliases", "plausibleanswers"}


@dataclass(frozen=True)
class ColumnRole:
    """A column that every dataset needs, and its names from the surest to the least sure."""

    word: str
    plain: tuple[str, ...]
    usual: tuple[str, ...]
    loose: tuple[str, ...]
    parts: tuple[str, ...]  # a name that holds one of these is as good as a loose one
    last: tuple[str, ...] = ()
    pattern: re.Pattern[str] | None = None  # a name that fits is as good as a usual one

    def rank(self, key: str) -> int | None:
        """How surely a name means this column: 0 is surest, and None is not at all."""
        excluded = key in _TAKEN or WRONG_OPTION.fullmatch(key) or REPLIED.fullmatch(key)
        holds_part = any(part in key for part in self.parts) and not excluded
        usual = key in self.usual or bool(self.pattern and self.pattern.fullmatch(key))
        fits = (key in self.plain, usual, key in self.loose or holds_part, key in self.last)
        return fits.index(True) if any(fits) else None


QUESTION = ColumnRole(
    "question",
    plain=_names("question 问题 题目 题干"),
    usual=_names("problem questionstem stem userinput userquery 试题"),
    loose=_names("input inputs prompt query q sentence ctx goal 输入"),
    parts=_names("question 问题 题目"),
    last=_names("messages conversation conversations") + INSTRUCTION,
)
ANSWER = ColumnRole(
    "answer",
    plain=_names("answer correctanswer goldanswer 答案 正确答案 标准答案 参考答案"),
    usual=_names("answers answerkey finalanswer gold gt target targets"),
    loose=_names("label correct correctoption ans a 正确选项 标签") + INDEX,
    parts=_names("answer 答案"),
    last=SOLUTION + _names("reference references output 输出") + REPLY,
    pattern=EXPECTED,
)
