"""The parts that every handler works with. It holds no queue, so what comes after jobs cannot go back to them."""

import asyncio
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from bots.core.delivery.courier import Acting, Courier
from bots.core.delivery.outlet import Outlet
from bots.core.delivery.response import Response
from bots.service.engine import Engine
from bots.settings import Settings
from storage.messages import StoredMessage
from storage.store import Store
from storage.types import Incoming


@dataclass(frozen=True)
class Bot:
    settings: Settings
    store: Store
    engine: Engine
    platforms: Mapping[str, Outlet[Any]]
    acting: Acting = nullcontext  # around each call that changes a chat
    _bookings: WeakValueDictionary[tuple[str, str], asyncio.Lock] = field(default_factory=WeakValueDictionary)

    def courier(self, incoming: Incoming) -> Courier[Any]:
        platform = self.platforms[incoming.place.platform]
        booking = self._bookings.setdefault((incoming.sender.id, incoming.place.chat_key), asyncio.Lock())
        pacing = self.settings.mullover_pacing
        return Courier(platform, incoming.place, self.store.paces, booking, self.acting, pacing=pacing)

    def response(self, message: StoredMessage) -> Response:
        return Response(self.courier(message.incoming), self.store.messages, message)
