"""Whether a failed action still waits for the owner. Earlier failures do not."""

from alembic import op
from sqlalchemy import Boolean, Column, false

revision = "0025"
down_revision = "0024"


def upgrade() -> None:
    op.add_column("decisions", Column("failure_waits", Boolean, nullable=False, server_default=false()))
