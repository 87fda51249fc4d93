"""Deleting old rows, few enough at a time that no call waits long for the write lock."""

from typing import Any

from sqlalchemy import Column, ColumnElement, delete, select

from bellpull.core.db.database import Tx


def delete_batch(tx: Tx, key: Column[Any], batch: int, *conditions: ColumnElement[bool]) -> int:
    """Delete up to `batch` matching rows of the table whose primary key is `key`, and count them."""
    chosen = select(key).where(*conditions).limit(batch)
    return tx.execute(delete(key.table).where(key.in_(chosen))).rowcount
