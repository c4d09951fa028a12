"""What `doctor` says about Slack."""

from bots.core.delivery.outlet import PlatformError
from bots.core.platform import Diagnosis
from bots.slack.api import WebApi

SCOPES = {
    "app_mentions:read": "hearing mentions",
    "assistant:write": "sessions and suggested prompts",
    "channels:history": "threads in public channels",
    "chat:write": "answering",
    "commands": "slash commands",
    "files:read": "reading attachments",
    "files:write": "sending results and long traces",
    "groups:history": "threads in private channels",
    "im:history": "direct messages",
    "mpim:history": "threads in group messages",
    "users:read": "names, and telling members from guests",
}
NO_WAY_IN = "Slack cannot reach the bot. Set SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP."


async def diagnose(api: WebApi, app_token: str | None, signing_secret: str | None) -> list[Diagnosis]:
    return [*await _bot_token(api), await _delivery(api, app_token, signing_secret)]


async def _bot_token(api: WebApi) -> list[Diagnosis]:
    subject = "Slack bot token"
    try:
        async with api.calling() as client:
            auth = await client.auth_test()
    except PlatformError as error:
        return [Diagnosis(subject, False, str(error))]
    if not auth["bot_id"]:
        return [
            Diagnosis(subject, False, "SLACK_BOT_TOKEN is a person's token. Use the Bot User OAuth Token (xoxb-…).")
        ]
    granted = {scope.strip() for scope in auth.headers.get("x-oauth-scopes", "").split(",")}
    return [Diagnosis(subject, True, f"@{auth['user']} in {auth['team']}"), _scopes(granted)]


def _scopes(granted: set[str]) -> Diagnosis:
    missing = ", ".join(f"{scope} (for {use})" for scope, use in SCOPES.items() if scope not in granted)
    if missing:
        return Diagnosis("Slack scopes", False, f"Add {missing} under OAuth & Permissions, and reinstall the app.")
    return Diagnosis("Slack scopes", True, f"All {len(SCOPES)} are granted")


async def _delivery(api: WebApi, app_token: str | None, signing_secret: str | None) -> Diagnosis:
    if app_token:
        try:
            await api.socket_url(app_token)  # not opened: it would take events away from a running bot
        except PlatformError as error:
            return Diagnosis("Slack app token", False, str(error))
        return Diagnosis("Slack app token", True, "Accepted for Socket Mode")
    if signing_secret:
        return Diagnosis("Slack delivery", True, "By HTTP at /slack/events; only Slack's request can test the secret")
    return Diagnosis("Slack delivery", False, NO_WAY_IN)
