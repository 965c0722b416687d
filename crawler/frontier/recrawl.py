"""When to come back to an address."""

from crawler.items import Ending, Outcome
from indexer.base.reasons import Reason
from indexer.ledger.frontier import Kind

HOUR = 3600
DAY = 24 * HOUR
WEEK = 7 * DAY
LOW_WEIGHT = 0.5
"""A site under this weight is revisited less often, in proportion."""


def has_changed(outcome: Outcome) -> bool:
    return outcome.text_digest not in (None, outcome.job.text_digest)


def next_interval(outcome: Outcome) -> int:
    """Return the seconds between visits: halved when the text has changed, doubled when not."""
    job = outcome.job
    kind = outcome.kind or job.kind
    if job.depth == 0:
        return HOUR
    if job.revisit_seconds is None or outcome.reason == Reason.ROBOTS:
        return HOUR if kind == Kind.FEED else DAY
    seconds = job.revisit_seconds // 2 if has_changed(outcome) else job.revisit_seconds * 2
    return min(max(seconds, HOUR), DAY if kind in (Kind.SITEMAP, Kind.FEED) else WEEK)


def seconds_to_next_visit(outcome: Outcome) -> float:
    job = outcome.job
    if outcome.wait_seconds is not None:
        return outcome.wait_seconds
    if job.depth == 0:
        return HOUR
    if outcome.ending == Ending.FAILED:
        return min(HOUR << min(job.failures, 8), WEEK)
    return min(next_interval(outcome) / min(job.site.weight / LOW_WEIGHT, 1), WEEK)
