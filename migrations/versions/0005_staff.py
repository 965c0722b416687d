"""Accounts, the audit log, and the filters of logged queries."""

from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.execute("""
        CREATE TABLE accounts (
            name TEXT PRIMARY KEY, role TEXT NOT NULL, site_ids INTEGER[], password_hash TEXT,
            added_at TIMESTAMPTZ NOT NULL DEFAULT now());
        COMMENT ON TABLE accounts IS 'Who may sign in to the console.';
        COMMENT ON COLUMN accounts.name IS 'What its holder signs in as.';
        COMMENT ON COLUMN accounts.role IS 'admin, editor or viewer.';
        COMMENT ON COLUMN accounts.site_ids IS 'The sites that it is bound to; null for all.';
        COMMENT ON COLUMN accounts.password_hash IS
            'Null if only the environment gives the password.';
        COMMENT ON COLUMN accounts.added_at IS 'When it was added.';

        WITH password AS (DELETE FROM secrets WHERE name = 'password_hash' RETURNING value)
        INSERT INTO accounts (name, role, password_hash)
        SELECT 'admin', 'admin', value FROM password;
        COMMENT ON TABLE secrets IS 'The key that signs cookies and clicks.';
        COMMENT ON COLUMN secrets.name IS 'signing_key.';

        DELETE FROM sign_ins;
        ALTER TABLE sign_ins ADD account TEXT NOT NULL REFERENCES accounts ON DELETE CASCADE;
        COMMENT ON COLUMN sign_ins.digest IS 'Hash of the cookie''s token.';
        COMMENT ON COLUMN sign_ins.expires_at IS 'When its holder must sign in again.';
        COMMENT ON COLUMN sign_ins.account IS 'Who signed in.';

        CREATE TABLE audit_log (
            id BIGSERIAL PRIMARY KEY, at TIMESTAMPTZ NOT NULL DEFAULT now(), actor TEXT NOT NULL,
            source TEXT NOT NULL, action TEXT NOT NULL, details JSONB NOT NULL);
        CREATE INDEX ix_audit_log_at ON audit_log (at);
        COMMENT ON TABLE audit_log IS 'Every change that a person or a key has made.';
        COMMENT ON COLUMN audit_log.id IS 'The change''s number.';
        COMMENT ON COLUMN audit_log.at IS 'When it was made.';
        COMMENT ON COLUMN audit_log.actor IS 'The account, the system''s user or the key.';
        COMMENT ON COLUMN audit_log.source IS 'console, terminal or key.';
        COMMENT ON COLUMN audit_log.action IS
            'The page and its button, the command, or the request.';
        COMMENT ON COLUMN audit_log.details IS 'What was given, without secrets.';

        ALTER TABLE queries ADD filtered BOOLEAN NOT NULL DEFAULT false, ADD site TEXT;
        COMMENT ON COLUMN queries.filtered IS 'Whether a filter beside the query narrowed it.';
        COMMENT ON COLUMN queries.site IS 'The host or folder that it was confined to.'""")
