"""Adds schedules. Commands leave the `runs` table, and events may hold what format 1 cannot read."""

from alembic import op
from sqlalchemy import Column, Float, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """The events of format 1 read as they are."""
    with op.batch_alter_table("runs") as runs:
        runs.drop_column("request")
    op.create_table(
        "schedules",
        Column("id", Text, primary_key=True),
        Column("created", Float, nullable=False),
        Column("data", Text, nullable=False),
    )
