"""What a backend has asked for with Retry-After, and whether an earlier try may still be running there."""

import time

from alembic import op
from sqlalchemy import Column, Double, text

revision, down_revision = "retries", "diary"


def upgrade() -> None:
    for name in "not_before", "running_until":
        op.add_column("operations", Column(name, Double, nullable=False, server_default="0"))
    unsettled = text("UPDATE operations SET running_until = :soon WHERE outcome IS NULL")
    op.execute(unsettled.bindparams(soon=time.time() + 30))
