"""The console's accounts, API keys, and the changes that anyone has made."""

from sqlalchemy import BigInteger, ForeignKey, Integer, Table, Text
from sqlalchemy.dialects.postgresql import ARRAY, JSONB

from indexer.store.schema.base import Moment, column, metadata

accounts = Table(
    "accounts",
    metadata,
    column("name", Text, "What its holder signs in as.", primary_key=True),
    column("role", Text, "admin, editor or viewer."),
    column("site_ids", ARRAY(Integer), "The sites that it is bound to; null for all.", null=True),
    column("password_hash", Text, "Null if only the environment gives the password.", null=True),
    column("added_at", Moment, "When it was added.", default="now()"),
    comment="Who may sign in to the console.",
)

sign_ins = Table(
    "sign_ins",
    metadata,
    column("digest", Text, "Hash of the cookie's token.", primary_key=True),
    column("expires_at", Moment, "When its holder must sign in again."),
    column("account", Text, "Who signed in.", ForeignKey("accounts.name", ondelete="CASCADE")),
    comment="Browsers that are signed in to the console.",
)

api_keys = Table(
    "api_keys",
    metadata,
    column("id", Integer, "The key's number.", primary_key=True),
    column("name", Text, "What the operator calls it.", unique=True),
    column("digest", Text, "SHA-256 of the key.", unique=True),
    column(
        "site_id",
        Integer,
        "Its site; null for all.",
        ForeignKey("sites.id", ondelete="CASCADE"),
        null=True,
    ),
    column("added_at", Moment, "When it was added.", default="now()"),
    column("used_at", Moment, "When it was last used.", null=True),
    comment="Keys for the push API.",
)

audit_log = Table(
    "audit_log",
    metadata,
    column("id", BigInteger, "The change's number.", primary_key=True),
    column("at", Moment, "When it was made.", default="now()", index=True),
    column("actor", Text, "The account, the system's user or the key."),
    column("source", Text, "console, terminal or key."),
    column("action", Text, "The page and its button, the command, or the request."),
    column("details", JSONB, "What was given, without secrets."),
    comment="Every change that a person or a key has made.",
)
