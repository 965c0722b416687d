"""The robots.txt files that crawls have read, and internal paths that were saved run together."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.get_bind().connection.cursor().execute("""
        CREATE TABLE robots_files (
            origin TEXT PRIMARY KEY, agent TEXT NOT NULL, content BYTEA NOT NULL);
        COMMENT ON TABLE robots_files IS 'Each robots.txt as it was last read. Inspect reads it.';
        COMMENT ON COLUMN robots_files.origin IS 'Its scheme, host and port.';
        COMMENT ON COLUMN robots_files.agent IS 'The name under which the crawler obeyed it.';
        COMMENT ON COLUMN robots_files.content IS 'Its bytes; none if there was no file.';

        UPDATE settings SET value = (
            SELECT jsonb_agg(path) FROM jsonb_array_elements_text(value) saved,
                regexp_split_to_table(saved, '([,;]|%EF%BC%(8C|9B)|%E3%80%81)(?=https?://|$)') path
            WHERE path <> '')
        WHERE name = 'privacy.internal_paths' AND value <> '[]'""")
