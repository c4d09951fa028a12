"""What benchmarks and people call their columns. Names are written as `key_of` leaves them."""

import re
from dataclasses import dataclass


def _names(words: str) -> tuple[str, ...]:
    return tuple(words.split())


# Where a file has several of one kind, the first here wins.
ID = _names("id questionid qid uniqueid uid problemid itemid taskid idx index no 编号 题号 序号")
CATEGORY = _names("category subject topic domain task type questiontype problemtype 类别 分类 学科 科目 类型 题型")
DIFFICULTY = _names("difficulty level difficultylevel 难度 难易度 难度等级")
PASSAGE = _names("passage context article paragraph body story 文章 材料 阅读材料 背景 上下文")
OPTIONS = _names("options choices answerchoices answeroptions endings candidates 选项 备选项")
INDEX = _names("answerindex answeridx correctindex goldindex")
SOLUTION = _names("solution 解答")
ANSWER_TYPE, FLOAT_ROUND = "answertype", "floatround"

ONE_OPTION = re.compile(
    r"(?:options?|opt?|choices?|answer|ending|sol|选项)(?P<after>[a-z]|\d\d?)|(?P<before>[a-z])(?:选项)?"
)
WRONG_OPTION = re.compile(r"(?:incorrectanswer|wronganswer|distractor)\d")

_TAKEN = {*ID, *CATEGORY, *DIFFICULTY, *OPTIONS, ANSWER_TYPE}


@dataclass(frozen=True)
class Role:
    """A column that every dataset needs, and its names from the surest to the least sure."""

    word: str
    plain: tuple[str, ...]
    usual: tuple[str, ...]
    loose: tuple[str, ...]
    parts: tuple[str, ...]  # a name that holds one of these is as good as a loose one
    last: tuple[str, ...] = ()

    def rank(self, key: str) -> int | None:
        """How surely a name means this column: 0 is surest, and None is not at all."""
        holds_part = any(part in key for part in self.parts) and key not in _TAKEN and not WRONG_OPTION.fullmatch(key)
        fits = (key in self.plain, key in self.usual, key in self.loose or holds_part, key in self.last)
        return fits.index(True) if any(fits) else None


QUESTION = Role(
    "question",
    plain=_names("question 问题 题目 题干"),
    usual=_names("problem questionstem stem 试题"),
    loose=_names("input inputs prompt query q sentence ctx goal 输入"),
    parts=_names("question 问题 题目"),
)
ANSWER = Role(
    "answer",
    plain=_names("answer correctanswer goldanswer 答案 正确答案 标准答案 参考答案"),
    usual=_names("answerkey finalanswer groundtruth gold gt target targets"),
    loose=_names("label correct correctoption expected expectedoutput ideal ans a 正确选项 标签") + INDEX,
    parts=_names("answer 答案"),
    last=SOLUTION + _names("output reference 输出"),
)
