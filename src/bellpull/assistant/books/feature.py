"""Builds the book operations."""

from bellpull.assistant.books.operations import BookOperations
from bellpull.assistant.books.store import delete_leftovers
from bellpull.core.db.database import Database
from bellpull.core.feature import Feature


def build(*, database: Database) -> Feature:
    return Feature(operations=[BookOperations(database)], sweeps=[delete_leftovers])
