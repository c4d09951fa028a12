"""What `doctor` says of Telegram. It only looks, so it is safe beside a running bot."""

from urllib.parse import urlsplit

from telegram import User, WebhookInfo

from bots.core.delivery.outlet import BadSetting, PlatformError
from bots.core.platform import Diagnosis
from bots.telegram.api import BotApi, translated_errors
from bots.telegram.polling import NO_WEBHOOK, left_alone
from bots.telegram.webhook import PATH


async def diagnose(api: BotApi, webhook_url: str | None) -> list[Diagnosis]:
    try:
        with translated_errors():
            me, webhook = await api.get_me(), await api.get_webhook_info()
    except BadSetting as error:
        return [Diagnosis("Telegram token", False, str(error))]
    except PlatformError as error:
        advice = "Check the network and TELEGRAM_API_URL. Where Telegram is blocked, set TELEGRAM_PROXY."
        return [Diagnosis("Telegram connection", False, f"{error}. {advice}")]
    return [
        Diagnosis("Telegram token", True, f"Signed in as {me.name}."),
        Diagnosis("Telegram groups", *_groups(me)),
        Diagnosis("Telegram delivery", *_delivery(webhook, webhook_url)),
    ]


def _groups(me: User) -> tuple[bool, str]:
    if not me.can_join_groups:
        return True, "Private chats only. To allow groups, send /setjoingroups to @BotFather."
    if me.can_read_all_group_messages:
        return True, "Privacy mode is off, so mentions reach the bot."
    return False, (
        "Privacy mode is on, so in groups the bot may miss mentions. Send /setprivacy to @BotFather, choose Disable, "
        "and add the bot to its groups again. If it is for private chats only, disable /setjoingroups instead."
    )


def _delivery(webhook: WebhookInfo, wanted: str | None) -> tuple[bool, str]:
    if wanted == NO_WEBHOOK:
        return True, "By long polling, for which `serve` removes any webhook."
    if webhook.url and not wanted:
        return False, left_alone(webhook.url)
    if webhook.url and webhook.url != wanted:
        # The rest of the URL is not shown: other programs put the token in it.
        host = urlsplit(webhook.url).hostname
        return False, (
            f"Telegram sends this bot's messages to a webhook at {host}, which is not TELEGRAM_WEBHOOK_URL. "
            "`serve` takes them over when it starts. If another program still needs them, give each its own bot."
        )
    if not wanted:
        return True, "By long polling."
    if not webhook.url:
        return True, "By webhook, which `serve` registers when it starts."
    if webhook.pending_update_count and webhook.last_error_message:
        return False, (
            f"The webhook is failing ({webhook.last_error_message}); updates waiting: {webhook.pending_update_count}. "
            f"Check that `serve` is running, and that TELEGRAM_WEBHOOK_URL reaches its {PATH}."
        )
    return True, "By webhook."
