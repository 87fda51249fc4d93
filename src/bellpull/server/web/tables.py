"""Sign-in links and browser sessions."""

from sqlalchemy import Boolean, Column, Table, Text

from bellpull.core.db.tables import Instant, metadata

sign_ins = Table(
    "sign_ins",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("is_link", Boolean, nullable=False),
    Column("created_at", Instant, nullable=False),
)
