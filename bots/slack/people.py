"""Who a Slack id stands for."""

import asyncio
import logging
import time
from contextlib import suppress

from agent.text.language import Language
from bots.core.delivery.outlet import PlatformError
from bots.slack.api import INTAKE_DEADLINE, Json, WebApi
from storage.types import Person

logger = logging.getLogger(__name__)

CACHE_SIZE = 5000
PROFILE_LIFETIME = 3600
FAILURE_LIFETIME = 60
SLACKBOT = "USLACKBOT"

_MARKS_OF_AN_OUTSIDER = ("is_restricted", "is_ultra_restricted", "is_stranger")  # the first two are guests


class People:
    """Looks people up with users.info. Where that fails or is slow, they go by their id."""

    def __init__(self, api: WebApi) -> None:
        self._api = api
        self._profiles: dict[str, tuple[float, asyncio.Task[Json]]] = {}  # each with the time that it was asked for

    async def person(self, user: str, team: str | None = None, *, shared: bool | None = None) -> Person:
        """Where the payload says so, `team` is the user's workspace and `shared` whether outsiders are present."""
        ours = (await self._api.identity()).organisation
        if profile := await self._profile(user):
            return _person(user, profile, ours)
        external = team not in ours and shared is not False if team else bool(shared)
        return Person(f"slack:{user}", user, bot=user == SLACKBOT, external=external, unidentified=True)

    async def identified(self, person: Person) -> Person:
        """It waits for a slow look-up. After one that failed, they stay as they were."""
        user = person.id.removeprefix("slack:")
        with suppress(PlatformError):
            if profile := await asyncio.shield(self._lookup(user)[1]):
                return _person(user, profile, (await self._api.identity()).organisation)
        return person

    async def is_human(self, user: str) -> bool:
        """False unless Slack says so. It waits for a slow look-up, since a question hangs on it."""
        profile = await asyncio.shield(self._lookup(user)[1])
        return bool(profile) and not profile.get("is_bot")

    async def name(self, user: str) -> str:
        return _name(await self._profile(user)) or user

    async def language(self, user: str) -> Language:
        return _language(await self._profile(user)) or "en"

    def _lookup(self, user: str) -> tuple[float, asyncio.Task[Json]]:
        entry = self._profiles.pop(user, None)
        if entry is None or _is_stale(*entry):
            entry = time.monotonic(), asyncio.create_task(self._fetch(user))
        self._profiles[user] = entry  # last, so that the first is the least recently used
        if len(self._profiles) > CACHE_SIZE:
            del self._profiles[next(iter(self._profiles))]
        return entry

    async def _profile(self, user: str) -> Json:
        asked_at, lookup = self._lookup(user)
        if not lookup.done():  # a slow one is left running, for the person's next message
            await asyncio.wait([lookup], timeout=asked_at + INTAKE_DEADLINE - time.monotonic())
        return lookup.result() if lookup.done() else {}

    async def _fetch(self, user: str) -> Json:
        try:
            async with self._api.calling() as client:
                return dict((await client.users_info(user=user, include_locale=True))["user"])
        except PlatformError as error:
            logger.info("No Slack profile for %s: %s", user, error)
            return {}


def _is_stale(asked_at: float, lookup: asyncio.Task[Json]) -> bool:
    failed = lookup.done() and not lookup.result()
    return time.monotonic() - asked_at > (FAILURE_LIFETIME if failed else PROFILE_LIFETIME)


def _person(user: str, profile: Json, ours: frozenset[str]) -> Person:
    # On Enterprise Grid a colleague may be in another workspace, and only their profile names the enterprise.
    theirs = (profile.get("team_id"), profile.get("enterprise_user", {}).get("enterprise_id"))
    return Person(
        id=f"slack:{user}",
        name=_name(profile) or user,
        language=_language(profile),
        bot=profile.get("is_bot", False) or user == SLACKBOT,
        external=ours.isdisjoint(theirs) or any(map(profile.get, _MARKS_OF_AN_OUTSIDER)),
        zone=profile.get("tz") or "",
    )


def _name(user: Json) -> str:
    profile = user.get("profile", {})
    return str(profile.get("display_name") or profile.get("real_name") or user.get("name", ""))


def _language(user: Json) -> Language | None:
    if locale := user.get("locale"):
        return "zh" if locale.startswith("zh") else "en"
    return None
