"""`doctor`: try each configured piece, and say how to mend what fails."""

import asyncio
import html
import io
import wave
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing
from datetime import UTC, datetime
from functools import partial
from typing import Any

from rich.console import Console

from agent.errors import MulloverError
from agent.models.protocol import Message, Request
from agent.models.spec import ModelSpec
from agent.models.transcription import transcribe
from agent.steps import StepKind
from agent.tools.outside import offer
from agent.tools.outside.server import Server
from agent.types import Question
from bots.api.callers import id_of
from bots.core.platform import Diagnosis, Platform
from bots.serve import NO_MODEL, require_lasting_database
from bots.service.asking import Asker, ask
from bots.service.audience import OPERATOR
from bots.service.engine import Engine
from bots.service.window_shares import WITH_TOOLS
from bots.settings import Settings
from bots.terminal.screen import styled
from bots.wiring import PLATFORMS, open_database, open_engine

CALL_SECONDS = 90
QUESTION = "A shop sells 1,379 lamps at $28.46 each. How much is that in all?"

Probe = Callable[[], Awaitable[str]]


async def doctor(settings: Settings) -> None:
    console, failures = Console(soft_wrap=True), 0
    async for finding in _examine(settings):
        failures += not finding.ok
        mark = styled("ok  ", "green") if finding.ok else styled("FAIL", "bold red")
        console.print(mark, styled(f"{finding.subject}:", "bold"), styled(finding.detail))
    if failures:
        raise MulloverError(f"{failures} of these must be mended." if failures > 1 else "One of these must be mended.")


async def _examine(settings: Settings) -> AsyncIterator[Diagnosis]:
    try:
        async with open_engine(settings) as engine:
            for subject, check in _engine_checks(settings, engine).items():
                yield await _try(subject, check)
    except MulloverError as error:
        yield Diagnosis("Models and tools", False, str(error))
    yield await _try("Database", partial(_database, settings))
    yield _api(settings)
    for make in PLATFORMS:
        for finding in await _platform(settings, make):
            yield finding


def _engine_checks(settings: Settings, engine: Engine) -> dict[str, Probe]:
    def members(*names: str | None) -> list[str]:
        return [member.name for name in names for member in engine.models.spec(name).members]

    answering = members(None, *engine.chat_models, *filter(None, [settings.mullover_fallback]))
    assisting = members(*filter(None, (settings.mullover_checker, settings.mullover_judge)))
    checks: dict[str, Probe] = {
        f"Model {name}": partial(_model, settings, engine, name, answers=name in answering)
        for name in (*answering, *assisting)
    }
    checks["Voice messages"] = partial(_transcriber, settings, engine)
    checks |= {"Search": partial(_search, settings, engine), "Programs": partial(_programs, engine)}
    return checks | {f"MCP server {server.name}": partial(_outside, server) for server in engine.outside.servers}


async def _try(subject: str, check: Probe) -> Diagnosis:
    try:
        return Diagnosis(subject, True, await check())
    except MulloverError as error:
        return Diagnosis(subject, False, str(error))


async def _model(settings: Settings, engine: Engine, name: str, *, answers: bool) -> str:
    spec = await engine.models.described(name)
    is_served = settings.telegram_bot_token or settings.slack_bot_token or settings.api_keys
    is_unchosen = spec.embedded and not (settings.llm_provider or settings.llm_model)
    if is_served and is_unchosen and engine.is_embedded():
        raise MulloverError(NO_MODEL)
    await _greet(engine, spec)
    findings = [await _ask(engine, spec) if answers else "It answers.", _in_force(spec)]
    return " ".join([*findings, *(["`serve` uses it only with LLM_PROVIDER=embedded."] if is_unchosen else [])])


async def _greet(engine: Engine, spec: ModelSpec) -> None:
    """A wrong address shows here, sooner than a question would give up."""
    model = await engine.models.open(spec.name, fallback=False)
    try:
        async with asyncio.timeout(CALL_SECONDS):
            await model.complete(Request((Message("user", "Reply with the one word: ready"),)))
    except TimeoutError:
        raise MulloverError(f"No reply in {CALL_SECONDS} s. Check {spec.setting('base_url')} and the proxy.") from None


