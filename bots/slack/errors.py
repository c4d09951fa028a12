"""Whatever goes wrong in a call to Slack, as one of the core's errors."""

from http import HTTPStatus

import aiohttp
import aiohttp_socks
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from bots.core.delivery.outlet import BadSetting, MessageGone, PlatformError, RateLimited, ShutOut, Unreachable

FAILURES = (
    SlackClientError,
    aiohttp.ClientError,
    aiohttp_socks.ProxyConnectionError,
    aiohttp_socks.ProxyError,
    aiohttp_socks.ProxyTimeoutError,
    OSError,  # timeouts among them
    EOFError,
)

_NOT_A_MEMBER = ("channel_not_found", "not_in_channel")
_BAD_TOKEN = (
    "account_inactive",
    "invalid_auth",
    "not_allowed_token_type",
    "not_authed",
    "token_expired",
    "token_revoked",
)
_GONE = ("cant_update_message", "edit_window_closed", "message_not_found")
_PASSING = ("fatal_error", "internal_error", "request_timeout", "service_unavailable", "team_added_to_org")
_TOKEN_SOURCES = {
    "SLACK_BOT_TOKEN": "the Bot User OAuth Token (xoxb-…) under OAuth & Permissions",
    "SLACK_APP_TOKEN": "an app-level token (xapp-…) with the scope connections:write, under Basic Information",
}


class SlackRefused(PlatformError):
    """Slack's no, with its error code."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message)
        self.code = code


class BadToken(SlackRefused, BadSetting):
    """Wrong or revoked."""


class NotAMember(SlackRefused, ShutOut):
    """The bot was never in the channel, or has been removed."""


def translated(failure: Exception, token_setting: str) -> PlatformError:
    response = failure.response if isinstance(failure, SlackApiError) else None
    if not isinstance(response, AsyncSlackResponse):
        # Only the kind: the text may hold a socket's ticket or a proxy's password.
        return Unreachable(f"Slack could not be reached ({type(failure).__name__}). Check the network and any proxy.")

    body = response.data if isinstance(response.data, dict) else {}
    code = body.get("error", "")
    if response.status_code == HTTPStatus.TOO_MANY_REQUESTS or code in ("ratelimited", "rate_limited"):
        wait = response.headers.get("Retry-After", "")
        return RateLimited(float(wait) if wait.replace(".", "", 1).isdecimal() else 1.0)
    if response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR or code in _PASSING:
        return Unreachable(f"Slack is having trouble ({code or response.status_code}). Try again shortly.")
    if code in _GONE:
        return MessageGone(f"The Slack message can no longer be edited ({code}).")
    if not code:
        return BadSetting(f"The reply (HTTP {response.status_code}) is not from Slack's API. Check SLACK_API_URL.")
    return _refusal(code, token_setting, body.get("needed", ""))


def _refusal(code: str, token_setting: str, needed_scope: str) -> SlackRefused:
    if code in _BAD_TOKEN or (code == "missing_scope" and token_setting == "SLACK_APP_TOKEN"):
        return BadToken(f"Slack refused {token_setting} ({code}). Set it to {_TOKEN_SOURCES[token_setting]}.", code)
    if code == "missing_scope":
        return SlackRefused(
            f"The Slack app lacks {needed_scope}. Add it under OAuth & Permissions, and reinstall.", code
        )
    if code in _NOT_A_MEMBER:
        return NotAMember(f"The bot is not in that Slack channel ({code}). Add it with /invite.", code)
    return SlackRefused(f"Slack refused the call ({code}).", code)
