"""The parts of `bots.service.evals`, each for whoever sent a command or pressed a button."""

from bots.core.commands.command import Invocation, Tap
from bots.service.evals.command.bot_default import BotDefault
from bots.service.evals.planning.planner import Planner
from bots.service.evals.results.visible_runs import VisibleRuns
from bots.service.evals.wording import Wording


def runs_for(caller: Invocation | Tap) -> VisibleRuns:
    return VisibleRuns(caller.bot.store, caller.audience, caller.language)


def default_for(caller: Invocation | Tap) -> BotDefault:
    return BotDefault(caller.bot.settings, caller.bot.engine, caller.bot.store, Wording(caller.language))


def planner_for(call: Invocation) -> Planner:
    return Planner(call.bot.settings, call.bot.engine, call.bot.store, call.audience)
