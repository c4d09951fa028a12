"""The services, by the names that MULLOVER_SEARCH takes."""

from agent.tools.search.service import Service
from agent.tools.search.web import Brave, SearXNG, Tavily, WebPilot, Zhipu
from agent.tools.search.wikipedia import Wikipedia

BACKENDS: dict[str, type[Service]] = {
    "webpilot": WebPilot,
    "zhipu": Zhipu,
    "searxng": SearXNG,
    "tavily": Tavily,
    "brave": Brave,
    "wikipedia": Wikipedia,
}
