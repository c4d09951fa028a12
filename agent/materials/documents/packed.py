"""An email or an archive with all that it holds, as one document. The library keeps it so."""

import asyncio
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from agent.materials.documents import read_document
from agent.materials.documents.markdown import read_markdown
from agent.materials.documents.overview import whole_text
from agent.materials.documents.printed.scans import Scans
from agent.materials.documents.types import Document, Gap
from agent.materials.files import write_whole
from agent.materials.kinds import PACKED, Kind, kind_of
from agent.materials.unpacking import Member, members_of
from agent.materials.unreadable import Unreadable


async def read_with_members(name: str, path: Path, scans: Scans) -> Document:
    """Raises Unreadable. Any other file comes back as `read_document` gives it."""
    if (kind := await asyncio.to_thread(kind_of, name, path)) not in PACKED:
        return await read_document(name, path, scans)
    texts = [whole_text(await read_document(name, path))] if kind is Kind.MAIL else []
    gaps, waiting = [], 0
    for member in await members_of(name, kind, path):
        if (document := await _read(member, scans)) is None:
            gaps.append(Gap(member.name))
            continue
        gaps += [Gap(f"a part of {member.name}")] if document.unread or document.gaps else []
        texts += [] if document.is_blank else [f"# {member.name}", whole_text(document)]
        waiting += document.waiting
    return replace(read_markdown("\n\n".join(texts)), gaps=tuple(gaps), waiting=waiting)


async def _read(member: Member, scans: Scans) -> Document | None:
    if isinstance(member.content, Unreadable):
        return None
    with TemporaryDirectory(prefix="mullover-") as folder:
        await asyncio.to_thread(write_whole, path := Path(folder, "member"), member.content)
        try:
            return await read_document(member.name, path, scans)
        except Unreadable:
            return None
