"""Voice messages and audio clips, which become words before a question is briefed."""

from dataclasses import replace

from agent.errors import ModelError, MulloverError
from agent.materials.unreadable import Unreadable
from agent.models.transcription import transcribe
from agent.text.language import Phrase, language_of
from agent.types import Attachment
from bots.core.bot import Bot
from bots.core.delivery.outlet import PlatformError
from storage.messages import StoredMessage
from storage.types import Incoming, Upload

MAX_MEGABYTES = 25  # OpenAI's limit, which others follow
MAX_RECORDINGS = 10

NOT_HEARD = Phrase("🎙 The recording was not heard: {reason}", "🎙 未能收听这段录音：{reason}")
NO_TRANSCRIBER = Phrase(
    "I cannot listen to recordings until whoever runs this bot sets MULLOVER_TRANSCRIBER. Please type the words.",
    "运行者设置 MULLOVER_TRANSCRIBER 之后我才能收听录音，请先用文字发送。",
)
FAILED = Phrase("transcribing it failed. {error}", "转写失败。{error}")
SILENT = Phrase("I found no words in it.", "其中没有听到说话声。")


def is_recording(upload: Upload) -> bool:
    return upload.media_type.startswith("audio/")


async def transcribed(bot: Bot, message: StoredMessage) -> StoredMessage:
    """Put words in the place of its recordings, and store them, so that follow-ups and restarts have them too.

    Beside typed words or a forward, a recording is what the question is about. Alone, it is the question.
    """
    incoming = message.incoming
    recordings = [upload for upload in incoming.uploads if is_recording(upload)][:MAX_RECORDINGS]
    if not (recordings and bot.settings.mullover_transcriber):
        return message
    try:
        transcripts = [await transcript_of(bot, incoming, recording) for recording in recordings]
    except (Unreadable, PlatformError) as error:
        raise MulloverError(NOT_HEARD(message.language, reason=error.reason(message.language))) from error

    heard = "\n\n".join(transcript.text for transcript in transcripts)
    others = tuple(upload for upload in incoming.uploads if upload not in recordings)
    if incoming.text or incoming.quotes:
        incoming = replace(incoming, heard=heard, uploads=others, quotes=(*incoming.quotes, *transcripts))
    else:
        incoming = replace(incoming, heard=heard, uploads=others, text=heard)
    language = language_of(incoming.text or heard, message.language)
    await bot.store.messages.transcribe(message, incoming, language)
    return replace(message, incoming=incoming, language=language)


async def transcript_of(bot: Bot, incoming: Incoming, recording: Upload) -> Attachment:
    """Raises Unreadable or PlatformError."""
    if not (transcriber := bot.settings.mullover_transcriber):
        raise Unreadable(NO_TRANSCRIBER)
    content = await bot.courier(incoming).download_to_read(recording, MAX_MEGABYTES)
    try:
        client = await bot.engine.models.client(transcriber)
        words = await transcribe(client, recording.name, recording.media_type, content)
    except ModelError as error:
        raise Unreadable(FAILED, error=error) from error
    if not words:
        raise Unreadable(SILENT)
    return Attachment(f"transcript of {recording.name}", words)
