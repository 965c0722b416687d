"""What visitors' searches leave behind."""

from sqlalchemy import BigInteger, Boolean, Float, ForeignKey, Integer, Table, Text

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
