"""Jobs for the resident worker."""

from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE jobs (kind TEXT NOT NULL, ticket BIGINT NOT NULL, PRIMARY KEY (kind, ticket));
        COMMENT ON TABLE jobs IS
            'Work for the resident worker. A row stays until its work is done.';
        COMMENT ON COLUMN jobs.kind IS 'What is to be done.';
        COMMENT ON COLUMN jobs.ticket IS 'The transaction that asked for it.'""")
