"""The body of a request. What cannot be honoured is refused; sampling fields are the strategy's, and are ignored."""

import mimetypes
from functools import cached_property
from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError, field_validator

from agent.strategies import STRATEGIES
from bots.api.refusals import Refusal, invalid, no_such_model

MOST_VALUES = 500_000  # nothing else runs while they are parsed


class TextPart(BaseModel):
    type: Literal["text"]
    text: str


class Image(BaseModel):
    url: str


class ImagePart(BaseModel):
    type: Literal["image_url"]
    image_url: Image


class FileData(BaseModel):
    filename: str | None = None
    file_data: str

    @property
    def name(self) -> str:
        """Without one, the media type of the data: URL says what kind of file it is."""
        media_type = self.file_data[:200].partition(";")[0].removeprefix("data:")
        return self.filename or f"file{mimetypes.guess_extension(media_type) or ''}"


class FilePart(BaseModel):
    type: Literal["file"]
    file: FileData


class ChatMessage(BaseModel):
    role: Literal["system", "developer", "user", "assistant"]
    content: list[Annotated[TextPart | ImagePart | FilePart, Field(discriminator="type")]] = Field(
        default=[], max_length=1000
    )

    @field_validator("content", mode="before")
    @classmethod
    def _as_parts(cls, content: object) -> object:
        """An assistant's turn that only called tools or refused has null."""
        return [{"type": "text", "text": content or ""}] if isinstance(content, str | None) else content

    @cached_property
    def text(self) -> str:
        return "\n".join(part.text for part in self.content if isinstance(part, TextPart)).strip()

    @property
    def files(self) -> list[FileData]:
        return [
            part.file if isinstance(part, FilePart) else FileData(filename="image", file_data=part.image_url.url)
            for part in self.content
            if not isinstance(part, TextPart)
        ]


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class ResponseFormat(BaseModel):
    type: Literal["text"]


class ChatRequest(BaseModel):
    model: str
    messages: list[ChatMessage] = Field(max_length=2000)
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    n: Literal[1] | None = None
    logprobs: Literal[False] | None = None
    tool_choice: Literal["auto", "none"] | None = None
    response_format: ResponseFormat | None = None

    @property
    def instructions(self) -> list[str]:
        return [message.text for message in self.messages if message.role in ("system", "developer")]

    @property
    def files(self) -> list[FileData]:
        return [file for message in self.messages for file in message.files]

    @property
    def conversation(self) -> list[ChatMessage]:
        return [message for message in self.messages if message.role in ("user", "assistant")]


def read_chat(body: bytes) -> ChatRequest:
    if sum(map(body.count, (b",", b"[", b"{"))) > MOST_VALUES:
        raise Refusal(413, "request_too_large", f"A request may have {MOST_VALUES:,} commas and brackets at most.")
    try:
        chat = ChatRequest.model_validate_json(body)
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        raise invalid(f"{'.'.join(map(str, problem['loc'])) or 'The body'}: {problem['msg'][:300]}.") from None
    if chat.model not in STRATEGIES:
        raise no_such_model()
    said = chat.conversation
    if not said or said[-1].role != "user" or not (said[-1].text or said[-1].files):
        raise invalid("`messages` must end with a question from the user.")
    return chat
