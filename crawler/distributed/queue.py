"""The workers' common window on the ledger: a scrapy-redis scheduler for each host.

Redis says who takes which URL next. The claim in PostgreSQL is what counts, so whatever Redis
loses or repeats, no page is lost or fetched twice.
"""

import json
from typing import Any

from redis import Redis
from scrapy import Request, Spider
from scrapy_redis.dupefilter import RFPDupeFilter
from scrapy_redis.queue import PriorityQueue
from scrapy_redis.scheduler import Scheduler

from crawler.distributed.redis import plain_errors
from crawler.frontier.claims import Claims
from indexer.base.urls import authority_of

_KEPT_SECONDS = 3600  # an abandoned window goes by itself


class JsonQueue(PriorityQueue):  # type: ignore[misc]
    """Holds a URL and its id as JSON. Nothing read from Redis is ever run or fetched as it is."""

    def _encode_request(self, request: Request) -> str:
        # Padded, because Redis puts equal priorities in the order of their text.
        return json.dumps({"id": f"{request.meta['id']:010}", "url": request.url})

    def _decode_request(self, encoded_request: bytes) -> Request:
        entry = json.loads(encoded_request)
        return Request(entry["url"], meta={"id": int(entry["id"]), "verbatim_url": True})


class WindowFilter(RFPDupeFilter):  # type: ignore[misc]
    """Keeps a URL from being in the window twice. It forgets those that have left."""

    def request_fingerprint(self, request: Request) -> str:
        return str(request.meta["id"])

    def forget(self, ids: list[int]) -> None:
        self.server.srem(self.key, *ids)


class SharedPrefetcher:
    def __init__(self, redis: Redis, token: str, claims: Claims) -> None:
        self._redis = redis
        self._prefix = f"zhusou:{token}"
        self._claims = claims
        self._schedulers: dict[str, Scheduler] = {}

    def claim_best(self, wanted: dict[str, int]) -> list[Any]:
        """Top up each host's queue from the ledger, then take and claim its head."""
        with plain_errors():
            for url_id, url, priority in self._claims.peek(wanted):
                request = Request(url, meta={"id": url_id, "verbatim_url": True})
                request.priority = priority  # type: ignore[assignment]
                self._scheduler(authority_of(url)).enqueue_request(request)
            taken = {url_id: host for host in wanted for url_id in self._take(host, wanted[host])}
        rows = self._claims.claim_named(list(taken))
        self._claims.release([row.id for row in rows if row.host != taken[row.id]])
        return [row for row in rows if row.host == taken[row.id]]

    def _take(self, host: str, count: int) -> list[int]:
        scheduler = self._scheduler(host)
        ids: list[int] = []
        while len(ids) < count and (request := scheduler.next_request()):
            ids.append(request.meta["id"])
        if len(ids) < count:
            scheduler.df.clear()  # the queue is empty: whatever is left here, a dead worker left
        else:
            scheduler.df.forget(ids)
            for key in (scheduler.queue.key, scheduler.df.key):
                self._redis.expire(key, _KEPT_SECONDS)
        return ids

    def _scheduler(self, host: str) -> Scheduler:
        if host not in self._schedulers:
            key = f"{self._prefix}:{host}"
            scheduler = self._schedulers[host] = Scheduler(
                self._redis,
                persist=True,
                queue_key=f"{key}:requests",
                queue_cls=JsonQueue,
                dupefilter=WindowFilter(self._redis, f"{key}:dupefilter"),
                serializer=json,
            )
            scheduler.open(Spider("site"))
        return self._schedulers[host]
