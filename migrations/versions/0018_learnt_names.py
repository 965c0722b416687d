"""A name that a site takes from its home page is no change of rules, for which searches wait."""

from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.execute("""
        DROP TRIGGER revise ON sites;
        CREATE TRIGGER revise AFTER INSERT OR DELETE OR UPDATE OF
            internal, fixed_name, starts, scopes, include, exclude, max_depth, max_pages ON sites
            EXECUTE FUNCTION count_revision()""")
