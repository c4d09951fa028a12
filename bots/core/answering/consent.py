"""A tool that can change something runs only once the asker has seen its arguments, and pressed a button."""

import asyncio
import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from agent.errors import MulloverError
from agent.system.scheduler import requester
from agent.text.escaping import fenced, literal
from agent.text.language import Phrase
from agent.types import Usage
from bots.core.answering.interruptions import LOOK_SECONDS
from bots.core.delivery.outlet import Outlet
from bots.core.delivery.presentation import STOP
from bots.core.delivery.progress import Progress
from bots.core.delivery.reply import Button, Reply
from storage.calls import Calls
from storage.messages import StoredMessage

WAIT_SECONDS = 300
# A button's number holds its question's id and a ticket, so that a late press cannot allow the next call unseen.
TICKETS = 10**8

MAY_I = Phrase(
    "**May I run {tool}?** It can change something. These are its arguments:",
    "**可以运行 {tool} 吗？** 它可能会改动数据。参数如下：",
)
RUN = Phrase("Run it", "运行")
DO_NOT = Phrase("Do not run it", "不运行")
DECLINED = Phrase("It was not run: the asker declined.", "未运行：提问者拒绝了。")
UNANSWERED = Phrase("It was not run: the asker did not confirm it in time.", "未运行：提问者没有及时确认。")
TOO_LONG = Phrase(
    "It was not run: its arguments are too long to show the asker in one message.",
    "未运行：参数太长，无法在一条消息中展示给提问者。",
)


@dataclass(frozen=True)
class Consent:
    """The choice is stored among the question's calls, since any process may hear the button."""

    calls: Calls
    owner: str
    message: StoredMessage
    progress: Progress
    platform: Outlet[Any]

    async def __call__(self, tool: str, arguments: Mapping[str, Any]) -> None:
        """Raises MulloverError unless the asker allows this very call."""
        language, ticket = self.message.language, secrets.randbelow(TICKETS)
        request = self._request(tool, arguments, self.message.id * TICKETS + ticket)
        if len(await asyncio.to_thread(self.platform.render, request)) > 1:
            raise MulloverError(TOO_LONG(language))
        allowed = None
        with self.progress.asking(request), requester.get().away(), suppress(TimeoutError):
            async with asyncio.timeout(WAIT_SECONDS):
                while allowed is None:
                    await asyncio.sleep(LOOK_SECONDS)
                    allowed = await self.calls.result(self.owner, _key(ticket))
        if not allowed:
            raise MulloverError((UNANSWERED if allowed is None else DECLINED)(language))

    def _request(self, tool: str, arguments: Mapping[str, Any], number: int) -> Reply:
        language = self.message.language
        buttons = (
            Button(RUN(language), f"allow:{number}"),
            Button(DO_NOT(language), f"decline:{number}"),
            Button(STOP(language), f"stop:{self.message.id}"),
        )
        text = f"{MAY_I(language, tool=literal(tool))}\n\n{fenced(_in_plain_sight(arguments))}"
        return Reply(text, buttons=buttons, language=language)


async def record_choice(calls: Calls, owner: str, ticket: int, person: str, *, allowed: bool) -> None:
    await calls.record(owner, _key(ticket), allowed, person, Usage())


def _key(ticket: int) -> str:
    return f"consent:for:{ticket}"


def _in_plain_sight(arguments: Mapping[str, Any]) -> str:
    """A character that is invisible, or turns the text round, is shown by its number."""
    text = json.dumps(arguments, ensure_ascii=False, indent=1)
    return "".join(each if each.isprintable() or each == "\n" else json.dumps(each)[1:-1] for each in text)
