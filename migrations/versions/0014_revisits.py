"""A site's longest gap between visits, its exceptions to traps, and lists that gain links."""

from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE sites ADD revisit_hours DOUBLE PRECISION,
                          ADD no_trap TEXT[] DEFAULT '{}' NOT NULL;
        COMMENT ON COLUMN sites.revisit_hours IS 'The longest gap between visits; null for a week.';
        COMMENT ON COLUMN sites.no_trap IS 'Patterns of URLs that are never taken for a trap.';
        ALTER TABLE urls ADD gained_at TIMESTAMPTZ;
        COMMENT ON COLUMN urls.gained_at IS 'When it last gained a link to a new page.'""")
