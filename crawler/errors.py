"""Why a request gave no response."""

from scrapy.exceptions import IgnoreRequest

from indexer.base.reasons import Reason


class FetchError(IgnoreRequest):
    """The request failed, which says nothing about the page."""

    def __init__(
        self,
        reason: Reason,
        detail: str | None = None,
        *,
        http_status: int | None = None,
        wait_seconds: float | None = None,
        host_is_down: bool = False,
    ) -> None:
        super().__init__(f"{reason} ({detail})" if detail else reason)
        self.reason = reason
        self.detail = detail
        self.http_status = http_status
        self.wait_seconds = wait_seconds
        self.host_is_down = host_is_down


class BarredError(FetchError):
    """A rule or a limit bars the page."""


class ReleasedError(IgnoreRequest):
    """The request was given up because the crawl is stopping or its host is resting."""
