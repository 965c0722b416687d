"""The messages behind stored details."""

from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE messages (english TEXT PRIMARY KEY, parts JSONB NOT NULL);
        COMMENT ON TABLE messages IS
            'The messages behind stored details, so that the console can translate them.';
        COMMENT ON COLUMN messages.english IS 'A detail, as the ledger has it.';
        COMMENT ON COLUMN messages.parts IS 'Its template and values.'""")
