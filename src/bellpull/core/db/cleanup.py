"""Deletes old rows, few enough at a time that no call waits long for the write lock."""

from typing import Any

from sqlalchemy import Column, ColumnElement, delete, select, tuple_

from bellpull.core.db.database import Tx


def delete_batch(tx: Tx, key: Column[Any], batch: int, *conditions: ColumnElement[bool]) -> int:
    """Delete up to `batch` matching rows, and count them. `key` is the table's primary key, or a part of it."""
    whole_key = key.table.primary_key.columns
    chosen = select(*whole_key).where(*conditions).limit(batch)
    return tx.execute(delete(key.table).where(tuple_(*whole_key).in_(chosen))).rowcount
