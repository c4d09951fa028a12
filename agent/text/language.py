"""The two languages that Mullover speaks, and its own words in both."""

import re
from dataclasses import dataclass
from typing import Literal

Language = Literal["en", "zh"]

_HAN = re.compile(r"[\u3400-\u9fff]")
_WORD = re.compile(r"[A-Za-z]{2,}")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


def language_of(text: str, default: Language = "en") -> Language:
    """The language that the text is mostly written in; the default where it has no words."""
    prose = _CODE.sub("", text)
    characters, words = len(_HAN.findall(prose)), len(_WORD.findall(prose))
    if not characters and not words:
        return default
    return "zh" if characters >= words else "en"


@dataclass(frozen=True)
class Phrase:
    """Something that Mullover says, as a `str.format` template in each language."""

    en: str
    zh: str

    def __call__(self, language: Language, /, **values: object) -> str:
        return (self.zh if language == "zh" else self.en).format(**values)
