"""Finding one's way in the XML of an Office file."""

from collections.abc import Iterator
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def value_of(element: Element | None, *path: str) -> str | None:
    """The `val` of what lies down that path, in whichever namespace."""
    found = None if element is None else element.find("/".join("{*}" + name for name in path))
    return None if found is None else next((value for key, value in found.items() if key.endswith("val")), "")


def children(element: Element) -> Iterator[Element]:
    """Of content that is there in two forms, the newer."""
    for child in element:
        if name_of(child) != "AlternateContent":
            yield child
        elif len(child):
            yield from children(child[0])
