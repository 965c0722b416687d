"""The first schema."""

from pathlib import Path

from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    cursor = op.get_bind().connection.cursor()
    for name in ("0001_tables.sql", "0001_views.sql"):
        cursor.execute(Path(__file__).with_name(name).read_text(encoding="utf-8"))
