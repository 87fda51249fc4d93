"""Small pieces of state, such as the owner's settings, each stored whole as JSON under a name."""

from functools import lru_cache
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict
from sqlalchemy import bindparam, insert, update

from bellpull.core.db.database import Tx
from bellpull.core.db.tables import documents

_UPDATE = update(documents).where(documents.c.name == bindparam("document"))


class StoredState(BaseModel):
    """A field that was never stored has its default, so adding one needs no migration."""

    model_config = ConfigDict(frozen=True)
    stored_as: ClassVar[str]

    @classmethod
    def load(cls, tx: Tx) -> Self:
        if tx.documents is None:
            tx.documents = dict(tx.execute_sql("SELECT name, value FROM documents").fetchall())
        return _parse(cls, tx.documents.get(cls.stored_as, "{}"))  # type: ignore[return-value]

    def change(self, tx: Tx, **fields: object) -> Self:
        """Store a copy with these fields changed, and return it."""
        changed = self.model_copy(update=fields)
        value = changed.model_dump_json(exclude_unset=True)
        if not tx.execute(_UPDATE, {"document": self.stored_as, "value": value}).rowcount:
            tx.execute(insert(documents), {"name": self.stored_as, "value": value})
        if tx.documents is not None:
            tx.documents[self.stored_as] = value
        return changed


@lru_cache(maxsize=64)
def _parse(kind: type[StoredState], value: str) -> StoredState:
    return kind.model_validate_json(value)
