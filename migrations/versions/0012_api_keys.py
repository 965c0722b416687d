"""API keys."""

from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE api_keys (
            id SERIAL PRIMARY KEY,
            name TEXT NOT NULL UNIQUE,
            digest TEXT NOT NULL UNIQUE,
            site_id INTEGER REFERENCES sites (id) ON DELETE CASCADE,
            added_at TIMESTAMP WITH TIME ZONE DEFAULT now() NOT NULL,
            used_at TIMESTAMP WITH TIME ZONE);
        COMMENT ON TABLE api_keys IS 'Keys for the push API.';
        COMMENT ON COLUMN api_keys.id IS 'The key''s number.';
        COMMENT ON COLUMN api_keys.name IS 'What the operator calls it.';
        COMMENT ON COLUMN api_keys.digest IS 'SHA-256 of the key.';
        COMMENT ON COLUMN api_keys.site_id IS 'Its site; null for all.';
        COMMENT ON COLUMN api_keys.added_at IS 'When it was added.';
        COMMENT ON COLUMN api_keys.used_at IS 'When it was last used.'""")
