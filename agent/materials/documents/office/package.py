"""What Word and PowerPoint files have in common: their parts, and the drawings in them."""

import posixpath
from pathlib import Path
from urllib.parse import unquote

from lxml import etree

from agent.materials.archive import Archive
from agent.materials.documents.office.charts import chart_text
from agent.materials.documents.office.elements import Element
from agent.materials.documents.types import Gap, is_large

R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
EMUS = 12_700  # in a point
UNPACKED_BYTES = 300_000_000


class OfficePackage:
    def __init__(self, path: Path) -> None:
        self.archive = Archive(path.read_bytes(), UNPACKED_BYTES)
        self.gaps: list[Gap] = []
        self._links: dict[str, dict[str, str]] = {}

    def xml(self, part: str) -> Element:
        """An empty element for a part that is not there."""
        content = self.archive.read(part) if part in self.archive.names else b"<none/>"
        return etree.fromstring(content, etree.XMLParser(resolve_entities=False, remove_comments=True))

    def links(self, part: str) -> dict[str, str]:
        """By their ids, the parts or addresses that this part refers to."""
        if part not in self._links:
            folder, name = posixpath.split(part)
            self._links[part] = {
                link.get("Id"): target
                if link.get("TargetMode") == "External"
                else posixpath.normpath(posixpath.join(folder, unquote(target))).lstrip("/")
                for link in self.xml(f"{folder}/_rels/{name}.rels")
                if (target := link.get("Target"))
            }
        return self._links[part]

    def target(self, part: str, element: Element, attribute: str = "id") -> str:
        return self.links(part).get(element.get(R + attribute), "")

    def gap(self, kind: str, page: int | None, picture: str = "") -> str:
        """Notes something as unread, and returns what stands in for it."""
        self.gaps.append(Gap(f"{kind} {len(self.gaps) + 1}", page, picture))
        return self.gaps[-1].stand_in

    def picture(self, part: str, element: Element, size: Element | None, page: int | None) -> str:
        blip = element.find(".//{*}blip")
        points = [] if size is None else [int(size.get(side, 0)) / EMUS for side in ("cx", "cy")]
        if blip is None or (points and not is_large(*points)):
            return ""
        return self.gap("picture", page, self.target(part, blip, "embed"))

    def graphic(self, part: str, data: Element, page: int | None) -> str:
        """A chart, SmartArt or an embedded object."""
        if (chart := data.find("{*}chart")) is not None:
            return chart_text(self.xml(self.target(part, chart))) or self.gap("chart", page)
        if (diagram := data.find("{*}relIds")) is not None:
            lines = self.xml(self.target(part, diagram, "dm")).iter("{*}p")
            return "\n".join(filter(None, ("".join(text.text or "" for text in line.iter("{*}t")) for line in lines)))
        return self.gap("embedded object", page)
