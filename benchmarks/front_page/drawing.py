"""Panels as a page that resembles each client, and the page as a PNG."""

import io
import shutil
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.front_page.clients import mrkdwn, telegram_html

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True, undefined=StrictUndefined
)
_TEMPLATES.filters |= {"mrkdwn": mrkdwn, "telegram_html": telegram_html}


def page(panels: list[dict], height: int) -> str:
    return _TEMPLATES.get_template("page.html").render(panels=panels, height=height)


def photograph(html: str, path: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(device_scale_factor=1.5, java_script_enabled=False)
        tab.set_content(html)
        picture = Image.open(io.BytesIO(tab.locator("body").screenshot()))
    # A palette keeps the file small, and this method leaves an emoji its colours.
    picture.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE).save(path, optimize=True)
