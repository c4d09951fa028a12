"""Printing other people's text, and a model's, as nothing but text."""

import json
import re

from rich.console import Console
from rich.text import Text

# Terminal escapes, and the marks that reorder text on screen.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    """Control characters spelled out, in a form that is also their JSON."""
    return _CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


def styled(text: str, style: str = "") -> Text:
    return Text(visible(text), style)


def print_json(value: object) -> None:
    print(visible(json.dumps(value, ensure_ascii=False, indent=2)))


def note(text: str) -> None:
    Console(stderr=True).print(styled(text), soft_wrap=True)
