"""Prompt texts, and how a question is laid out for a model."""

import hashlib

from agent.prompts import texts

_TEXTS = {name: text for name, text in vars(texts).items() if name.isupper()}

VERSION = hashlib.sha256(repr(_TEXTS).encode()).hexdigest()[:8]
