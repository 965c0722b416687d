"""Service cards, pages' columns, and the operator's rules for those."""

from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE cards (
            id SERIAL NOT NULL,
            title TEXT NOT NULL,
            url TEXT NOT NULL,
            description TEXT NOT NULL,
            triggers TEXT[] NOT NULL,
            first_day DATE,
            last_day DATE,
            site_id INTEGER,
            PRIMARY KEY (id),
            FOREIGN KEY(site_id) REFERENCES sites (id) ON DELETE CASCADE
        );
        COMMENT ON TABLE cards IS 'Service cards, which stand above the results.';
        COMMENT ON COLUMN cards.id IS 'The card''s number.';
        COMMENT ON COLUMN cards.title IS 'Its heading.';
        COMMENT ON COLUMN cards.url IS 'Where it leads.';
        COMMENT ON COLUMN cards.description IS 'A line of text.';
        COMMENT ON COLUMN cards.triggers IS 'The words that bring it.';
        COMMENT ON COLUMN cards.first_day IS 'When it starts to be shown.';
        COMMENT ON COLUMN cards.last_day IS 'When it is last shown.';
        COMMENT ON COLUMN cards.site_id IS 'The site whose editors tend it.';
        CREATE TRIGGER revise AFTER INSERT OR UPDATE OR DELETE ON cards
            EXECUTE FUNCTION count_revision();

        CREATE TABLE column_rules (
            prefix TEXT NOT NULL,
            name TEXT NOT NULL,
            kind TEXT NOT NULL,
            PRIMARY KEY (prefix)
        );
        COMMENT ON TABLE column_rules IS 'The operator''s say in pages'' columns and kinds.';
        COMMENT ON COLUMN column_rules.prefix
            IS 'The start of URLs, in lower case and with no scheme.';
        COMMENT ON COLUMN column_rules.name IS 'Their column, or empty to leave it to the guess.';
        COMMENT ON COLUMN column_rules.kind IS 'Their kind, or empty likewise.';
        CREATE TRIGGER revise AFTER INSERT OR UPDATE OR DELETE ON column_rules
            EXECUTE FUNCTION count_revision();

        CREATE TABLE page_columns (
            url_id INTEGER NOT NULL,
            generation BIGINT NOT NULL,
            name TEXT DEFAULT '' NOT NULL,
            listed_name TEXT DEFAULT '' NOT NULL,
            site_name TEXT DEFAULT '' NOT NULL,
            carrier_id INTEGER DEFAULT 0 NOT NULL,
            PRIMARY KEY (url_id)
        );
        CREATE INDEX ix_page_columns_generation ON page_columns (generation);
        COMMENT ON TABLE page_columns
            IS 'Where pages stand in their sites, as far as that is known.';
        COMMENT ON COLUMN page_columns.url_id IS 'Its row in urls.';
        COMMENT ON COLUMN page_columns.generation IS 'When it was published.';
        COMMENT ON COLUMN page_columns.name IS 'The column that the page says it is in.';
        COMMENT ON COLUMN page_columns.listed_name IS 'The column that it is the list of.';
        COMMENT ON COLUMN page_columns.site_name IS 'What it calls its site.';
        COMMENT ON COLUMN page_columns.carrier_id
            IS 'The page whose column it takes; 0 for none.'""")
