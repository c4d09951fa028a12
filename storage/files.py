"""Files that people sent or programs made. Each is stored once, under its hash, for as long as something holds it."""

import asyncio
import hashlib
import os
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import sqlalchemy as sa

from agent.materials.files import id_of
from agent.materials.unreadable import DISK_FULL, Unreadable
from storage.disk import has_room
from storage.sql.database import Database, StorageError
from storage.sql.schema import Id, metadata

PART_BYTES = 1 << 20  # so that no statement keeps the database busy, and no file is in memory twice
COPY_SECONDS = 3600
IDS_AT_ONCE = 500

file_parts = sa.Table(
    "file_parts",
    metadata,
    sa.Column("file", sa.Text, primary_key=True),
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("content", sa.LargeBinary, nullable=False),
    info={"batch": 8},
)
file_holders = sa.Table(
    "file_holders",
    metadata,
    sa.Column("file", sa.Text, primary_key=True),
    sa.Column("holder_table", sa.Text, primary_key=True),
    sa.Column("holder_id", Id, primary_key=True),
    # For an upload, the message that it came with and who sent that. A colleague's question may be what read it.
    sa.Column("source", sa.Text),
    sa.Column("sender", sa.Text),
    sa.Index("file_holders_by_source", "source"),
)


async def erase_unheld(database: Database) -> None:
    """Let go for the holders that were erased, and erase the files that this leaves without one."""
    holders, parts = file_holders.c, file_parts.c
    for (name,) in await database.execute(sa.select(holders.holder_table).distinct()):
        stands = sa.exists().where(metadata.tables[name].c.id == holders.holder_id)
        await database.execute(file_holders.delete().where(holders.holder_table == name, ~stands))
    unheld = ~sa.exists().where(holders.file == parts.file)
    for (file_id,) in await database.execute(sa.select(parts.file).where(unheld).distinct()):
        await database.execute(file_parts.delete().where(parts.file == file_id, unheld))


class StoredFiles:
    """Parsers and programs need a path, so each machine keeps copies of the files in use."""

    def __init__(self, database: Database, copies: Path) -> None:
        self._database = database
        self._copies = copies

    def held_by(self, table: sa.Table, row_id: int) -> "HeldFiles":
        """What is kept through this is erased with that row."""
        return HeldFiles(self, {"holder_table": table.name, "holder_id": row_id})

    async def keep(self, content: bytes, holder: Mapping[str, object]) -> str:
        """Raises Unreadable if the disk has no room for it."""
        database, file_id = self._database, await asyncio.to_thread(id_of, content)
        # The holder comes first, since parts that have none may be erased at any moment.
        await database.execute(database.insert(file_holders).on_conflict_do_nothing(), {"file": file_id, **holder})
        stored = await self._positions(file_id)
        for position, start in enumerate(range(0, len(content), PART_BYTES)):
            if position not in stored:
                # Asked first, since on a disk that is quite full SQLite cannot even delete.
                if database.is_sqlite and not has_room(database.file.parent, len(content) - start):
                    await database.execute(file_holders.delete().filter_by(file=file_id, **holder))
                    await erase_unheld(database)
                    raise Unreadable(DISK_FULL)
                part = {"file": file_id, "position": position, "content": content[start : start + PART_BYTES]}
                await database.execute(database.insert(file_parts).on_conflict_do_nothing(), part)
        return file_id

    async def path(self, file_id: str) -> Path:
        """Raises FileNotFoundError if it has been erased."""
        if not await self.still_held([file_id]):
            raise FileNotFoundError(file_id)
        copy = self._copies / file_id
        try:
            os.utime(copy)
        except FileNotFoundError:
            if not await self._fetch(file_id, copy):
                raise
        return copy

    async def drop_copies(self) -> None:
        """Those of erased files, and those that have not been used lately."""
        copies = list(self._copies.glob("*"))
        held = await self.still_held([copy.name for copy in copies])
        for copy in copies:
            with suppress(FileNotFoundError):  # another process was quicker
                is_erased = not copy.suffix and copy.name not in held
                if is_erased or copy.stat().st_mtime < time.time() - COPY_SECONDS:
                    copy.unlink()

    async def still_held(self, file_ids: Collection[str]) -> set[str]:
        ids, held = list(file_ids), set[str]()
        for start in range(0, len(ids), IDS_AT_ONCE):
            wanted = file_holders.c.file.in_(ids[start : start + IDS_AT_ONCE])
            held.update(file for (file,) in await self._database.execute(sa.select(file_holders.c.file).where(wanted)))
        return held

    async def brought_by(self, **origin: str) -> set[tuple[int, str]]:
        """The uploads of a `source` or a `sender`, each with the message that holds it."""
        query = sa.select(file_holders.c.holder_id, file_holders.c.file).filter_by(**origin)
        return {(row.holder_id, row.file) for row in await self._database.execute(query)}

    async def _positions(self, file_id: str) -> list[int]:
        query = sa.select(file_parts.c.position).where(file_parts.c.file == file_id).order_by(file_parts.c.position)
        return [position for (position,) in await self._database.execute(query)]

    async def _fetch(self, file_id: str, copy: Path) -> bool:
        """False if the file is not whole. The copy appears only when it is."""
        query = sa.select(file_parts.c.content).where(file_parts.c.file == file_id)
        digest, unfinished = hashlib.sha256(), copy.with_name(f"{uuid4().hex}.part")
        try:
            self._copies.mkdir(mode=0o700, parents=True, exist_ok=True)
            unfinished.touch(mode=0o600)
            with unfinished.open("wb") as file:
                for position in await self._positions(file_id):
                    for (part,) in await self._database.execute(query.where(file_parts.c.position == position)):
                        digest.update(part)
                        await asyncio.to_thread(file.write, part)
            if digest.hexdigest() != file_id:
                return False
            unfinished.replace(copy)
            return True
        except OSError as error:
            advice = "Check MULLOVER_DATA_DIR and the free disk space."
            raise StorageError(f"A file cannot be opened for reading ({error.strerror}). {advice}") from error
        finally:
            with suppress(OSError):
                unfinished.unlink()


@dataclass(frozen=True, slots=True)
class HeldFiles:
    """The `Files` of one question."""

    _files: StoredFiles
    _holder: Mapping[str, object]

    def brought_by(self, source: str, sender: str) -> "HeldFiles":
        """What is kept through this is also erased with that message, or with its sender."""
        return HeldFiles(self._files, {**self._holder, "source": source, "sender": sender})

    async def keep(self, content: bytes) -> str:
        return await self._files.keep(content, self._holder)

    async def path(self, file_id: str) -> Path:
        return await self._files.path(file_id)
