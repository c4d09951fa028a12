"""The terminal as a platform with one chat."""

import asyncio
import tempfile
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console

from bots.core.delivery.markup import readable
from bots.core.delivery.outlet import CallKind, Outlet, Pace, PlatformError
from bots.core.delivery.reply import Button, File, Reply, Trace
from bots.terminal.progress import ProgressDisplay
from bots.terminal.screen import styled
from storage.types import Incoming, Place, Upload

TYPED_BUTTONS = ("harder", "again", "trace", "remember", "forget")  # the rest need a team, or are Ctrl-C


class Terminal(Outlet[Reply]):
    name = "terminal"
    has_threads = False
    progress_interval = 0.2
    draft_interval = 0.1

    def __init__(self) -> None:
        self.console = Console(soft_wrap=True)
        self.buttons: dict[str, Button] = {}  # those of the last reply, by what to type
        self._display = ProgressDisplay()

    def render(self, reply: Reply) -> Sequence[Reply]:
        return [reply]

    def paces(self, place: Place, call: CallKind) -> Sequence[Pace]:
        return ()

    async def post(self, place: Place, page: Reply, reply_to: str | None = None) -> str:
        await self.edit(place, "", page)
        return ""

    async def edit(self, place: Place, message_id: str, page: Reply) -> None:
        buttons = {button.action.partition(":")[0]: button for button in page.buttons}
        if "stop" in buttons:
            heading, _, draft = page.text.partition("\n\n")
            self._display.show_draft(readable(heading), draft)
            self._display.show_step(page.status or heading)
            return
        self._display.close()
        self.buttons = {f"/{verb}": buttons[verb] for verb in TYPED_BUTTONS if verb in buttons}
        offers = [f"{typed}: {button.label}" for typed, button in self.buttons.items()]
        foot = " · ".join([page.trace.foot, *offers] if page.trace else offers)
        for text, style in ((readable(page.text), ""), (page.status, "bold"), (foot, "dim")):
            if text:
                self.console.print(styled(text, style))
        self.console.print()

    def show_trace(self, trace: Trace) -> None:
        self.console.print(styled(readable(trace.as_markdown()) + "\n"))

    async def delete(self, place: Place, message_id: str) -> None:
        """What is printed stays."""

    async def notify(self, question: Incoming, text: str) -> None:
        self.console.bell()

    async def whisper(self, request: Incoming, page: Reply) -> None:
        await self.post(request.place, page)

    async def upload(self, place: Place, files: Sequence[File]) -> None:
        """Into a new folder, which outlasts the chat."""
        folder = Path(tempfile.mkdtemp(prefix="mullover-files-"))
        for file in files:
            path = folder / Path(file.name).name
            await asyncio.to_thread(path.write_bytes, file.content)
            self.console.print(styled(f"📎 {path}\n"))

    async def download(self, upload: Upload, limit: int) -> bytes:
        raise PlatformError("The terminal chat takes no files.")

    async def aclose(self) -> None:
        self._display.close()
