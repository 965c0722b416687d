"""Pictures and their text, and the count of a page's mobile numbers."""

from alembic import op

revision = "0008"
down_revision = "0007"

_TABLES = """
CREATE TABLE pictures (
    url_id INTEGER NOT NULL REFERENCES raw_pages (url_id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    digest BYTEA NOT NULL,
    PRIMARY KEY (url_id, position)
);
CREATE INDEX ix_pictures_digest ON pictures (digest);
COMMENT ON TABLE pictures IS
    'Scanned pages and large pictures. Those not in picture_texts wait for OCR.';
COMMENT ON COLUMN pictures.url_id IS 'The stored file that holds it.';
COMMENT ON COLUMN pictures.position IS 'Its place among that file''s, from 0.';
COMMENT ON COLUMN pictures.digest IS 'Its SHA-256 hash.';

CREATE TABLE picture_texts (digest BYTEA PRIMARY KEY, text TEXT);
COMMENT ON TABLE picture_texts IS 'What OCR has read, once for each picture.';
COMMENT ON COLUMN picture_texts.digest IS 'The picture''s hash.';
COMMENT ON COLUMN picture_texts.text IS 'Its lines, or NULL if it could not be read.';

CREATE TABLE shown_pictures (
    url_id INTEGER NOT NULL REFERENCES raw_pages (url_id) ON DELETE CASCADE,
    url TEXT NOT NULL,
    PRIMARY KEY (url_id, url)
);
CREATE INDEX ix_shown_pictures_url ON shown_pictures (url);
COMMENT ON TABLE shown_pictures IS
    'The pictures of pages that have little text. Their text counts as the page''s.';
COMMENT ON COLUMN shown_pictures.url_id IS 'The page.';
COMMENT ON COLUMN shown_pictures.url IS 'The picture''s address.';

ALTER TABLE page_entries ADD mobile_numbers INTEGER DEFAULT 0 NOT NULL;
COMMENT ON COLUMN page_entries.mobile_numbers IS 'The mobile numbers in it, if they are a roster.';
DROP INDEX page_entries_id_numbers;
CREATE INDEX page_entries_personal ON page_entries (url_id) WHERE id_numbers + mobile_numbers > 0;
"""


def upgrade() -> None:
    op.get_bind().connection.cursor().execute(_TABLES)
