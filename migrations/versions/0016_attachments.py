"""The notice of each file. Archives and pages with pictures become due, as they can now be read."""

from alembic import op

revision = "0016"
down_revision = "0015"

_TABLES = """
CREATE TABLE attachment_links (
    url_id INTEGER NOT NULL REFERENCES raw_pages (url_id) ON DELETE CASCADE,
    url TEXT NOT NULL,
    bond SMALLINT NOT NULL,
    PRIMARY KEY (url_id, url)
);
CREATE INDEX ix_attachment_links_url ON attachment_links (url);
COMMENT ON TABLE attachment_links IS 'The links of pages'' own text that seem to lead to files.';
COMMENT ON COLUMN attachment_links.url_id IS 'The page.';
COMMENT ON COLUMN attachment_links.url IS 'Where the link leads.';
COMMENT ON COLUMN attachment_links.bond IS
    '1 if only listed there, 2 if attached, 3 if it is all that the page shows.';

CREATE TABLE attachments (
    url_id INTEGER PRIMARY KEY,
    generation BIGINT NOT NULL,
    notice_id INTEGER NOT NULL,
    bond SMALLINT NOT NULL,
    digest BIGINT NOT NULL
);
CREATE INDEX ix_attachments_generation ON attachments (generation);
CREATE INDEX ix_attachments_notice_id ON attachments (notice_id);
COMMENT ON TABLE attachments IS
    'The page that each file belongs to. A row is emptied, never deleted.';
COMMENT ON COLUMN attachments.url_id IS 'The file.';
COMMENT ON COLUMN attachments.generation IS 'When this row last changed.';
COMMENT ON COLUMN attachments.notice_id IS 'The page that carries it, or 0.';
COMMENT ON COLUMN attachments.bond IS
    '1 if only listed there, 2 if attached, 3 if it is all that the page shows.';
COMMENT ON COLUMN attachments.digest IS 'A hash of what the file has taken from that page.';
"""

_NOW_READ = r"""
UPDATE urls SET next_fetch_at = now()
WHERE reason = 'unsupported file type' AND site_id IS NOT NULL AND depth IS NOT NULL
  AND url ~* '\.(zip|rar|7z|ofd|mht)($|\?)';
UPDATE urls SET etag = NULL, last_modified = NULL, body_digest = NULL
WHERE reason IN ('thin page', 'no text', 'unsupported file type');
"""


def upgrade() -> None:
    op.get_bind().connection.cursor().execute(_TABLES + _NOW_READ)
