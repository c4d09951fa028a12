"""The library's documents: their text in parts, and the index by which they are searched."""

import time
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.ext.asyncio import AsyncConnection

from agent.materials.passages.contents import Contents, Part, Section
from storage.files import StoredFiles, erase_unheld, file_holders
from storage.sql.database import Database, Row
from storage.sql.schema import Id, Json, metadata

EVERYONE = "everyone"

documents = sa.Table(
    "documents",
    metadata,
    sa.Column("id", Id, primary_key=True),  # a new one whenever the file changes
    sa.Column("scope", sa.Text, nullable=False),  # everyone, or one chat
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("digest", sa.Text, nullable=False),
    sa.Column("owner", sa.Text),  # who added it from chat
    sa.Column("in_folder", sa.Boolean, nullable=False),
    sa.Column("pages", sa.Integer),
    sa.Column("unread", Json(tuple[int, ...]), nullable=False),  # scanned pages
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("embedder", sa.Text),  # that made its vectors, once they are all there
    sa.Column("progress", sa.Double, nullable=False),  # of those that are being made
    sa.Column("reader", sa.Integer, nullable=False, server_default="0"),  # the version that read it
    sa.Column("gaps", Json(tuple[str, ...]), nullable=False, server_default="[]"),  # other parts that were not read
    sa.Column("scans", sa.Integer, nullable=False, server_default="0"),  # pictures that wait to be read
    sa.Column("scans_read", sa.Integer, nullable=False, server_default="0"),  # of those, so far
    sa.Index("documents_by_name", "scope", "name", unique=True),
    sqlite_autoincrement=True,
)
# Apart, so that listing documents does not read through megabytes.
indexes = sa.Table(
    "document_indexes",
    metadata,
    sa.Column("document", Id, primary_key=True, autoincrement=False),
    sa.Column("outline", Json(tuple[Section, ...]), nullable=False),
    sa.Column("words", sa.LargeBinary, nullable=False),
    sa.Column("vectors", sa.LargeBinary),
    info={"batch": 10},
)
parts = sa.Table(
    "document_parts",
    metadata,
    sa.Column("document", Id, primary_key=True),
    sa.Column("place", sa.Integer, primary_key=True),
    sa.Column("page", sa.Integer),
    sa.Column("text", Json(str), nullable=False),
)
column = documents.c

_ORIGINALS = file_holders.c.holder_table == documents.name

_VERSION = sa.select(
    sa.func.count().label("size"),
    sa.func.max(column.id).label("newest"),
    sa.func.count(sa.case((column.embedder == sa.bindparam("embedder", type_=sa.Text), column.id))).label("embedded"),
).where(column.scope == sa.bindparam("scope"))


@dataclass(frozen=True, slots=True)
class NewDocument:
    scope: str
    name: str
    digest: str
    owner: str | None
    in_folder: bool
    pages: int | None
    unread: tuple[int, ...]
    reader: int = field(default=0, kw_only=True)
    gaps: tuple[str, ...] = field(default=(), kw_only=True)
    scans: int = field(default=0, kw_only=True)


@dataclass(frozen=True, slots=True)
class StoredDocument(NewDocument):
    id: int
    at: float
    embedder: str | None
    progress: float
    scans_read: int = 0


def _document(row: Row) -> StoredDocument:
    return StoredDocument(**row._asdict())


async def erase_documents(database: Database, *conditions: sa.ColumnElement[bool]) -> None:
    await database.transaction(lambda connection: _erase(connection, *conditions))


async def _erase(connection: AsyncConnection, *conditions: sa.ColumnElement[bool]) -> None:
    for (number,) in (await connection.execute(documents.delete().where(*conditions).returning(column.id))).all():
        for table in (parts, indexes):
            await connection.execute(table.delete().where(table.c.document == number))
        await connection.execute(file_holders.delete().where(_ORIGINALS, file_holders.c.holder_id == number))


