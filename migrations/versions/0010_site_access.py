"""A site's login, headers, proxy and older TLS."""

from alembic import op

revision = "0010"
down_revision = "0009"

_TABLES = """
ALTER TABLE sites ADD login TEXT, ADD header_names TEXT[] DEFAULT '{}' NOT NULL, ADD proxy TEXT,
    ADD old_tls BOOLEAN DEFAULT false NOT NULL, ADD renewed_at TIMESTAMP WITH TIME ZONE;
COMMENT ON COLUMN sites.login IS 'The page at which the crawler signs in, if any.';
COMMENT ON COLUMN sites.header_names IS 'Names of the headers that are sent to it.';
COMMENT ON COLUMN sites.proxy IS 'Its proxy, without any user and password.';
COMMENT ON COLUMN sites.old_tls IS 'Whether TLS 1.0, 1.1 and weak ciphers are allowed.';
COMMENT ON COLUMN sites.renewed_at IS 'When this changes, crawlers reread robots.txt and sign in.';

CREATE TABLE site_credentials (
    site_id INTEGER PRIMARY KEY REFERENCES sites (id) ON DELETE CASCADE,
    sealed TEXT NOT NULL
);
COMMENT ON TABLE site_credentials IS 'Passwords and header values, which only crawlers read.';
COMMENT ON COLUMN site_credentials.site_id IS 'The site.';
COMMENT ON COLUMN site_credentials.sealed IS 'Encrypted with credentials_key in secrets.';

COMMENT ON TABLE secrets IS 'The keys that sign cookies and clicks, and that encrypt credentials.';
COMMENT ON COLUMN secrets.name IS 'signing_key or credentials_key.';
"""


def upgrade() -> None:
    op.execute(_TABLES)
