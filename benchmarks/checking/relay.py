"""A script for the loopback model whose replies come from files, so that any model can stand behind it, in rounds.

Each row asks for a model of its own name, which ties a request to its row.
"""

import asyncio
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from agent.evals.datasets.sampling import lot
from agent.prompts import texts
from agent.text.tokens import tokens_in
from benchmarks.checking.bundles import Request, conversation_of, preamble_of
from benchmarks.checking.judging import JUDGE
from tests.fakes.model import Failure, Reply

ROLES = ("author", "checker", "reader", "settler", "other")
# A refused key ends a question at once. After any other failure it would go on, and ask things that nobody needs.
NO_REPLY_YET = Failure(401, {"error": {"message": "The relay has no reply to this yet."}})
# A round begins at nine, and in which minute it comes to a row differs from round to round.
_CLOCK = re.compile(r"\[Mon 2027-01-04 09:\d\d\] |(?<=2027-01-04) 09:\d\d")


def role_of(body: dict) -> str:
    openings = {"author": texts.AUTHOR, "checker": texts.CHECKER, "reader": texts.READER, "settler": texts.SETTLER}
    openings["judge"] = JUDGE
    system = str(body["messages"][0]["content"])
    return next((role for role, opening in openings.items() if system.startswith(opening)), "other")


@dataclass
class Log:
    """What one row has asked in this round."""

    script: dict[str, Reply]  # the first reply of each role that has a recorded one
    answered: list[tuple[str, Reply]] = field(default_factory=list)  # each with its role
    shown_to_author: str = ""  # its last conversation
    unanswered: list[Request] = field(default_factory=list)
    repeats: Counter[bytes] = field(default_factory=Counter)
    refused: bool = False


class Relay:
    def __init__(self, replies: Mapping[str, Reply], patience: float) -> None:
        self._replies = replies
        self._patience = patience  # seconds before a refusal, in which a row's other calls can be made too
        self._logs: dict[str, Log] = {}

    def admit(self, name: str, script: Mapping[str, Reply]) -> Log:
        self._logs[name] = Log(dict(script))
        return self._logs[name]

    async def __call__(self, body: dict) -> Reply | Failure:
        log, role = self._logs[body["model"]], role_of(body)
        preamble, conversation = preamble_of(body), conversation_of(body)
        asked = lot(body["model"], preamble, _CLOCK.sub("", conversation))
        log.repeats[asked] += 1
        request = Request(lot(asked, log.repeats[asked]).hex()[:10], role, preamble, conversation)

        if reply := log.script.pop(role, None) or self._replies.get(request.id):
            written = reply.text + "".join(str(call.arguments) for call in reply.calls)
            reply = replace(reply, input_tokens=tokens_in(preamble + conversation), output_tokens=tokens_in(written))
            log.answered.append((role, reply))
            log.shown_to_author = conversation if role == "author" else log.shown_to_author
            return reply
        # The two solvers work apart. Whatever else follows a refusal is a consequence of it.
        if not log.refused or role in ("author", "checker"):
            log.unanswered.append(request)
        await asyncio.sleep(self._patience)
        log.refused = True
        return NO_REPLY_YET