class Documents:
    def __init__(self, database: Database, files: StoredFiles) -> None:
        self._database = database
        self._files = files

    async def put(self, new: NewDocument, contents: Contents, words: bytes) -> StoredDocument:
        """In one step, it takes the place of any that has its name."""
        return await self._database.transaction(lambda connection: self._put(connection, new, contents, words))

    async def revise(self, number: int, new: NewDocument, contents: Contents, words: bytes) -> None:
        """The same for a new reading of one file, unless that has been removed or replaced meanwhile."""

        async def work(connection: AsyncConnection) -> None:
            lock = documents.update().where(column.id == number).values(scans=0).returning(column.id)
            if (await connection.execute(lock)).first():
                held = file_holders.delete().where(_ORIGINALS, file_holders.c.holder_id == number)
                originals = (await connection.execute(held.returning(file_holders))).all()
                revised = await self._put(connection, new, contents, words)
                for original in originals:
                    await connection.execute(file_holders.insert(), original._asdict() | {"holder_id": revised.id})

        await self._database.transaction(work)

    async def _put(
        self, connection: AsyncConnection, new: NewDocument, contents: Contents, words: bytes
    ) -> StoredDocument:
        insert = self._database.insert(documents).values(**asdict(new), at=time.time(), progress=0)
        row = None
        while row is None:  # on PostgreSQL another process may take the name in between
            await _erase(connection, column.scope == new.scope, column.name == new.name)
            row = (await connection.execute(insert.on_conflict_do_nothing().returning(documents))).first()
        await connection.execute(indexes.insert().values(document=row.id, outline=contents.outline, words=words))
        rows = [{"document": row.id, "place": place, **asdict(part)} for place, part in enumerate(contents.parts)]
        await connection.execute(parts.insert(), rows)
        return _document(row)

    async def keep_original(self, number: int, content: bytes) -> None:
        """Until the document goes. Raises Unreadable if the disk has no room."""
        await self._files.held_by(documents, number).keep(content)

    async def original(self, document: StoredDocument) -> Path:
        """Raises FileNotFoundError."""
        return await self._files.path(document.digest)

    async def remove(self, number: int) -> None:
        await erase_documents(self._database, column.id == number)
        await erase_unheld(self._database)
        await self._files.drop_copies()

    async def to_read_again(self, reader: int, *, with_scans: bool) -> list[StoredDocument]:
        """Those that an earlier version read or whose scans wait, and whose file can be had."""
        is_kept = sa.exists().where(_ORIGINALS, file_holders.c.holder_id == column.id)
        is_due = sa.or_(column.reader < reader, sa.and_(column.scans > 0, sa.literal(with_scans)))
        return await self._select(is_due, sa.or_(column.in_folder, is_kept))

    async def version(self, scope: str, embedder: str) -> tuple[int, ...] | None:
        """It differs whenever a search of this scope would. None while there is nothing to search."""
        (row,) = await self._database.prepared(_VERSION, {"scope": scope, "embedder": embedder})
        return (row.size, row.newest, row.embedded) if row.size else None

    async def in_scope(self, scope: str) -> list[StoredDocument]:
        return await self._select(column.scope == scope)

    async def named(self, scope: str, name: str) -> StoredDocument | None:
        return next(iter(await self._select(column.scope == scope, column.name == name)), None)

    async def without_vectors(self, embedder: str) -> list[StoredDocument]:
        return await self._select(column.embedder.is_distinct_from(embedder))

    async def indexes(self, numbers: Collection[int]) -> Sequence[Row]:
        """Each one's `document`, `words` and `vectors`, and the `embedder` that made those."""
        wanted = sa.select(indexes.c.document, indexes.c.words, indexes.c.vectors, column.embedder)
        return await self._database.execute(wanted.where(column.id == indexes.c.document, column.id.in_(numbers)))

    async def part(self, number: int, place: int) -> Part | None:
        wanted = sa.select(parts.c.page, parts.c.text).where(parts.c.document == number, parts.c.place == place)
        return next((Part(*row) for row in await self._database.execute(wanted)), None)

    async def contents(self, number: int) -> Contents | None:
        wanted = sa.select(parts.c.page, parts.c.text).where(parts.c.document == number).order_by(parts.c.place)
        rows = await self._database.execute(wanted)
        outline = await self._database.execute(sa.select(indexes.c.outline).where(indexes.c.document == number))
        return Contents(tuple(Part(*row) for row in rows), outline[0].outline) if outline else None

    async def advance(self, number: int, **progress: float) -> bool:
        """Its `scans_read` or its `progress`. False if it has been removed."""
        update = documents.update().where(column.id == number).values(**progress).returning(column.id)
        return bool(await self._database.execute(update))

    async def set_vectors(self, number: int, embedder: str, vectors: bytes | None) -> None:
        async def work(connection: AsyncConnection) -> None:
            await connection.execute(
                documents.update().where(column.id == number).values(embedder=embedder, progress=0)
            )
            await connection.execute(indexes.update().where(indexes.c.document == number).values(vectors=vectors))

        await self._database.transaction(work)

    async def _select(self, *conditions: sa.ColumnElement[bool]) -> list[StoredDocument]:
        rows = await self._database.execute(documents.select().where(*conditions).order_by(column.id))
        return list(map(_document, rows))
