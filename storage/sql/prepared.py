"""A short cut to SQLite for the statements that every question and eval item runs.

Through SQLAlchemy, a query crosses to aiosqlite's thread five times and costs about a millisecond of CPU, which would
be the largest cost of a question. Here SQLAlchemy compiles it once, and it crosses once.
"""

import asyncio
from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from functools import lru_cache
from pathlib import Path
from typing import Any

import aiosqlite
import sqlalchemy as sa
from sqlalchemy.dialects.sqlite.aiosqlite import dialect

PRAGMAS = (
    "busy_timeout=30000",
    "journal_mode=WAL",
    "synchronous=FULL",  # a commit is on the disk before anyone hears of it
    "fullfsync=ON",  # which on macOS takes this too
    "secure_delete=ON",  # erased text would otherwise linger in free pages
)

_DIALECT = dialect(paramstyle="named")


class Compiled:
    def __init__(self, statement: Any, keys: tuple[str, ...]) -> None:
        compiled = statement.compile(dialect=_DIALECT, column_keys=keys)
        self.sql: str = compiled.string
        self._constants = {name: bind.value for bind, name in compiled.bind_names.items()}
        self._encoders = {name: bind.type.bind_processor(_DIALECT) for bind, name in compiled.bind_names.items()}
        columns = statement.exported_columns
        self._decoders = [column.type.result_processor(_DIALECT, None) for column in columns]
        self._row = namedtuple("_row", columns.keys(), rename=True)  # type: ignore[misc]

    def encode(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: _apply(self._encoders[name], values.get(name, usual)) for name, usual in self._constants.items()}

    def decode(self, row: Sequence[Any]) -> Any:
        return self._row(*map(_apply, self._decoders, row))


_compile = lru_cache(maxsize=256)(Compiled)


def _apply(convert: Callable[[Any], Any] | None, value: Any) -> Any:
    return convert(value) if convert else value


class Shortcut:
    def __init__(self, file: Path, set_up: Sequence[str] = ()) -> None:
        self._file = file
        self._set_up = [*(f"PRAGMA {pragma}" for pragma in PRAGMAS), *set_up]
        self._connection: aiosqlite.Connection | None = None
        self._connecting = asyncio.Lock()

    async def execute(self, statement: sa.Executable, values: Mapping[str, Any]) -> list[Any]:
        compiled = _compile(statement, tuple(values))
        connection = self._connection or await self._connect()
        return [
            compiled.decode(row) for row in await connection.execute_fetchall(compiled.sql, compiled.encode(values))
        ]

    async def _connect(self) -> aiosqlite.Connection:
        async with self._connecting:
            if self._connection is None:
                async with AsyncExitStack() as unless_set_up:
                    connecting = aiosqlite.connect(self._file, isolation_level=None)
                    connection = await unless_set_up.enter_async_context(connecting)
                    await connection.executescript(";".join(self._set_up))
                    unless_set_up.pop_all()
                self._connection = connection
            return self._connection

    async def aclose(self) -> None:
        async with self._connecting:
            if self._connection:
                await self._connection.close()
