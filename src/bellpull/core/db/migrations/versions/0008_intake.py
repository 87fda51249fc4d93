"""The threads that intake has taken in."""

from alembic import op
from sqlalchemy import BigInteger, Column, Text

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "arrivals",
        Column("target", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("title", "url")),
        Column("lack", Text),
        Column("found_at", BigInteger, nullable=False),
        Column("ended_at", BigInteger),
    )
    op.create_index("arrivals_by_end", "arrivals", ["ended_at"])
