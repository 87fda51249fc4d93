"""The threads that intake has taken in."""

from sqlalchemy import Column, Index, Table, Text

from bellpull.core.db.tables import Instant, metadata

arrivals = Table(
    "arrivals",
    metadata,
    Column("target", Text, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("title", "url")),
    # Why it has no response, as a clause for the owner. Null if it needs none, or a decision is handling it.
    Column("lack", Text),
    Column("found_at", Instant, nullable=False),
    Column("ended_at", Instant),
    Index("arrivals_by_end", "ended_at"),
)
