"""What visitors' searches leave behind, and what the web servers share."""

from sqlalchemy import BigInteger, Boolean, Float, ForeignKey, Integer, LargeBinary, Table, Text

from indexer.store.schema.base import Moment, column, metadata

VISITOR = "A short keyed hash that tells visitors apart; no address can be had from it."

queries = Table(
    "queries",
    metadata,
    column("id", BigInteger, "The search's number.", primary_key=True),
    column("at", Moment, "When it was made.", default="now()", index=True),
    column("query", Text, "The query, as `query_key` spells it."),
    column("visitor", Integer, VISITOR),
    column("insider", Boolean, "Whether the visitor could see internal pages."),
    column("total", Integer, "Pages that matched."),
    column("took_ms", Float, "Time to answer."),
    column("filtered", Boolean, "Whether a filter beside the query narrowed it.", default="false"),
    column("site", Text, "The host or folder that it was confined to.", null=True),
    comment="The query log. Rows expire after `privacy.log_days`.",
)

clicks = Table(
    "clicks",
    metadata,
    column("id", BigInteger, "The click's number.", primary_key=True),
    column("at", Moment, "When it was made.", default="now()", index=True),
    column("query", Text, "The query, as `query_key` spells it."),
    column("page_id", Integer, "The page.", ForeignKey("urls.id", ondelete="CASCADE"), index=True),
    column("position", Integer, "The result's place, from 1."),
    column("visitor", Integer, VISITOR),
    comment="Clicks on results, which give user weight. Rows expire after `privacy.log_days`.",
)

counters = Table(
    "counters",
    metadata,
    column("name", Text, "What is counted.", primary_key=True),
    column("value", Float, "The sum so far."),
    comment="Running totals for /metrics, over all web servers.",
)

throttles = Table(
    "throttles",
    metadata,
    column("action", Text, "What is limited: login or submit.", primary_key=True),
    column("visitor", Integer, VISITOR, primary_key=True),
    column("attempts", Integer, "Attempts in the current window."),
    column("expires_at", Moment, "When the window ends."),
    comment="Recent attempts at rate-limited actions.",
)

secrets = Table(
    "secrets",
    metadata,
    column("name", Text, "signing_key or credentials_key.", primary_key=True),
    column("value", Text, "The secret."),
    comment="The keys that sign cookies and clicks, and that encrypt credentials.",
)

logo = Table(
    "logo",
    metadata,
    column("content", LargeBinary, "The picture."),
    column("content_type", Text, "Its media type."),
    comment="At most one row: the logo on the search page.",
)
