"""When to come back to an address."""

from crawler.items import Disposition, FetchResult
from indexer.base.reasons import Reason
from indexer.ledger.frontier import UrlKind

HOUR = 3600
DAY = 24 * HOUR
WEEK = 7 * DAY
LOW_WEIGHT = 0.5
"""A site under this weight is revisited less often, in proportion."""


def next_interval(outcome: FetchResult) -> int:
    """Return the seconds between visits: halved when the text has changed, doubled when not."""
    job = outcome.job
    kind = outcome.kind or job.kind
    if job.depth == 0:
        return HOUR
    if job.revisit_seconds is None or outcome.reason == Reason.ROBOTS:
        return HOUR if kind == UrlKind.FEED else DAY
    seconds = job.revisit_seconds // 2 if outcome.has_changed else job.revisit_seconds * 2
    return min(max(seconds, HOUR), DAY if kind in (UrlKind.SITEMAP, UrlKind.FEED) else WEEK)


def seconds_to_next_visit(outcome: FetchResult) -> float:
    job = outcome.job
    if outcome.wait_seconds is not None:
        return outcome.wait_seconds
    if job.depth == 0:
        return HOUR
    if outcome.ending == Disposition.FAILED:
        return min(HOUR << min(job.failures, 8), WEEK)
    return min(next_interval(outcome) / min(job.site.weight / LOW_WEIGHT, 1), WEEK)
