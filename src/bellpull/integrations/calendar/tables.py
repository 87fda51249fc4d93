"""The last good copy of each calendar."""

from sqlalchemy import Column, LargeBinary, Table, Text

from bellpull.core.db.tables import Instant, metadata

calendar_copies = Table(
    "calendar_copies",
    metadata,
    # A digest of the address, which is a secret.
    Column("feed", Text, primary_key=True),
    Column("fetched_at", Instant, nullable=False),
    Column("content", LargeBinary, nullable=False),
)
