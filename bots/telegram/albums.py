"""In a group, only the item of an album that bears the mention is addressed to the bot, and it may be the last."""

from dataclasses import replace

from storage.types import Incoming

REMEMBERED = 1000  # albums


class Albums:
    """The items that were not meant for the bot. They are people's talk, so they wait in memory and are not stored."""

    def __init__(self) -> None:
        self._items: dict[tuple[str, str], dict[str, Incoming]] = {}

    def completed(self, item: Incoming, album: str) -> Incoming:
        """One that is addressed to the bot comes back with the files and captions of the others so far."""
        key = item.place.chat, album
        if not item.addressed:
            self._items.setdefault(key, {})[item.id] = item
            if len(self._items) > REMEMBERED:
                del self._items[next(iter(self._items))]
            return item
        others = [each for each in self._items.get(key, {}).values() if each.id != item.id]
        in_order = sorted([*others, item], key=lambda each: int(each.id))
        return replace(
            item,
            text="\n".join(each.text for each in (item, *others) if each.text),
            uploads=tuple(dict.fromkeys(upload for each in in_order for upload in each.uploads)),
        )
