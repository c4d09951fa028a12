"""The little that is read off a request. It shapes the prompts; what gets checked, the reply decides."""

import re

from agent.types import Question

_OPENING = 500  # characters, at either end of a request


def _pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.VERBOSE)


_POLITELY = r"(?:(?:hi|hello|hey|please|(?:can|could|would)\ you|help\ me|你好|请你?|麻烦你?|帮我|给我)\W*+){0,4}"
_TONGUE = r"""(?: english | chinese | mandarin | french | spanish | german | japanese | korean | russian | italian
    | portuguese | arabic | [中英法德日韩俄][文语] | 汉语 | 西班牙语 )"""
_TRANSLATION = _pattern(rf"""{_POLITELY} (?:
    translate\b (?: .*? \b(?:in)?to\ {_TONGUE} | (?:\ this)?\s*: ) | how\ do\ (?:you|i)\ say\b .* \bin\ {_TONGUE}
    | (?:[把将].*?)? (?:翻译|译) (?: .*?[成为到]{_TONGUE} | (?:一下)?[:：] ) | .* 用?{_TONGUE}怎么说 )""")
_WRITING = _pattern(rf"""{_POLITELY} (?:
    (?:write|draft|compose|prepare|send) \ (?:me\ |us\ |\w+\ )? (?:an?|the|some)\ (?:[\w-]+\ ){{0,3}}?
        (?:poem|haiku|story|song|e-?mail|letter|essay|toast|speech|slogan|post|note|message|joke|reply|update|quote
          |summary|invoice|announcement|function|script|program|class|query|code)\b
    | (?:rewrite|rephrase|reword|proofread|polish|summari[sz]e|fix|refactor|implement)\b
    | (?:写|起草|拟) 一?[首封篇段个句条份] | 润色 | 总结 )""")
_SMALL_TALK = _pattern(
    r"\b(?: (?:how|who)\ are\ you | how['’]s\ it | what['’]s\ up | what\ can\ you\ do )\b | 在吗 | 你是谁 | 你好吗"
)
_OPEN = _pattern(r"""\b(?: why | explain | describe | tips? | advice | ideas | suggest | recommend | should\ (?:i|we)
    | how\ (?:do|can|to) | pros\ and\ cons )\b | 为什么 | 解释 | 建议 | 如何 | 怎[么样]""")
_ASKING = _pattern(r"""[?？\d] | \bwhat\b(?!\ an?\b) | \b(?:which|who|when|where|how|name|find|count|solve)\b
    | [谁哪几吗求算] | 什么 | 多少""")
_TO_COUNT = _pattern(r"""\bhow\ many\ (?:letters|words|days|times|\w['’]?s)\b | 几个 | 天[前后] | 几号 | 星期几
    | \b(?:from|before|after|until)\ (?:today|now|tomorrow)\b""")
_CODE = _pattern(r"\b(?:code|script|program|function|snippet|python|pandas)\b | 代码 | 脚本 | 程序 | 函数")
_CHART = _pattern(r"\b(?:chart|plot|graph|histogram|diagram|visuali[sz]e|draw)s?\b | [图画] | 可视化")
_SPREAD = _pattern(r"\b(?:standard\ deviations?|std|stdev)\b | 标准差")  # a "variance" is mostly from a budget
_FORMAT = _pattern(r"\bformat\b | \bas\ json\b | 格式")
_DOCUMENTS = _pattern(r"""\b(?: (?:our|my|the\ (?:team|company)['’]s) | (?:according\ to|per|does|do)\ the )
        \ (?:[\w-]+\ ){0,2}?
        (?:doc(?:ument)?s?|library|handbook|polic(?:y|ies)|contracts?|agreements?|manual|filings?)\b
    | (?:我们的?|公司的?|根据|按照?|依据) .{0,6}? (?:资料|文档|文件|合同|协议|制度|手册) | 资料库""")
_SENTENCE_END = re.compile(r'[.?!]"?(?:\s|$)|[。？！]')
_SENTENCES_OF_A_PUZZLE = 3


def is_translation(question: Question) -> bool:
    return not question.options and bool(_TRANSLATION.match(_ends(question)))


def has_short_answer(question: Question) -> bool:
    """Whether it asks something that a closing line could answer, unlike small talk, advice or a piece of writing."""
    if question.options or question.graded:
        return True
    text = _ends(question)
    is_open = _OPEN.search(text) and len(re.findall(r"\d[\d.,]*", text)) < 2
    return bool(_ASKING.search(text)) and not (
        is_open or _WRITING.match(text) or is_translation(question) or _SMALL_TALK.search(text)
    )


def speaks_of_code(question: Question) -> bool:
    return bool(_CODE.search(_ends(question)))


def speaks_of_a_chart(question: Question) -> bool:
    return bool(_CHART.search(_ends(question)))


def speaks_of_spread(question: Question) -> bool:
    return bool(_SPREAD.search(_ends(question)))


def dictated_format(question: Question) -> str:
    """Its words on the form of the reply, from the line on which they begin. Empty if it has none."""
    found = _FORMAT.search(question.text)
    return question.text[question.text.rfind("\n", 0, found.start()) + 1 :][:_OPENING] if found else ""


def speaks_of_documents(question: Question) -> bool:
    """Whether it asks what the team's own documents say, which the model's memory cannot answer."""
    return bool(_DOCUMENTS.search(_ends(question)))


def may_be_worked_out(question: Question) -> bool:
    """Whether a program might settle it though it holds no figures: a count, a date from today, or a puzzle."""
    text = _ends(question)
    return bool(_TO_COUNT.search(text)) or len(_SENTENCE_END.findall(text)) >= _SENTENCES_OF_A_PUZZLE


def _ends(question: Question) -> str:
    text = question.text.strip()
    return " ".join((text if len(text) <= 2 * _OPENING else f"{text[:_OPENING]} {text[-_OPENING:]}").split())
