"""The parts of `bots.service.evals`, each for whoever sent a command or pressed a button."""

from bots.core.commands.command import ButtonCall, CommandCall
from bots.service.evals.command.bot_default import BotDefault
from bots.service.evals.planning.planner import Planner
from bots.service.evals.results.visible_runs import VisibleRuns
from bots.service.evals.wording import Wording


def runs_for(caller: CommandCall | ButtonCall) -> VisibleRuns:
    return VisibleRuns(caller.bot.store, caller.audience, caller.language)


def default_for(caller: CommandCall | ButtonCall) -> BotDefault:
    return BotDefault(caller.bot.settings, caller.bot.engine, caller.bot.store, Wording(caller.language))


def planner_for(call: CommandCall) -> Planner:
    return Planner(call.bot.settings, call.bot.engine, call.bot.store, call.audience)
