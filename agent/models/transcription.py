"""Turning a recording into text, through an OpenAI-compatible `/audio/transcriptions`."""

from pathlib import PurePath

from agent.errors import Fault, ModelError
from agent.models.wire.client import Client

# Servers tell the format by the name, and take only its usual suffix: Telegram's .oga is refused.
_SUFFIXES = {
    **dict.fromkeys(("ogg", "opus"), ".ogg"),
    **dict.fromkeys(("mpeg", "mp3"), ".mp3"),
    **dict.fromkeys(("mp4", "m4a", "x-m4a"), ".m4a"),
    **dict.fromkeys(("wav", "wave", "x-wav"), ".wav"),
    **dict.fromkeys(("flac", "x-flac"), ".flac"),
    "webm": ".webm",
}


async def transcribe(client: Client, name: str, media_type: str, content: bytes) -> str:
    """What was said, which is empty if nothing was. Raises ModelError."""
    suffix = _SUFFIXES.get(media_type.partition(";")[0].removeprefix("audio/"), PurePath(name).suffix.lower())
    match await client.upload("/audio/transcriptions", f"recording{suffix}", content):
        case {"text": str(text)}:
            return text.encode(errors="replace").decode().strip()
    raise ModelError(Fault.NO_REPLY, f"{client.name} sent no transcript. Check MULLOVER_TRANSCRIBER.")
