"""Finding a font for Chinese, which matplotlib does not bring. The jail imports this too."""

from contextlib import suppress
from functools import cache


@cache
def chinese_font() -> str | None:
    """The path of one of the system's, if it has any."""
    from matplotlib.font_manager import findSystemFonts
    from matplotlib.ft2font import FT2Font

    for path in sorted(findSystemFonts(), key=lambda path: ("Regular" not in path, "Sans" not in path, path)):
        with suppress(OSError, RuntimeError):
            font = FT2Font(path)
            if font.scalable and all(font.get_char_index(ord(character)) for character in "销售额"):
                return path
    return None
