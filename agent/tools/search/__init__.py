"""Web search, through one of several services."""

from typing import TYPE_CHECKING

from agent.errors import MulloverError

if TYPE_CHECKING:
    from agent.tools.search.service import Service


def open_search(backend: str, *, api_key: str | None, url: str | None, contact: str | None) -> "Service":
    from agent.tools.search.backends import BACKENDS  # their HTTP client is slow to load, and search is often off

    service = BACKENDS.get(backend.lower())
    if service is None:
        raise MulloverError(f"MULLOVER_SEARCH must be off, or one of {', '.join(BACKENDS)}.")
    given = {"SEARCH_API_KEY": api_key, "SEARCH_URL": url, "SEARCH_CONTACT": contact}
    if not given[service.needs]:
        raise MulloverError(f"MULLOVER_SEARCH={backend} needs {service.needs}. Set it, or turn search off.")
    if url and not url.startswith(("http://", "https://")):
        raise MulloverError("SEARCH_URL must start with http:// or https://.")
    if api_key and not (api_key.isascii() and api_key.isprintable()):
        raise MulloverError("SEARCH_API_KEY holds characters that no key has. Paste it again.")
    return service(api_key or "", url or service.usual_url, contact or "")
