"""Prompt texts, and how a question is laid out for a model."""

import hashlib

from agent.prompts import judging, texts

_TEXTS = {name: text for name, text in (vars(texts) | vars(judging)).items() if name.isupper()}

VERSION = hashlib.sha256(repr(_TEXTS).encode()).hexdigest()[:8]
