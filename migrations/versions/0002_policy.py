"""Site names, restrictions on pages, folders that stay internal, and the searchers' lease."""

from alembic import op

revision = "0002"
down_revision = "0001"

_TABLES = """
ALTER TABLE sites ADD name TEXT DEFAULT '' NOT NULL, ADD fixed_name TEXT;
COMMENT ON COLUMN sites.name IS 'What visitors call it: fixed_name, or what its home page says.';
COMMENT ON COLUMN sites.fixed_name IS 'The name that the operator gave it, if any.';

CREATE TABLE restrictions (
    url_id INTEGER NOT NULL REFERENCES urls (id) ON DELETE CASCADE,
    cause TEXT NOT NULL,
    audience SMALLINT NOT NULL,
    PRIMARY KEY (url_id, cause)
);
COMMENT ON TABLE restrictions IS 'Stored pages that are held back from some or all visitors.';
COMMENT ON COLUMN restrictions.url_id IS 'Its row in urls.';
COMMENT ON COLUMN restrictions.cause IS 'Why it is held back.';
COMMENT ON COLUMN restrictions.audience IS 'Who may still see it: 1 for insiders, 2 for nobody.';

CREATE TABLE internal_folders (scope TEXT PRIMARY KEY);
COMMENT ON TABLE internal_folders IS 'What removed internal sites covered. It stays internal.';
COMMENT ON COLUMN internal_folders.scope IS 'host:port/folder/, or *.domain.';
"""

_TRIGGERS = """
DROP TRIGGER revise ON sites;
CREATE TRIGGER revise AFTER INSERT OR DELETE
    OR UPDATE OF internal, name, starts, scopes, include, exclude, max_depth, max_pages ON sites
    EXECUTE FUNCTION count_revision();
CREATE TRIGGER revise AFTER INSERT OR UPDATE OR DELETE ON takedowns
    EXECUTE FUNCTION count_revision();
CREATE TRIGGER revise AFTER INSERT OR UPDATE OR DELETE ON internal_folders
    EXECUTE FUNCTION count_revision();

-- A searcher that has read the revision may trust it for a moment without asking again. So a
-- transaction that changes it first stops new leases, and waits for the others to run out.
CREATE FUNCTION lease_seconds() RETURNS float8 LANGUAGE sql IMMUTABLE RETURN 0.02;

CREATE FUNCTION outwait_leases() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('zhusou.is_revising', true) IS DISTINCT FROM 'on' THEN
        PERFORM set_config('zhusou.is_revising', 'on', true);
        PERFORM pg_advisory_xact_lock(2053666163, 100);
        PERFORM pg_sleep(lease_seconds());
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER outwait_leases BEFORE UPDATE ON revisions EXECUTE FUNCTION outwait_leases();

CREATE FUNCTION lease_revision(OUT revision bigint, OUT seconds float8) LANGUAGE plpgsql AS $$
BEGIN
    seconds := lease_seconds() * pg_try_advisory_xact_lock_shared(2053666163, 100)::int;
    SELECT r.revision INTO revision FROM revisions r;  -- as it stands after the lock was tried
END $$;
"""


def upgrade() -> None:
    op.get_bind().connection.cursor().execute(_TABLES + _TRIGGERS)
