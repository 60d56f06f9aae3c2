"""Events may hold values that format 1 cannot read, such as the pause cause `forbidden`."""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """What format 1 stored reads as it is. The new number keeps older releases from opening the store."""
