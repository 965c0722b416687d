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


def next_interval(result: FetchResult) -> int:
    """Return the seconds between visits: halved when the page has changed, doubled when not."""
    task, seconds = result.task, result.task.revisit_seconds
    kind = result.kind or task.kind
    if seconds and task.priority == BEFORE_DUE and not result.has_changed:
        return seconds
    if _is_watched(result):
        if not seconds or not task.gained_at:
            return HOUR
        return min(max(seconds // 2 if result.has_gained else seconds * 2, BUSIEST_SECONDS), HOUR)
    if seconds is None or result.reason == Reason.ROBOTS:
        return HOUR if kind == UrlKind.FEED else DAY
    seconds = seconds // 2 if result.has_changed else seconds * 2
    return min(max(seconds, HOUR), DAY if kind in (UrlKind.SITEMAP, UrlKind.FEED) else WEEK)


def seconds_to_next_visit(result: FetchResult) -> float:
    task = result.task
    if result.wait_seconds is not None:
        return result.wait_seconds
    seconds: float = next_interval(result)
    if result.ending == Disposition.FAILED and task.depth > 0:
        seconds = HOUR << min(task.failures, 8)
    elif not _is_watched(result):
        seconds /= min(task.site.weight / LOW_WEIGHT, 1)
    return min(seconds, WEEK, HOUR * (task.site.revisit_hours or WEEK))


def _is_watched(result: FetchResult) -> bool:
    """Start pages and growing lists are where new pages first show."""
    task = result.task
    is_growing = task.gained_at is not None and result.at - task.gained_at < GROWING
    return task.depth == 0 or result.has_gained or (is_growing and not result.reason)
