"""What every kind of document is read into."""

from dataclasses import dataclass

from agent.materials.unreadable import Unreadable
from agent.text.language import Phrase

READER = 1  # raise it when a file would be read otherwise than before, and the library reads its documents again
MAX_PAGES = 2000
MAX_CHARACTERS = 20_000_000
LARGE_PICTURE = (200, 50)  # points across and down. A smaller one is a logo, a signature or an icon.

TOO_MANY_PAGES = Phrase(
    f"it has {{pages:,}} pages, and I read {MAX_PAGES:,} at most. Split it.",
    f"文件有 {{pages:,}} 页，我最多读取 {MAX_PAGES:,} 页，请拆分后发送。",
)


@dataclass(frozen=True, slots=True)
class Page:
    number: int | None  # from 1; None in a format without pages
    text: str


@dataclass(frozen=True, slots=True)
class Heading:
    title: str
    level: int  # from 1
    page: int | None
    start: int = 0  # in the text of its page


@dataclass(frozen=True, slots=True)
class Gap:
    """A picture or an embedded object that stands beside the text, and has not been read."""

    name: str
    page: int | None = None
    part: str = ""  # of an Office file, that holds the picture
    area: tuple[float, ...] = ()  # of a PDF's page, that shows it

    @property
    def label(self) -> str:
        return f"{self.name} (p. {self.page})" if self.page else self.name

    @property
    def stand_in(self) -> str:
        """What the text has in its place."""
        return f"[not read: {self.name}]"


@dataclass(frozen=True, slots=True)
class Document:
    pages: tuple[Page, ...]
    outline: tuple[Heading, ...] = ()
    unread: tuple[int, ...] = ()  # pages that hold pictures in place of text
    gaps: tuple[Gap, ...] = ()
    scanned: tuple[int, ...] = ()  # pages whose text was made out from a picture
    waiting: int = 0  # pictures whose words nobody has yet tried to make out
    unit: str = "page"  # or "slide", or Word's "paragraph"

    @property
    def characters(self) -> int:
        return sum(len(page.text) for page in self.pages)

    @property
    def is_blank(self) -> bool:
        stand_ins = {"", *(gap.stand_in for gap in self.gaps)}
        return all(stand_ins.issuperset(page.text.strip().splitlines()) for page in self.pages)


def is_large(width: float, height: float) -> bool:
    return width >= LARGE_PICTURE[0] and height >= LARGE_PICTURE[1]


def check_pages(pages: int) -> None:
    if pages > MAX_PAGES:
        raise Unreadable(TOO_MANY_PAGES, pages=pages)
