"""Images, scaled to what a vision model can use. Larger ones only cost memory and time."""

import base64
import io
from pathlib import Path
from typing import TYPE_CHECKING

from agent.materials.unreadable import Unreadable
from agent.text.language import Phrase

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE = 1600  # pixels
PIXELS = 2_500_000  # a long screenshot keeps more of its length, so that its words stay legible
TALLEST = 6000
MAX_BYTES = 1_000_000

TOO_MANY_PIXELS = Phrase("it has too many pixels. Send a smaller copy.", "图片像素太多，请发送较小的版本。")


def scaled_down(path: Path) -> bytes:
    """As PNG or JPEG, which every provider takes, and the right way up."""
    image = _opened(path)
    form = "JPEG" if image.format in ("JPEG", "MPO") else "PNG"
    image = upright(image, min(1, (PIXELS / (image.width * image.height)) ** 0.5, TALLEST / max(image.size)))
    content = encoded(image, form)
    return content if len(content) <= MAX_BYTES or form == "JPEG" else encoded(image, "JPEG")


def pages_in(path: Path) -> int:
    """A scanner or a fax saves several in one TIFF."""
    image = _opened(path)
    return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


def upright(image: "Image", scale: float) -> "Image":
    from PIL import Image, ImageOps

    if image.mode in ("P", "1") or image.has_transparency_data:
        image = image.convert("RGBA")
    image.thumbnail((max(1, int(image.width * scale)), max(1, int(image.height * scale))))
    image = ImageOps.exif_transpose(image)
    if image.mode == "RGBA":  # dark words on nothing would turn into black on black
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    return image


def _opened(path: Path) -> "Image":
    from PIL import Image

    try:
        return Image.open(path)
    except Image.DecompressionBombError:
        raise Unreadable(TOO_MANY_PIXELS) from None


def encoded(image: "Image", form: str) -> bytes:
    image.convert("RGB").save(saved := io.BytesIO(), form, quality=85)
    return saved.getvalue()


def data_url(content: bytes) -> str:
    return (
        f"data:image/{'png' if content.startswith(b'PNG', 1) else 'jpeg'};base64,{base64.b64encode(content).decode()}"
    )
