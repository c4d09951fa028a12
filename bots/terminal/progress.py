"""What shows on standard error while an answer is being worked out: the step under way, and the draft."""

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.live import Live
from rich.padding import Padding
from rich.spinner import Spinner

from agent.steps import Step, StepKind, activity
from agent.text.language import Language
from bots.core.delivery.markup import readable
from bots.core.delivery.presentation import DRAFT
from bots.terminal.screen import styled

LONGEST_DRAFT = 4000  # characters from its end; more than a screen shows


class ProgressDisplay:
    """On a terminal it is redrawn in place, and wiped at the end. A pipe gets the draft's words as they come."""

    def __init__(self) -> None:
        self.console = Console(stderr=True)
        self._live = Live(self, console=self.console, transient=True, refresh_per_second=10)
        self._spinner = Spinner("dots")
        self._heading = self._draft = self._piped = ""
        self._is_mid_line = False

    def show_step(self, doing: str) -> None:
        self._spinner.update(text=styled(doing))
        if self.console.is_terminal:
            self._live.start()

    def show_draft(self, heading: str, draft: str) -> None:
        self._heading, self._draft = heading, draft
        if self.console.is_terminal:
            return
        if not (self._piped and draft.startswith(self._piped)):
            self._piped = ""
            self._end_line()
        if words := draft[len(self._piped) :]:
            opening = "" if self._is_mid_line else f"{heading}\n{'…' if self._piped else ''}"
            self.console.print(styled(opening + words), end="", soft_wrap=True)
            self._piped, self._is_mid_line = draft, True

    def print(self, lines: RenderableType) -> None:
        """They stay, above whatever is still changing."""
        self._end_line()
        self.console.print(lines)

    def close(self) -> None:
        self._end_line()
        self._live.stop()
        self._draft = self._piped = ""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if self._draft:
            lines = styled(readable(self._draft[-LONGEST_DRAFT:]), "dim").wrap(console, options.max_width)
            yield styled(self._heading, "yellow")
            yield from lines[-max(console.height - 4, 1) :]
        yield self._spinner

    def _end_line(self) -> None:
        if self._is_mid_line:
            self.console.print("\n")
        self._is_mid_line = False


class StepPrinter:
    """Watches a strategy, and prints each step as it ends."""

    def __init__(self, display: ProgressDisplay, language: Language) -> None:
        self._display = display
        self._language = language
        self._count = 0

    def began(self, kind: StepKind) -> None:
        self._display.show_step(f"{activity(kind, self._language)}…")

    def finished(self, step: Step) -> None:
        self._count += 1
        self._display.print(styled(f"{self._count}. {step.title(self._language)}", "bold cyan"))
        if step.text:
            self._display.print(Padding.indent(styled(readable(step.text), "dim"), 3))

    def drafted(self, text: str) -> None:
        self._display.show_draft(f"⏳ {DRAFT(self._language)}", text)
