"""Slack as a `Platform`."""

from collections.abc import Sequence

from aiohttp import web

from bots.core.delivery.outlet import PlatformError
from bots.core.delivery.reply import Reply
from bots.core.platform import Diagnosis, Receiver
from bots.service.background import Tasks, background
from bots.slack import diagnosis
from bots.slack.api import WebApi
from bots.slack.assistant import Assistant
from bots.slack.incoming.catching_up import CatchUp
from bots.slack.incoming.intake import SlackIntake
from bots.slack.incoming.listening import Listener
from bots.slack.incoming.threads import read_recent, read_thread
from bots.slack.incoming.translation import Translator
from bots.slack.people import People
from bots.slack.render import SlackPage, render
from bots.slack.sending import SlackSender
from storage.types import Incoming, Person


class Slack(SlackSender):
    name = "slack"
    single_listener = False
    has_threads = True
    progress_interval = 3.0
    draft_interval = 3.0  # as Slack advises for a reply that is streamed by edits

    def __init__(
        self,
        bot_token: str,
        *,
        app_token: str | None = None,
        signing_secret: str | None = None,
        api_url: str | None = None,
    ) -> None:
        super().__init__(WebApi(bot_token, api_url))
        self._app_token = app_token
        self._signing_secret = signing_secret
        self._people = People(self._api)
        self._tasks = Tasks()
        self._assistant = Assistant(self._api, self._tasks)
        self._listener = Listener(self._api, app_token, self._tasks.start)

    def routes(self, receiver: Receiver) -> Sequence[web.RouteDef]:
        return [web.post("/slack/events", self._intake(receiver).from_http)] if self._signing_secret else []

    async def listen(self, receiver: Receiver) -> None:
        if not self._app_token and not self._signing_secret:
            raise PlatformError(diagnosis.NO_WAY_IN)
        intake = self._intake(receiver)
        catch_up = CatchUp(self._api, receiver, intake.take)
        async with background(catch_up.run()):
            await self._listener.listen(intake.from_socket, catch_up)

    def healthy(self) -> bool:
        return self._listener.is_connected

    def render(self, reply: Reply) -> Sequence[SlackPage]:
        return render(reply)

    async def thread(self, message: Incoming) -> Sequence[Incoming]:
        return await read_thread(self._api, Translator(self._api, self._people), message)

    async def recent(self, message: Incoming) -> Sequence[Incoming]:
        return await read_recent(self._api, Translator(self._api, self._people), message)

    async def identify(self, person: Person) -> Person:
        return await self._people.identified(person)

    async def set_activity(self, question: Incoming, *, busy: bool) -> None:
        await (self._assistant.show_busy(question) if busy else self._assistant.show_idle(question.place))

    async def diagnose(self) -> Sequence[Diagnosis]:
        return await diagnosis.diagnose(self._api, self._app_token, self._signing_secret)

    async def aclose(self) -> None:
        await self._tasks.aclose()
        await self._api.aclose()

    def _intake(self, receiver: Receiver) -> SlackIntake:
        return SlackIntake(receiver, self._api, self._people, self._assistant, self._tasks.start, self._signing_secret)
