"""Speaking of the eval command, in chat or in the terminal."""

from dataclasses import dataclass

from agent.errors import MulloverError
from agent.text.language import Language, Phrase
from bots.service.audience import ADMINS, NO_CHAT, Audience
from storage.evals.runs import StoredRun

SEE_HELP = Phrase("{problem} See {command} help.", "{problem}用法见 {command} help。")


@dataclass(frozen=True, slots=True)
class Voice:
    language: Language = "en"
    terminal: bool = False
    audience: Audience = NO_CHAT

    @property
    def command(self) -> str:
        return "mullover eval" if self.terminal else "/eval"

    def may_mention(self, run: StoredRun) -> bool:
        return self.audience.may_see(run.home, ADMINS)

    def say(self, phrase: Phrase, **values: object) -> str:
        return phrase(self.language, command=self.command, **values)

    def refusal(self, phrase: Phrase, **values: object) -> MulloverError:
        return MulloverError(self.say(phrase, **values))

    def misuse(self, phrase: Phrase, **values: object) -> MulloverError:
        return self.refusal(SEE_HELP, problem=self.say(phrase, **values))
