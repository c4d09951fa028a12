"""A web page's own words, without the menus around them."""

from agent.materials.documents.html import markdown_of, parsed

_AROUND = "nav, footer, dialog, [role=navigation], [role=banner], [role=contentinfo], [role=search], body > header"
_MAIN = "main, [role=main]"
_LITTLE = 200  # characters: a page that has fewer in its main part has put its words elsewhere


def title_and_text(html: bytes, charset: str | None) -> tuple[str, str]:
    page = parsed(html, charset)
    title = page.title.get_text() if page.title else ""
    for element in page.select(_AROUND):
        element.extract()
    for anchor in page.select("a[href]"):
        del anchor["href"]  # none of them may be opened, and they would fill the window
    main = page.select_one(_MAIN)
    return title, markdown_of(str(main if main and len(main.get_text(strip=True)) > _LITTLE else page))
