"""What to tell the operator about a call that failed."""

import re
from urllib.parse import urlsplit

from agent.errors import Fault
from agent.models.spec import ModelSpec
from agent.models.wire.faults import Setback
from agent.system.proxy import passwords_in

_DETAIL_LENGTH = 300


def explain(setback: Setback, spec: ModelSpec) -> str:
    """What happened and what to do, without any secret."""
    model, detail = spec.name, _redacted(setback.detail, spec)
    key, address = spec.key_variable, spec.setting("base_url")
    match setback.fault:
        case Fault.KEY:
            return f"The provider of {model} did not accept the key ({detail}). Check {key}."
        case Fault.BALANCE if setback.code == "1113":
            return (
                f"Zhipu refused {model} with error 1113. Either the account behind {key} has no balance, or the key "
                f"belongs to a plan with an endpoint of its own. Top up, or set {address} to the plan's endpoint."
            )
        case Fault.BALANCE if setback.code == "1309":
            return (
                f"The Zhipu plan behind {key} has expired ({detail}). Renew it, or set {address} to the endpoint "
                "that bills by use."
            )
        case Fault.BALANCE if "fewer max_tokens" in detail:
            return (
                f"The credit behind {key} does not cover as many tokens as {model} may write ({detail}). "
                f"Lower {spec.setting('max_tokens')}, or add credit."
            )
        case Fault.BALANCE:
            return f"The account behind {key} is out of balance or quota ({detail}). Top it up, or raise its limit."
        case Fault.FORBIDDEN if re.search("country|region|territory|location", detail + setback.code, re.IGNORECASE):
            return (
                f"The provider of {model} does not serve the region that this request came from ({detail}). "
                f"Choose another provider, or check {spec.setting('proxy')}."
            )
        case Fault.FORBIDDEN:
            return (
                f"The provider does not let this account or plan use {spec.model} ({detail}). Get access to it, "
                f"or change {spec.setting('model')}. The key in use is {key}."
            )
        case Fault.UNKNOWN_MODEL if setback.code == "no_route":
            ending = "" if "/v" in urlsplit(spec.base_url).path else ", which usually ends in /v1"
            return f"The address of {model} has no such route ({detail}). Check {address}{ending}."
        case Fault.UNKNOWN_MODEL:
            return f"The endpoint has no model {spec.model} ({detail}). Check {spec.setting('model')} and {address}."
        case Fault.FILTERED:
            return f"The content filter of {model} refused this ({detail}). Try other words, or another model."
        case Fault.TOO_LONG if setback.code == "unsent":
            server = ", and OLLAMA_CONTEXT_LENGTH to match" if spec.provider == "ollama" else " if the model takes more"
            return f"This is too long for {model} ({detail}). Shorten it, or raise {spec.setting('window')}{server}."
        case Fault.TOO_LONG:
            return f"This is too long for {model} ({detail}). Shorten it, or lower {spec.setting('window')}."
        case Fault.NO_REPLY if setback.code == "endless":
            return f"{model} did not stop writing ({detail}). Ask again, or set {spec.setting('max_tokens')}."
        case Fault.NO_REPLY:
            return f"{model} gave no usable reply ({detail}). Ask again, or raise {spec.setting('max_tokens')}."
        case Fault.NO_TOOLS:
            return f"{model} takes no tools ({detail})."
        case Fault.REJECTED if re.search("image|vision|multi-?modal", detail, re.IGNORECASE):
            return f"{model} rejected an image ({detail}). If it reads none, set {spec.setting('vision')} to false."
        case Fault.REJECTED:
            return f"{model} rejected the request ({detail}). Check {address} and {spec.setting('extra_body')}."
        case Fault.UNAVAILABLE if spec.embedded:
            return f"The embedded model failed ({detail}). Try again."
        case Fault.UNAVAILABLE:
            return (
                f"{model} at {urlsplit(spec.base_url).hostname} is unavailable ({detail}). Try again later. "
                f"If it lasts, check {address}, {spec.setting('proxy')} and {spec.setting('timeout')}."
            )


def _redacted(text: str, spec: ModelSpec) -> str:
    secrets = passwords_in(spec.proxy, spec.base_url)
    if spec.api_key:
        secrets.insert(0, spec.api_key.get_secret_value())
    for secret in secrets:
        text = text.replace(secret, "***")
    text = " ".join(text.split())[:_DETAIL_LENGTH]
    return re.sub(r"[\w.-]*\*{3,}[\w.-]*", "***", text)  # providers also echo the two ends of a key
