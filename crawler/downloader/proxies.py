"""Which proxy a request goes through."""

from functools import lru_cache
from urllib.request import getproxies

from scrapy import Request
from scrapy.settings import Settings
from yarl import URL

from crawler.errors import FetchError
from indexer.base.errors import ZhusouError
from indexer.base.reasons import Reason
from indexer.base.urls import origin_of, parse_proxy


class Proxies:
    def __init__(self, settings: Settings) -> None:
        is_named = bool(getproxies().keys() & {"http", "https", "all"})
        self._reads_environment = is_named and settings.getbool("HTTPPROXY_ENABLED")

    def proxy_for(self, request: Request) -> URL | None:
        """`meta["proxy"]` decides, even if it is None; else `http_proxy` and its kin do."""
        if "proxy" in request.meta or not self._reads_environment:
            named = request.meta.get("proxy")
        else:
            named = _from_environment(origin_of(request.url))
        try:
            return URL(parse_proxy(named)) if named else None
        except ZhusouError as error:
            raise FetchError(Reason.PROXY, str(error), host_is_down=True) from None


@lru_cache(maxsize=4096)
def _from_environment(origin: str) -> str | None:
    from requests.utils import get_environ_proxies, select_proxy

    proxy: str | None = select_proxy(origin, get_environ_proxies(origin))
    return proxy
