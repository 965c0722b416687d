"""Links that are searchable by their text. They are no pages, so the view `pages` lacks them."""

from alembic import op

revision = "0017"
down_revision = "0016"

_SQL = """
CREATE TABLE link_results (
    url_id INTEGER PRIMARY KEY REFERENCES raw_pages (url_id) ON DELETE CASCADE,
    carrier_id INTEGER NOT NULL,
    target TEXT NOT NULL
);
CREATE INDEX ix_link_results_carrier_id ON link_results (carrier_id);
COMMENT ON TABLE link_results IS 'Links that are found by their text, as their targets are unread.';
COMMENT ON COLUMN link_results.url_id IS 'Its own row in urls, of the kind link.';
COMMENT ON COLUMN link_results.carrier_id IS 'The page that holds the link.';
COMMENT ON COLUMN link_results.target IS 'Where it leads.';

ALTER TABLE index_state ADD link_sources TEXT DEFAULT '' NOT NULL;
COMMENT ON COLUMN index_state.link_sources IS 'Sums up what link results were last chosen from.';
COMMENT ON COLUMN urls.kind IS 'page, attachment, sitemap, feed or link.';
COMMENT ON COLUMN raw_pages.origin IS 'How it came: crawl, import, push or link.';

CREATE OR REPLACE VIEW pages AS
SELECT p.url_id AS id, u.url, p.title, p.text, p.published,
       coalesce(r.page_rank, 1::real) AS page_rank, p.language, p.file_type, p.fingerprint,
       coalesce(o.originality, 1::real) AS originality,
       nullif(o.original_id, p.url_id) AS original_id, p.noarchive, p.id_numbers
FROM page_entries p
LEFT JOIN page_ranks r USING (url_id)
LEFT JOIN page_origins o USING (url_id)
JOIN urls u ON u.id = p.url_id
WHERE u.kind <> 'link';
"""


def upgrade() -> None:
    op.get_bind().connection.cursor().execute(_SQL)
