"""The ids of what a turn made after reading strangers' words."""

from alembic import op
from sqlalchemy import Column, Text

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table("second_hand", Column("id", Text, primary_key=True))
