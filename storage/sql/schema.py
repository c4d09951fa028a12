"""What the tables share. Each table is defined beside its queries, and changed only by a migration."""

import json
from functools import cached_property
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter

metadata = sa.MetaData()

# SQLite numbers rows by itself only in a column of type INTEGER.
Id = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


class Json(sa.TypeDecorator[Any]):
    """A typed value, kept as JSON text. All free text goes through this, since PostgreSQL's own text refuses NUL."""

    impl = sa.Text
    cache_ok = True

    def __init__(self, shape: Any) -> None:
        super().__init__()
        self.shape = shape

    @cached_property
    def _adapter(self) -> TypeAdapter[Any]:
        """Slow to build, and most commands use few of them."""
        return TypeAdapter(self.shape)

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        if value is None:
            return None
        text = json.dumps(self._adapter.dump_python(value), ensure_ascii=False, default=str)
        return text.encode(errors="replace").decode()  # half of a surrogate pair cannot be stored

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Any:
        return None if value is None else self._adapter.validate_json(value)
