"""Prompt texts, and how a question is laid out for a model."""

import hashlib
import json

from agent.prompts import texts

_TEXTS = {name: text for name, text in vars(texts).items() if name.isupper()}

VERSION = hashlib.sha256(json.dumps(_TEXTS, sort_keys=True).encode()).hexdigest()[:8]
