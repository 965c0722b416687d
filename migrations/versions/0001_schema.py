"""The first schema."""

from pathlib import Path

from alembic import op

from indexer.store.schema import metadata

revision = "0001"
down_revision = None


def upgrade() -> None:
    metadata.create_all(op.get_bind(), checkfirst=False)
    script = Path(__file__).with_name("0001_views.sql").read_text(encoding="utf-8")
    op.get_bind().connection.cursor().execute(script)
