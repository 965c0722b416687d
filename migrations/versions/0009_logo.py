"""The operator's logo."""

from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE logo (content BYTEA NOT NULL, content_type TEXT NOT NULL);
        COMMENT ON TABLE logo IS 'At most one row: the logo on the search page.';
        COMMENT ON COLUMN logo.content IS 'The picture.';
        COMMENT ON COLUMN logo.content_type IS 'Its media type.';
        CREATE TRIGGER revise AFTER INSERT OR UPDATE OR DELETE ON logo
            EXECUTE FUNCTION count_revision()""")
