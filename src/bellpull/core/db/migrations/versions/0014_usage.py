"""How many bytes each source has had stored, by day."""

from alembic import op
from sqlalchemy import BigInteger, Column, Text

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_table(
        "usage",
        Column("source", Text, primary_key=True),
        Column("day", BigInteger, primary_key=True),
        Column("bytes", BigInteger, nullable=False),
    )
    op.create_index("usage_by_day", "usage", ["day"])
