"""When to come back to a URL."""

from datetime import timedelta

from crawler.items import Disposition, FetchResult
from indexer.base.reasons import Reason
from indexer.ledger.frontier import FIRST, UrlKind

HOUR = 3600
DAY = 24 * HOUR
WEEK = 7 * DAY
BUSIEST_SECONDS = 600
GROWING = timedelta(days=30)
"""A list is revisited at least hourly for this long after it last gained a link."""
BEFORE_DUE = 2 * FIRST
"""The priority of a page that is visited for another's sake. That it is unchanged is no news."""
LOW_WEIGHT = 0.5
"""A site under this weight is revisited less often, in proportion."""


def next_interval(outcome: FetchResult) -> int:
    """Return the seconds between visits: halved when the page has changed, doubled when not."""
    job, seconds = outcome.job, outcome.job.revisit_seconds
    kind = outcome.kind or job.kind
    if seconds and job.priority == BEFORE_DUE and not outcome.has_changed:
        return seconds
    if _is_watched(outcome):
        if not seconds or not job.gained_at:
            return HOUR
        return min(max(seconds // 2 if outcome.has_gained else seconds * 2, BUSIEST_SECONDS), HOUR)
    if seconds is None or outcome.reason == Reason.ROBOTS:
        return HOUR if kind == UrlKind.FEED else DAY
    seconds = seconds // 2 if outcome.has_changed else seconds * 2
    return min(max(seconds, HOUR), DAY if kind in (UrlKind.SITEMAP, UrlKind.FEED) else WEEK)


def seconds_to_next_visit(outcome: FetchResult) -> float:
    job = outcome.job
    if outcome.wait_seconds is not None:
        return outcome.wait_seconds
    seconds: float = next_interval(outcome)
    if outcome.ending == Disposition.FAILED and job.depth > 0:
        seconds = HOUR << min(job.failures, 8)
    elif not _is_watched(outcome):
        seconds /= min(job.site.weight / LOW_WEIGHT, 1)
    return min(seconds, WEEK, HOUR * (job.site.revisit_hours or WEEK))


def _is_watched(outcome: FetchResult) -> bool:
    """Start pages and growing lists are where new pages first show."""
    job = outcome.job
    is_growing = job.gained_at is not None and outcome.at - job.gained_at < GROWING
    return job.depth == 0 or outcome.has_gained or (is_growing and not outcome.reason)
