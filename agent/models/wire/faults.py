"""What a provider's refusal means."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

from agent.errors import Fault

_CODES = {
    # Zhipu, which sends several permanent failures as HTTP 429
    "1113": Fault.BALANCE,
    "1211": Fault.UNKNOWN_MODEL,
    "1261": Fault.TOO_LONG,
    "1301": Fault.FILTERED,
    "1302": Fault.UNAVAILABLE,
    "1303": Fault.UNAVAILABLE,
    "1304": Fault.BALANCE,
    "1305": Fault.UNAVAILABLE,
    "1308": Fault.BALANCE,
    "1309": Fault.BALANCE,
    "1310": Fault.BALANCE,
    "1311": Fault.FORBIDDEN,
    # OpenAI, and those who follow it
    "insufficient_quota": Fault.BALANCE,
    "credit_balance_exhausted": Fault.BALANCE,
    "organization_usage_limit_exceeded": Fault.BALANCE,
    "organization_spend_limit_exceeded": Fault.BALANCE,
    "project_spend_limit_exceeded": Fault.BALANCE,
    "insufficient_user_quota": Fault.BALANCE,
    "unsupported_country_region_territory": Fault.FORBIDDEN,
    "invalid_api_key": Fault.KEY,
    "model_not_found": Fault.UNKNOWN_MODEL,
    "context_length_exceeded": Fault.TOO_LONG,
    "content_filter": Fault.FILTERED,
    "content_policy_violation": Fault.FILTERED,
    "image_content_policy_violation": Fault.FILTERED,
    "bio_policy": Fault.FILTERED,
    "data_inspection_failed": Fault.FILTERED,
    # llama.cpp
    "exceed_context_size_error": Fault.TOO_LONG,
}
# These mean the same under any status, since gateways pass a lasting refusal on as a 429 or a 500.
_PLAIN_WORDINGS = {
    Fault.TOO_LONG: r"context (length|size|window)|(prompt|input) is too long|request too large",
    Fault.BALANCE: r"(insufficient|not enough|out of) (\w+ )?(balance|quota|credit|funds)|credit balance"
    r"|(balance|quota|credits?) (is |are |has been )?(not enough|insufficient|used up)|欠费|[余额][额度](不足|已用)",
    Fault.FORBIDDEN: r"(country|region|territory|location)\b.{0,40}(not |un)(supported|allowed)"
    r"|unsupported (country|region)|not (available|supported) in your (country|region|location)",
}
_WORDINGS = {
    Fault.TOO_LONG: r"maximum number of tokens",
    Fault.FILTERED: r"content exists risk|content (management )?policy|moderation|flagged|inappropriate content",
    Fault.KEY: r"api key (not valid|expired)|(invalid|incorrect|valid|missing) (api.?key|token|credentials)",
    Fault.BALANCE: r"quota|billing|payment|spend(ing)? limit|key limit|budget (has been )?exceeded",
    Fault.UNKNOWN_MODEL: r"model.{0,80}(not exist|not found)|not a valid model|(unknown|invalid) model|model names are",
}
_LONG_LIMIT = re.compile(r"daily|weekly|monthly|per.?(day|week|month)|每日|今日|当日|本月", re.IGNORECASE)
_BACK_SOON = re.compile(r"try again in [\d.]+m?s\b", re.IGNORECASE)  # Groq's day is a sliding one
_TOOLS = r"(?:tools?|tool[ _](?:use|call\w*|choice)|functions?|function[ _]call\w*)"
_NO_TOOLS = re.compile(
    rf"(?:not|n't|that) support\w* \W?{_TOOLS}\b(?![.\[]\w)|enable-auto-tool-choice|requires --jinja"
    rf"|\b{_TOOLS}\W? (?:param\w* )?(?:is |are )?(?:currently )?(?:not (?:yet )?|un)(?:supported|enabled|allowed)"
    r"|(?:unknown|unrecognized|unsupported|unexpected|extra)[\w ]{0,40}:? \W{0,2}tools\b(?![.\[]\w)"
    r"|不支持.{0,8}(?:工具|函数)",
    re.IGNORECASE,
)
# llama.cpp answers 500 when a chat template refuses the conversation
_TEMPLATE = re.compile(r"roles must alternate|system role|system message|tools with stream", re.IGNORECASE)
_TOOL_SCHEMA = re.compile(
    r"(invalid|unsupported)[\w ]{0,20} schema|schema (conversion|for (function|tool))|input_schema|parse grammar"
    r"|function_?declarations|tools[\[./]\d+\]?[./](function[./])?(parameters|name|description)",
    re.IGNORECASE,
)
_STATUSES = {
    401: Fault.KEY,
    402: Fault.BALANCE,
    403: Fault.FORBIDDEN,
    404: Fault.UNKNOWN_MODEL,
    405: Fault.UNKNOWN_MODEL,
    413: Fault.TOO_LONG,
    451: Fault.FORBIDDEN,
}
_MESSAGE_LENGTH = 2000


class Setback(Exception):
    """One try that failed. The client decides whether another follows."""

    def __init__(
        self, fault: Fault, detail: str, *, code: str = "", crowded: bool = False, wait: float | None = None
    ) -> None:
        super().__init__(fault)
        self.fault = fault
        self.detail = detail  # may quote the provider, and so the key
        self.code = code
        self.crowded = crowded  # the provider wants fewer calls
        self.wait = wait


def refusal(status: int, body: object, headers: Mapping[str, str]) -> Setback:
    """Read an error response, or an error that came inside a 200."""
    error = _error_in(body)
    message, code = _message_of(error), str(error.get("code") or "")
    if status == 200 and re.fullmatch(r"[45]\d\d", code):
        status = int(code)
    if status in (400, 422, 500) and _TOOL_SCHEMA.search(message):  # first, since a tool's name may be any word
        return Setback(Fault.REJECTED, f"HTTP {status} {message}", code="tool_schema")
    wait = _retry_after(headers)
    fault = _CODES.get(code) or _CODES.get(str(error.get("type"))) or _fault_of(status, message)
    if status == 402 and wait is not None:  # OpenRouter, while calls in flight hold the credit
        fault = Fault.UNAVAILABLE
    elif status == 429 and fault is Fault.UNAVAILABLE and _LONG_LIMIT.search(f"{message} {error.get('details')}"):
        fault = fault if _BACK_SOON.search(message) else Fault.BALANCE
    elif (
        fault is Fault.UNKNOWN_MODEL and status in (404, 405) and not re.search("model|模型", f"{code} {message}", re.I)
    ):
        code = "no_route"
    crowded = fault is Fault.UNAVAILABLE and (status in (402, 429) or code in ("1302", "1303"))
    return Setback(fault, f"HTTP {status} {message}".strip(), code=code, crowded=crowded, wait=wait)


def _error_in(body: object) -> Mapping[str, object]:
    if isinstance(body, list) and body:  # Gemini
        return _error_in(body[0])
    if isinstance(body, dict):
        return _error_in(body["error"]) if body.get("error") else {"message": body.get("detail")} | body
    text = str(body or "").strip()
    return {"message": "with a web page" if text.startswith("<") else text}


def _message_of(error: Mapping[str, object]) -> str:
    message = str(error.get("message") or "")
    match error.get("metadata"):
        case {"raw": raw} if raw:  # OpenRouter's own message is only "Provider returned error"
            with suppress(ValueError, TypeError):
                raw = json.loads(raw)
            message = f"{message}: {_error_in(raw).get('message') or raw}"
    return message[:_MESSAGE_LENGTH].encode(errors="replace").decode()


def _fault_of(status: int, message: str) -> Fault:
    if _NO_TOOLS.search(message) and "stream" not in message.lower():
        return Fault.NO_TOOLS
    if status == 500 and _TEMPLATE.search(message):
        return Fault.REJECTED
    if fault := _worded(message, _PLAIN_WORDINGS):
        return fault
    if status in (407, 408, 409, 429) or status >= 500:
        return Fault.UNAVAILABLE
    return _worded(message, _WORDINGS) or (
        Fault.UNAVAILABLE if status == 200 else _STATUSES.get(status, Fault.REJECTED)
    )


def _worded(message: str, wordings: Mapping[Fault, str]) -> Fault | None:
    return next((fault for fault, wording in wordings.items() if re.search(wording, message, re.IGNORECASE)), None)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
