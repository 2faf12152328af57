"""When each booking is and what it holds, the words to find it by, and who holds it.

Those of earlier bookings depend on their domain, so a server fills them in when it starts.
"""

from alembic import op
from sqlalchemy import Column, Double, ForeignKey, Integer, Text, inspect

revision, down_revision = "diary", "records_3"


def upgrade() -> None:
    there = {each["name"] for each in inspect(op.get_bind()).get_columns("bookings")}
    types = {"day": Integer, "starts": Double, "ends": Double, "resource": Text, "resource_key": Text, "words": Text}
    for name in [each for each in types if each not in there]:
        op.add_column("bookings", Column(name, types[name]))
    op.execute("UPDATE bookings SET day = last_day WHERE day IS NULL")
    op.create_table(
        "holders",
        Column("booking", Text, ForeignKey("bookings.key", ondelete="CASCADE"), nullable=False),
        Column("digest", Text, nullable=False),
        Column("until", Double, nullable=False),
        if_not_exists=True,
    )
    op.create_index("by_holder", "holders", ["digest"], if_not_exists=True)
    op.create_index("by_last_day", "bookings", ["last_day"], if_not_exists=True)
    op.create_index("by_maker", "bookings", ["conversation"], if_not_exists=True)
