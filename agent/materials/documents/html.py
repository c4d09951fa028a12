"""HTML as Markdown, without what a reader of the page would not see."""

import re
from contextlib import suppress
from typing import Any

from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector
from markdownify import MarkdownConverter

from agent.materials.documents.markdown import table
from agent.materials.documents.marks import RAISED, STRUCK, marked
from agent.materials.unreadable import Unreadable, decode

MAX_SPAN = 100  # rows or columns that one cell may cover

_UNSEEN = ["script", "style", "template", "head", "svg", "noscript"]


def parsed(html: bytes | str, charset: str | None = None) -> BeautifulSoup:
    """A page whose encoding nobody states is decoded as any other text is."""
    if isinstance(html, bytes) and not (charset or EncodingDetector.find_declared_encoding(html, is_html=True)):
        with suppress(Unreadable):  # a stray byte need not cost the whole page
            html = decode(html)
    return BeautifulSoup(html, "lxml", from_encoding=charset)


def markdown_of(html: bytes | str) -> str:
    page = parsed(html)
    for element in page.find_all(_UNSEEN):
        element.extract()
    for element in page.find_all("span", style=re.compile("line-through")):
        element.name = "del"
    for element in page.find_all("table"):
        rows = _rows(element)
        if all(len(_cells(row)) < 2 for row in rows) or (len(rows) == 1 and element.table):  # it lays the page out
            for part in (element, *rows, *(cell for row in rows for cell in _cells(row))):
                part.name = "div"
    converter = _Converter(heading_style="atx", bullets="-", escape_asterisks=False, escape_underscores=False)
    return re.sub(r"\n{3,}", "\n\n", converter.convert_soup(page).replace("\xa0", " ")).strip()


class _Converter(MarkdownConverter):
    """Plain words, so that a quotation is found as the reader sees it; and tables whose merged cells stay in line."""

    def _plain(self, el: Tag, text: str, parent_tags: Any) -> str:
        return text

    convert_b = convert_strong = convert_i = convert_em = convert_tr = convert_caption = _plain

    def convert_sup(self, el: Tag, text: str, parent_tags: Any) -> str:
        """A footnote's mark must not run into the figure before it."""
        return marked(text, RAISED)

    def convert_del(self, el: Tag, text: str, parent_tags: Any) -> str:
        return f"{marked(text, STRUCK)} "

    convert_s = convert_strike = convert_del

    def convert_a(self, el: Tag, text: str, parent_tags: Any) -> str:
        address = str(el.get("href", ""))
        return f"[{text}]({address})" if address.startswith("http") and text.strip() not in ("", address) else text

    def convert_img(self, el: Tag, text: str, parent_tags: Any) -> str:
        return f"[picture: {el['alt']}]" if el.get("alt") else ""

    def convert_td(self, el: Tag, text: str, parent_tags: Any) -> str:
        el["data-text"] = text
        return ""

    convert_th = convert_td

    def convert_table(self, el: Tag, text: str, parent_tags: Any) -> str:
        rows = _rows(el)
        grid: list[dict[int, str]] = [{} for _ in rows]
        for top, row in enumerate(rows):
            left = 0
            for cell in _cells(row):
                while left in grid[top]:
                    left += 1
                for cells in grid[top : top + _span(cell, "rowspan")]:  # a cell merged downwards speaks for each row
                    cells.update(dict.fromkeys(range(left, left + _span(cell, "colspan")), ""))
                    cells[left] = str(cell.get("data-text", ""))
        lines = [[cells.get(column, "") for column in range(max(cells, default=0) + 1)] for cells in grid]
        return f"\n\n{text.strip()}\n\n{table(lines)}\n\n"


def _rows(element: Tag) -> list[Tag]:
    return [row for row in element.find_all("tr") if row.find_parent("table") is element]


def _cells(row: Tag) -> list[Tag]:
    return list(row.find_all(["td", "th"], recursive=False))


def _span(cell: Tag, attribute: str) -> int:
    stated = str(cell.get(attribute, ""))[:9]
    return min(max(int(stated), 1), MAX_SPAN) if stated.isdecimal() else 1
