"""What kind of request is this? Code reads the plain cases, and the first attempt names its own kind for the rest.

So triage costs no call. A mistake must err towards checking, so the patterns for going unchecked are narrow.
"""

import re
from enum import StrEnum

from agent.answers.extract import stated_answer
from agent.prompts.layout import own_closing_line
from agent.types import Question


class Kind(StrEnum):
    MATH = "math"
    LOGIC = "logic"
    FACT = "fact"
    ADVICE = "advice"
    PARTS = "parts"
    CHAT = "chat"
    UNKNOWN = "unknown"


def _pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.VERBOSE)


_SMALL_TALK = _pattern(r"""
    (?: (?: hi | hello | hey | there | thanks | thank\ you | (?:so|very)\ much | a\ lot | cheers | ok | okay | great
          | cool | nice | got\ it | bye | goodbye | see\ you | good\ (?:morning|afternoon|evening|night) | mullover
          | how\ are\ you (?:\ doing)? (?:\ today)? | how['’]s\ it\ going | what['’]s\ up | who\ are\ you
          | what\ can\ you\ do | tell\ me\ a\ joke
          | [你您]好 | 嗨 | 哈喽 | 早上好 | 早安 | 下午好 | 晚上好 | 晚安 | 谢谢[你您]? | 多谢 | 辛苦了 | 好的 | 收到
          | 再见 | 在吗 | 你是谁 | 你能做什么 | 最近怎么样 | 讲个笑话 | [啊呀吗啦哈] )?+ \W*+ )*+
""")
_POLITELY = r"(?:(?:hi|hello|hey|please|(?:can|could|would)\ you|help\ me|你好|请你?|麻烦你?|帮我|给我)\W*)*"
_TONGUE = r"""(?: english | chinese | mandarin | french | spanish | german | japanese | korean | russian | italian
    | portuguese | arabic | [中英法德日韩俄][文语] | 汉语 | 西班牙语 )"""
_TRANSLATION = _pattern(rf"""{_POLITELY} (?:
    translate\b (?: .*? \b(?:in)?to\ {_TONGUE} | (?:\ this)?\s*: ) | how\ do\ (?:you|i)\ say\b .* \bin\ {_TONGUE}
    | (?:[把将].*?)? (?:翻译|译) (?: .*?[成为到]{_TONGUE} | (?:一下)?[:：] ) | .* 用?{_TONGUE}怎么说 )""")
_WRITING = _pattern(rf"""{_POLITELY} (?:
    (?:write|draft|compose) \ (?:me\ |us\ )? an?\ (?:[\w-]+\ ){{0,3}}?
        (?:poem|haiku|limerick|story|song|e-?mail|letter|essay|toast|speech|slogan|post|tweet|note|message|joke)\b
    | (?:rewrite|rephrase|reword|proofread|polish)\ (?:this|my|the)\ (?:text|sentence|paragraph|e-?mail|message|draft)
    | (?:写|起草) 一?[首封篇段个句] .{{0,20}}? (?:诗|故事|歌|邮件|信|作文|文案|祝福|致辞|通知|笑话) | 润色 )""")

_THEN = _pattern(r"""
    (?: [,;.]\ (?:and\ )? | \ and\ ) (?:then|after\ that|based\ on\ (?:that|those)),?\ (?:
        (?:one\ \w+\ )? for\ each | find | give | list | suggest | propose | recommend | name | say | tell | explain
        | write | draft | compute | calculate | work\ out | convert | count | rank | pick | choose | use | translate )\b
    | [，；。,]\s* (?:然后再?|再|接着) (?:针对|为每|对每|据此|给出|列|提出|建议|说明|解释|写|算|计算|求|换算|选|翻译)
""")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_COUNTING = _pattern(r"\bhow\ many\ (?:letters|words|days|times|\w['’]?s)\b")
_RELATIVE_DATE = _pattern(r"\b(?:from|before|after|until)\ (?:today|now|tomorrow)\b | 天[前后] | 几号 | 星期几")
_ASKING = _pattern(
    r"[?？\d] | \b(?:what|which|who|when|where|how|name|find|count|solve)\b | [谁哪几吗求算] | 什么 | 多少"
)
_OPEN = _pattern(r"\b(?:why|causes|suggest|recommend|advice|actions?)\b | 为什么 | 原因 | 建议 | 措施")
_SENTENCE_END = re.compile(r'[.?!]"?(?:\s+|$)|[。？！]\s*|\n+')
_PROOF = _pattern(r"\bprove\b | 证明")
_MANY_SENTENCES = 8

_OTHER_NAMES_FOR_CHAT = ("small talk", "casual", "conversation", "greeting", "translation", "writing")
_KIND_NAMES = {kind.value: kind for kind in Kind} | dict.fromkeys(_OTHER_NAMES_FOR_CHAT, Kind.CHAT)
_KIND_NAMES |= {"数学": Kind.MATH, "逻辑": Kind.LOGIC, "事实": Kind.FACT, "建议": Kind.ADVICE, "聊天": Kind.CHAT}
_KNOWN_KIND = "|".join(map(re.escape, _KIND_NAMES))
_KIND_LINE = _pattern(rf"""
    \A [\s*\#]* (?:kind|类型) \**[:：][\ *"`]* (?:
        (?P<name>{_KNOWN_KIND})\b (?:
            (?!.*(?:answer|答案)) (?:\ ?[-:(,/]|\ problem|\ question) .{{0,40}} \n  # with its description
            | [*"`.,:。]* )
        | .{{0,30}} \n (?=\s*\S) )?  # or one of the model's own
""")


def is_casual(question: Question) -> bool:
    """Whether this is plainly small talk, translation or writing."""
    text = question.text.strip()
    if question.options or own_closing_line(question):
        return False
    if _SMALL_TALK.fullmatch(text):
        return not question.attachments
    opening = " ".join(text[:500].split())
    return bool(_TRANSLATION.match(opening) or _WRITING.match(opening))


def passes_for_chat(question: Question, reply: str) -> bool:
    """Whether to believe a reply that calls itself chat. One that states the answer to a question is not."""
    if question.options or own_closing_line(question) or has_figures(question):
        return False
    return stated_answer(reply) is None or not _ASKING.search(question.text)


def has_parts(question: Question) -> bool:
    """Whether it asks for one thing and then for another."""
    return may_be_split(question) and bool(_THEN.search(question.text))


def may_be_split(question: Question) -> bool:
    return not question.options and not own_closing_line(question)


def is_hard(question: Question) -> bool:
    """Whether it wants a proof, or has more conditions than are easily kept in mind."""
    return bool(_PROOF.search(question.text)) or len(_SENTENCE_END.findall(question.text)) >= _MANY_SENTENCES


def is_open(question: Question) -> bool:
    """Whether it asks for reasons or advice, which a model may call logic but no program can settle."""
    return bool(_OPEN.search(question.text)) and not question.options and not has_figures(question)


def has_figures(question: Question) -> bool:
    """Whether there is something to compute, whatever the model takes the question for."""
    text = question.text
    return len(_NUMBER.findall(text)) >= 2 or bool(_COUNTING.search(text) or _RELATIVE_DATE.search(text))


def read_kind(reply: str) -> tuple[Kind, str]:
    """The kind that a reply's first line names, and the rest of the reply."""
    line = _KIND_LINE.match(reply)
    if line is None:
        return Kind.UNKNOWN, reply
    return _KIND_NAMES.get((line["name"] or "").lower(), Kind.UNKNOWN), reply[line.end() :].strip()
