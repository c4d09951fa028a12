"""Who may ask, and what audience they ask for."""

from enum import Enum

from agent.text.language import Language, Phrase
from bots.core.bot import Bot
from bots.core.delivery.reply import Reply
from bots.service.audience import Audience
from storage.types import Incoming, Person, Place

OPEN_PLATFORMS = ("slack",)  # a workspace has already decided who is in it

NOT_ALLOWED = Phrase(
    "You are not on this bot's list yet. Your id is `{id}`. An admin can add you with `/allow {id}`, "
    "or whoever runs the bot can put that id in `MULLOVER_ALLOW`.",
    "你还不在这个机器人的使用名单中。你的 ID 是 `{id}`。管理员可以用 `/allow {id}` 添加你，"
    "运行者也可以把这个 ID 写进 `MULLOVER_ALLOW`。",
)
OR_THE_GROUP = Phrase(" For the whole group, the id is `{id}`.", "如需允许整个群，请用 ID `{id}`。")
ONLY_THE_GROUP = Phrase(
    "You are not on this bot's list yet. An admin can add this group with `/allow {id}`. "
    "For your own id, write to me privately.",
    "你还不在使用名单中。管理员可以用 `/allow {id}` 添加这个群。如需你自己的 ID，请私聊我。",
)


class Standing(Enum):
    STRANGER = "stranger"
    MEMBER = "member"
    ADMIN = "admin"


def is_admin(bot: Bot, person: Person) -> bool:
    return not person.anonymous and person.id in bot.settings.mullover_admins


async def standing_of(bot: Bot, person: Person, place: Place) -> Standing:
    if is_admin(bot, person):
        return Standing.ADMIN
    by_default = place.platform in OPEN_PLATFORMS and not person.external
    return Standing.MEMBER if await _is_allowed(bot, person, place, by_default) else Standing.STRANGER


async def audience_of(bot: Bot, person: Person, place: Place) -> Audience:
    """For someone who may ask. One who could not be looked up may be a guest, so is known only by being listed."""
    admin, in_doubt = is_admin(bot, person), person.unidentified or person.external
    known = admin or not in_doubt or await _is_allowed(bot, person, place, by_default=False)
    return Audience.at(place, person, admin=admin, known=known)


async def audience_for(bot: Bot, message: Incoming) -> Audience:
    """The same in a job, which has the time for a look-up that was too slow when the message came."""
    sender, place = message.sender, message.place
    if sender.unidentified:
        sender = await bot.platforms[place.platform].identify(sender)
    return await audience_of(bot, sender, place)


async def _is_allowed(bot: Bot, person: Person, place: Place, by_default: bool) -> bool:
    """What is said of a person comes before what is said of their group, and the settings come before chat."""
    ids = [place.chat_key] if person.anonymous else [person.id, place.chat_key]
    allowed = bot.settings.mullover_allow
    if ids[0] in allowed:
        return True
    grants = await bot.store.grants.get(person.id, place.chat_key) | dict.fromkeys(allowed.intersection(ids), True)
    return next((grants[who] for who in ids if who in grants), by_default)


def how_to_join(person: Person, place: Place, language: Language) -> Reply:
    if person.anonymous:
        return Reply(ONLY_THE_GROUP(language, id=place.chat_key))
    text = NOT_ALLOWED(language, id=person.id) + ("" if place.private else OR_THE_GROUP(language, id=place.chat_key))
    return Reply(text, in_public=ONLY_THE_GROUP(language, id=place.chat_key))