async def _ask(engine: Engine, spec: ModelSpec) -> str:
    """As chat would, with all its tools. A failed call that chat would pass over still leaves answers unchecked."""
    engine.require_prices(spec.name)
    question = Question(QUESTION, asked_at=datetime.now(UTC))
    asker = Asker(tools_for=OPERATOR, confirm=_decline, model=spec.name, fallback=False, files=engine.files)
    solution = await ask(engine, asker, question, WITH_TOOLS)
    if failed := next((step for step in solution.steps if step.kind in (StepKind.CALL_FAILED, StepKind.LIMIT)), None):
        raise MulloverError(f"It answers, but a `{WITH_TOOLS}` question went wrong. {html.unescape(failed.text)}")
    finding = f"It answers a `{WITH_TOOLS}` question, with the status {solution.answer.status}."
    offered = tuple(tool.spec for tool in (await offer(engine.outside.servers, engine.files, _decline))[0])
    sent = (await engine.models.client(spec.name)).fitted(Request((Message("user", QUESTION),), tools=offered)).tools
    if left_out := ", ".join(tool.name for tool in offered if tool not in sent):
        return f"{finding} It goes without tools that it cannot take, or that its window has no room for: {left_out}."
    return finding


async def _decline(tool: str, arguments: Mapping[str, Any]) -> None:
    raise MulloverError("It was not run: this is only a test.")


def _in_force(spec: ModelSpec) -> str:
    """These two decide whether files and images work."""

    def source(field: str) -> str:
        if field in spec.stated:
            return f"set by {spec.setting(field)}"
        return f"{'as the provider lists' if field in spec.listed else 'assumed'}; {spec.setting(field)} changes it"

    images = "It reads images" if spec.vision else "It reads no images"
    return f"Its window is {spec.window:,} tokens ({source('window')}). {images} ({source('vision')})."


async def _transcriber(settings: Settings, engine: Engine) -> str:
    if not (name := settings.mullover_transcriber):
        return "Off. MULLOVER_TRANSCRIBER turns them on."
    with wave.open(silence := io.BytesIO(), "wb") as recording:
        recording.setparams((1, 2, 16_000, 0, "NONE", ""))
        recording.writeframes(bytes(32_000))
    try:
        async with asyncio.timeout(CALL_SECONDS):
            await transcribe(await engine.models.client(name), "silence", "audio/wav", silence.getvalue())
    except TimeoutError:
        raise MulloverError(f"No transcript in {CALL_SECONDS} s. Check MULLOVER_TRANSCRIBER.") from None
    return f"{name} takes recordings."


def _api(settings: Settings) -> Diagnosis:
    if not settings.api_keys:
        return Diagnosis("HTTP API", True, "Off. MULLOVER_API_KEYS turns it on.")
    callers = ", ".join(map(id_of, settings.api_keys))
    return Diagnosis("HTTP API", True, f"On port {settings.port}. In /usage and the log, its keys are {callers}.")


async def _search(settings: Settings, engine: Engine) -> str:
    if engine.search is None:
        return "Off. MULLOVER_SEARCH turns it on."
    if not await engine.search.search("boiling point of water"):
        raise MulloverError(f"{settings.mullover_search} found nothing for a plain query. Check SEARCH_URL.")
    return f"{settings.mullover_search} finds results."


async def _programs(engine: Engine) -> str:
    return str(await engine.sandbox.prove())


async def _outside(server: Server) -> str:
    if not await server.is_up(patience=CALL_SECONDS):
        raise MulloverError(f"It is down: {server.fault or 'it did not answer in time'}.")
    listed, offered = [tool.name for tool in server.listed], [tool.name for tool in server.offered]
    if unknown := [name for name in server.entry.tools if name not in listed]:
        raise MulloverError(f'"tools" names {", ".join(unknown)}, but it has only {", ".join(listed)}.')
    withheld = ", ".join(name for name in listed if name not in offered)
    advice = f' Withheld, since they are not marked read-only or named in "tools": {withheld}.' if withheld else ""
    where = "" if server.entry.chats is None else f" only in {', '.join([*server.entry.chats, 'the terminal'])}"
    return f"Offered{where}: {', '.join(offered) or 'nothing'}.{advice}"


async def _database(settings: Settings) -> str:
    require_lasting_database(settings)
    async with open_database(settings) as store:
        await store.paces.book("doctor", interval=0, burst=1, within=0)  # a write
        where = f"SQLite at {store.database.file}" if store.database.is_sqlite else "PostgreSQL"
        return f"{where}, with {await store.messages.waiting()} questions waiting."


async def _platform(settings: Settings, make: Callable[[Settings], Platform[Any] | None]) -> list[Diagnosis]:
    title = make.__name__.capitalize()
    try:
        platform = make(settings)
    except MulloverError as error:
        return [Diagnosis(title, False, str(error))]
    if platform is None:
        return [Diagnosis(title, True, f"Off. {title.upper()}_BOT_TOKEN turns it on.")]
    async with aclosing(platform):
        findings = list(await platform.diagnose())
    if not any(admin.startswith(f"{platform.name}:") for admin in settings.mullover_admins):
        advice = f"None, so nobody can run /eval or /allow there. Add {platform.name}:YOUR_ID to MULLOVER_ADMINS."
        findings.append(Diagnosis(f"{title} admins", False, advice))
    return findings
