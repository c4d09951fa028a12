"""The services, by the names that MULLOVER_SEARCH takes."""

from agent.errors import MulloverError
from agent.tools.search.service import SearchService
from agent.tools.search.web import Brave, SearXNG, Tavily, WebPilot, Zhipu
from agent.tools.search.wikipedia import Wikipedia

BACKENDS: dict[str, type[SearchService]] = {
    "webpilot": WebPilot,
    "zhipu": Zhipu,
    "searxng": SearXNG,
    "tavily": Tavily,
    "brave": Brave,
    "wikipedia": Wikipedia,
}


def open_search(backend: str, *, api_key: str | None, url: str | None, contact: str | None) -> SearchService:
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
