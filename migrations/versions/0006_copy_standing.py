"""A standing for each equal copy, and one revision for each transaction."""

from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.execute("""
        ALTER TABLE copies ADD standing SMALLINT DEFAULT 0 NOT NULL;
        COMMENT ON COLUMN copies.standing IS 'As in page_entries.';
        UPDATE page_entries SET standing = standing & 1 WHERE standing > 1;

        CREATE OR REPLACE FUNCTION count_revision() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN
            IF current_setting('zhusou.is_revising', true) IS DISTINCT FROM 'on' THEN
                UPDATE revisions SET revision = revision + 1;
            END IF;
            RETURN NULL;
        END $$""")
