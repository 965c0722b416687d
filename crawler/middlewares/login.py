"""Giving a site's requests its proxy, its headers and its signed-in session."""

import math
from typing import NamedTuple, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from sqlalchemy import Connection

from crawler.context import CrawlContext
from crawler.errors import BarredError, FetchError
from crawler.items import CrawlTask
from crawler.middlewares.sign_in import SignIn
from crawler.responses.sign_out import is_sign_out
from crawler.ttl_cache import AsyncTtlCache
from indexer.base.reasons import Reason
from indexer.ledger.scope import Site
from indexer.ledger.sites.credentials import Credentials, load_credentials


class _Access(NamedTuple):
    proxy: str
    sign_in: SignIn


class LoginMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._crawl = CrawlContext.of(crawler)
        self._accesses = AsyncTtlCache[_Access](lambda _: math.inf)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        meta = request.meta
        site: Site = meta["site"]
        if not (site.has_credentials or site.proxy):
            return
        key = site.id, site.renewed_at, *site.scopes
        proxy, sign_in = await self._accesses.get(key, lambda: self._load(site))
        if proxy:
            meta.setdefault("proxy", proxy)
        if "session" in meta or not site.has_credentials:
            return
        if is_sign_out(request.url, meta["task"].anchor if "task" in meta else ""):
            raise BarredError(Reason.SIGN_OUT)
        if site.login:
            await sign_in.ensure()
            meta["sign_in"] = sign_in
        meta["session"] = sign_in.session

    async def process_response(self, request: Request, response: Response) -> Response:
        sign_in: SignIn | None = request.meta.get("sign_in")
        task: CrawlTask | None = request.meta.get("task")
        if sign_in is None or task is None or task.found_by == "guess":
            return response
        if not await sign_in.is_turned_away(response):
            if response.status in (200, 304):
                sign_in.last_good = request.url
            return response
        try:
            recovered = await sign_in.recover(request)
        except FetchError as error:
            is_only_locked = error.reason == Reason.LOGIN_FAILED and not error.host_is_down
            if task.is_stored or task.depth == 0 or not is_only_locked:
                raise
            recovered = None
        if recovered:
            return recovered.replace(request=request)
        if response.status == 403:
            return response
        raise BarredError(Reason.LOGIN, http_status=response.status)

    async def _load(self, site: Site) -> _Access:
        credentials = await self._crawl.ask(_read_credentials, self._crawl.session.conn, site.id)
        return _Access(credentials.proxy, SignIn(self._crawler, site, credentials))


def _read_credentials(conn: Connection, site_id: int) -> Credentials:
    with conn.begin():
        return load_credentials(conn, site_id)
