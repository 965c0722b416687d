"""/healthz and /metrics. Every figure comes from the database, so any worker gives the same."""

from collections.abc import Iterator
from itertools import accumulate

from flask import Blueprint, Response, abort
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from indexer.admin.reports.status import load_status
from indexer.base.messages import Message
from indexer.store.sql import run
from webapp.core.failures import DATABASE_FAILURES, RETRY_AFTER, UNAVAILABLE
from webapp.core.query_log import LATENCY_COUNTERS
from webapp.core.services import current_visitor, services, transaction

pages = Blueprint("monitoring", __name__)


@pages.get("/healthz")
def health() -> ResponseReturnValue:
    try:
        services().searcher.page_count(current_visitor().insider)
        with transaction() as conn:
            run(conn, "SELECT")
    except DATABASE_FAILURES:
        return {"error": UNAVAILABLE}, 503, [RETRY_AFTER]
    return {"status": "ok"}


@pages.get("/metrics")
def metrics() -> Response:
    if not current_visitor().monitor:
        abort(403, Message("Only the networks in web.metrics_networks may read the metrics."))
    services().query_log.flush()
    return Response(generate_latest(_Figures()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Figures(Collector):
    def collect(self) -> Iterator[Metric]:
        with transaction() as conn:
            counted = {row.name: row.value for row in run(conn, "SELECT * FROM counters")}
            status = load_status(conn)

        within = list(accumulate(counted.get(name, 0) for name in LATENCY_COUNTERS.values()))
        bounds = [str(ms / 1000).replace("inf", "+Inf") for ms in LATENCY_COUNTERS]
        yield HistogramMetricFamily(
            "zhusou_search_seconds",
            "Time to answer a search.",
            buckets=list(zip(bounds, within, strict=True)),
            sum_value=counted.get("search ms", 0) / 1000,
        )
        for name, about, value in [
            ("searches", "Searches answered.", within[-1]),
            ("empty_searches", "Searches with no result.", counted.get("empty searches", 0)),
            ("clicks", "Clicks on results.", counted.get("clicks", 0)),
        ]:
            yield CounterMetricFamily(f"zhusou_{name}", about, value)
        for name, about, value in [
            ("pages", "Searchable pages.", status.pages),
            ("queue", "Addresses to fetch now.", status.queue),
            ("backlog", "Stored pages that wait to be indexed.", status.backlog),
            ("crawling", "1 while a crawl is under way.", status.crawling),
            ("flagged_sites", "Sites in trouble.", sum(site.flagged for site in status.sites)),
            ("database_bytes", "Size of the database.", status.sizes["database"]),
        ]:
            yield GaugeMetricFamily(f"zhusou_{name}", about, value)
        urls = GaugeMetricFamily("zhusou_urls", "Known addresses.", labels=["state"])
        for state, count in status.states.items():
            urls.add_metric([state], count)
        yield urls
