"""Numbers that name something and so claim nothing: steps, versions, ids, status codes, citations and pages."""

import re
from http import HTTPStatus

_ALWAYS = (
    r"steps?|pages?|pp?\.|sections?|chapters?|tables?|fig\.|appendix|exhibit|slides?|clauses?|articles?|paragraphs?"
    r"|versions?|ver\.|rev\.|ports?|errno|error|code|status|https?|id|no\.|ref\.?|ext\.|phone|tel\.?|zip|sku|pid"
    r"|option|phase|stage|tier|level|method|approach|scenario|question|example|attempt|sprint|rule|footnote|source"
    r"|iso|iec|rfc|ieee|ifrs|ias|asc|asu|pep|cve|python|java|node(?:\.js)?|php|ruby|perl|react|angular|vue|django"
    r"|postgres(?:ql)?|mysql|ubuntu|debian|windows|macos|ios|android|iphone|chrome|firefox|excel|office|tls|oauth"
    r"|s&p|fortune|ftse|boeing|airbus|(?:order|invoice|ticket|account|serial|part|phone) number:?"
)
# Each of these may also be a verb or end a phrase, with a count after it: "order 500 units".
_UNLESS_COUNTING = (
    r"items?|lines?|rows?|columns?|notes?|figure|part|form|case|issue|ticket|order|invoice|po|pr|room|floor|suite"
    r"|building|gate|flight|route|plan|group|team|class|grade|type|model|release|build|task|day|week|month|year|quarter"
)
_NAMED = re.compile(
    rf"(?:(?<![a-z])(?:{_UNLESS_COUNTING}) |(?P<always>(?<![a-z])(?:{_ALWAYS}) "
    r"|(?:[#§№第]|\b(?:p|no)\.|\bid:) ?"
    r"|(?:步骤|版本|编号|单号|错误码|状态码|端口|电话|方案|选项|问题|附录|(?<![代列发报])[表图])[:是为]? ?))"
    r"(?:\d{1,4}(?:[-–]|, | and | to ))?\Z",
    re.IGNORECASE,
)
_GLUED = re.compile(r"(?:[A-Za-z_@]|[A-Za-z]-|[A-Za-z]{2}[/.]|\d\.|(?:UTC|GMT) ?[-+]?|[A-Za-z]\^\(?-?)\Z")
_THRESHOLD = re.compile(r"(?:than|above|below|over|under|[<>≤≥]|[大小高低]于) ?\Z")
_REPLIED = re.compile(r"\b(?:returns?|returned|returning|responds? with|gets?|got|an?) \Z|返回 ?\Z")
_STATUS_WORD = re.compile(r" ?(?:error|status|response|错误|状态)", re.IGNORECASE)
_STATUSES = {str(status.value): status.phrase.lower() for status in HTTPStatus}
_ORDINAL = re.compile(r"(?:st|nd|rd|th)\b|-[A-Z]\b|['’]s\b|号|楼|路|\.[a-z]{2,4}\b|_|@")
# The reply counts its own parts: "there are 2 reasons:".
_ANNOUNCES = re.compile(
    r" (?:\w+ )?(?:things|reasons|steps|options|points|tips|ways|ideas|causes|parts)\b[^.:\n\d]*:|-line\b"
    r"|[个种点](?:原因|步骤|方法|建议|办法)"
)
# Whole runs that hold no figure, wherever they stand.
NO_FIGURE = (
    r"(?<![^\n])[ >#*+•-]{0,12}(?:\(?\d{1,3}[.)](?= +\S|[^\x00-\x7f])|\d{1,3}、)"  # a list's number
    r"|(?<![^\n])#{1,6} \d{1,2}(?:\.\d{1,2}){1,3} "  # a heading's
    r"|@\w{1,80}\[(?=\d)"  # a field's name, whose bracket holds a value
    r"|(?<![=:] )(?<!is )(?:\[\^?\d{1,2}(?:[,-] ?\d{1,2}){0,5}\]|【\d{1,2}】)"  # a citation
    r"|(?<=[:;,] )\(\d\)(?= [A-Za-z])|(?<=and )\(\d\)(?= [A-Za-z])"  # a list within a sentence
    r"|(?<![\d.])\d{1,4}(?:\.(?:\d{1,5}|x\b)){2,8}(?![\d,])(?::\d{1,5}|/\d\d?)?"  # a version or an address
    r"|(?<![\d)] )(?<![\w)])\+\d{1,3}(?:[ -]\d{2,8}){2,4}|\(\d{3}\) \d{3}-\d{4}"  # a telephone's
    r"|(?<![\d-])\d{3,6}(?:-\d{3,8}){2,5}(?![\d-]| ?=)|\b24/7\b|\b0x[0-9a-fA-F]+|\b40[13] ?\([kb]\)"
    r"|\b(?=[0-9a-f]{0,6}[a-df])[0-9a-f]{8}(?:-?[0-9a-f]{4}){0,14}\b"  # a hash
)


def is_glued(before: str) -> bool:
    """Whether digits after this are the end of a word: Q3, INV-1042, x^2."""
    return bool(_GLUED.search(before[-5:]))


def is_name(digits: str, before: str, after: str, counts: bool) -> bool:
    """Whether a number with no unit names something. `counts` says that a plural follows it."""
    if "," in digits:
        return False
    if len(digits) == 1 and _ANNOUNCES.match(after):
        return True
    if _ORDINAL.match(after) or (digits[0] == "0" and digits[1:2].isdecimal()):
        return True
    if named := _NAMED.search(before):
        is_price = digits[-3:-2] == "." and not named["always"]
        return not is_price and (bool(named["always"]) or not counts) and not re.match(r" ?[×*÷]", after)
    if phrase := _STATUSES.get(digits):
        is_reply = digits > "400" and digits != "500" and not counts and _REPLIED.search(before)
        return bool(is_reply or _STATUS_WORD.match(after)) or after.lower().lstrip(" (:").startswith(phrase)
    return digits in ("0", "1", "1.0") and bool(_THRESHOLD.search(before))
