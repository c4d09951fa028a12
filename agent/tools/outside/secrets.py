"""Keeping an entry's keys and passwords out of all that its server says."""

import json
import re
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from agent.system.proxy import passwords_in

HIDDEN = "[hidden]"

_SECRET_NAME = re.compile(r"key|token|secret|passw|pwd|auth|cookie|credential", re.I)
_SETTING = re.compile(r"([\w-]+)=('[^']*'|[^\s&;]+)")  # in a query, a connection string or a flag
_LOGIN = re.compile(r"""(://[^\s/:@"]*:)[^\s/"]+@""")
_SHORTEST = 6  # to hide "true" or "1" everywhere would spoil results


def secrets_among(named: Iterable[tuple[str, str]], texts: Sequence[str]) -> list[str]:
    """From values with their names, and from texts that may be addresses. The longest comes first."""
    settings = [(name, value.strip("'")) for text in texts for name, value in _SETTING.findall(text)]
    values = [value.removeprefix("Bearer ") for name, value in (*named, *settings) if _SECRET_NAME.search(name)]
    for address in (text for text in texts if "://" in text):
        login = address.partition("://")[2].rpartition("@")[0]
        # A short password is known only by where it stands.
        values += (password if len(password) >= _SHORTEST else f"{login}@" for password in passwords_in(address))
    forms = {form for value in values for form in (value, unquote(value), json.dumps(value)[1:-1])}
    return sorted((form for form in forms if len(form) >= _SHORTEST), key=len, reverse=True)


def without(secrets: Iterable[str], text: str) -> str:
    """Also without the password of any address, since a server may have read one from a file of its own."""
    for secret in secrets:
        text = text.replace(secret, HIDDEN)
    return _LOGIN.sub(rf"\1{HIDDEN}@", text)
