"""Pages that are kept through a bad day, and where a stored page came from."""

from alembic import op

revision = "0004"
down_revision = "0003"

_SQL = """
ALTER TABLE raw_pages ADD origin TEXT DEFAULT 'crawl' NOT NULL;
COMMENT ON COLUMN raw_pages.origin IS 'How it came: crawl, import or push.';
UPDATE raw_pages SET origin = 'import'
WHERE url_id IN (SELECT id FROM urls WHERE body_digest IS NULL);

CREATE TABLE suspects (
    url_id INTEGER PRIMARY KEY REFERENCES raw_pages (url_id) ON DELETE CASCADE,
    host TEXT NOT NULL,
    since TIMESTAMPTZ NOT NULL,
    seen_at TIMESTAMPTZ NOT NULL,
    doubted_at TIMESTAMPTZ,
    is_kept BOOLEAN DEFAULT false NOT NULL,
    was_linked BOOLEAN NOT NULL,
    reason TEXT NOT NULL,
    detail TEXT,
    signatures BIGINT[],
    state TEXT,
    redirect_to TEXT,
    body BYTEA,
    content_type TEXT,
    disposition TEXT,
    robots TEXT
);
CREATE INDEX suspects_seen ON suspects (host, seen_at);
CREATE INDEX suspects_doubted ON suspects (doubted_at) WHERE doubted_at IS NOT NULL;
COMMENT ON TABLE suspects IS 'Stored pages that now answer badly. Their stored versions stay.';
COMMENT ON COLUMN suspects.url_id IS 'Its row in urls.';
COMMENT ON COLUMN suspects.host IS 'The URL''s host and port.';
COMMENT ON COLUMN suspects.since IS 'When it turned bad.';
COMMENT ON COLUMN suspects.seen_at IS 'When it last answered badly.';
COMMENT ON COLUMN suspects.doubted_at IS 'Since when it waits to be judged; null if it has been.';
COMMENT ON COLUMN suspects.is_kept IS 'Whether its host was found to be in trouble.';
COMMENT ON COLUMN suspects.was_linked IS 'Whether links led to it from a start page.';
COMMENT ON COLUMN suspects.reason IS 'What is wrong.';
COMMENT ON COLUMN suspects.detail IS 'The particulars.';
COMMENT ON COLUMN suspects.signatures IS 'If any, it is bad only when another page shares one.';
COMMENT ON COLUMN suspects.state IS 'Its state once it is let go, if the answer was no page.';
COMMENT ON COLUMN suspects.redirect_to IS 'Where it now redirects.';
COMMENT ON COLUMN suspects.body IS 'What is stored once it is let go, if the answer was a page.';
COMMENT ON COLUMN suspects.content_type IS 'That answer''s Content-Type header.';
COMMENT ON COLUMN suspects.disposition IS 'Its Content-Disposition header.';
COMMENT ON COLUMN suspects.robots IS 'Its X-Robots-Tag headers.';
"""


def upgrade() -> None:
    op.get_bind().connection.cursor().execute(_SQL)
