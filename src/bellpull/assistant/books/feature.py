"""Builds the book operations."""

from bellpull.assistant.books.operations import BookOperations
from bellpull.core.db.database import Database
from bellpull.core.feature import Feature


def build(*, database: Database) -> Feature:
    return Feature(operations=[BookOperations(database)])
