"""The `site` spider's own components, and the settings that it cannot follow.

They take the place of Scrapy's base lists, so a user's own are added to them. Any other spider in
the project runs on Scrapy's components.
"""

import math
import os
import re
from collections.abc import Callable
from pathlib import Path

from scrapy.settings import BaseSettings, Settings
from scrapy.utils.misc import load_object

from crawler.downloader.tls import TlsContexts
from indexer.base.errors import ZhusouError

_CORE = {
    "SCHEDULER": "crawler.scheduler.LedgerScheduler",
    "DOWNLOADER": "crawler.downloader.core.PacedDownloader",
}
_DOWNLOADER_MIDDLEWARES = {
    "crawler.middlewares.robots.RobotsMiddleware": 100,
    "crawler.middlewares.login.LoginMiddleware": 300,
    "crawler.middlewares.retry.RetryMiddleware": 550,
}
_NEEDED = {
    "SPIDER_MIDDLEWARES": {
        "crawler.middlewares.pages.PageMiddleware": 970,
        "crawler.middlewares.dedup.DedupMiddleware": 990,
    },
    "ITEM_PIPELINES": {"crawler.pipelines.StoragePipeline": 1000},
    "EXTENSIONS": {"crawler.extensions.progress.Progress": 100},
}
_USERS_OWN = (
    "DOWNLOADER_MIDDLEWARES",
    "SPIDER_MIDDLEWARES",
    "ITEM_PIPELINES",
    "EXTENSIONS",
    "ADDONS",
)
_DEFAULTS = {
    "AUTOTHROTTLE_ENABLED": True,
    "CONCURRENT_ITEMS": 1,
    "LOG_FORMATTER": "crawler.extensions.progress.QuietLogFormatter",
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}

_NUMBERS: dict[str, Callable[[str], float]] = {
    "CLOSESPIDER_PAGECOUNT": int,
    "CLOSESPIDER_TIMEOUT": float,
    "CONCURRENT_REQUESTS": int,
    "CONCURRENT_REQUESTS_PER_DOMAIN": int,
    "DEPTH_LIMIT": int,
    "DOWNLOAD_DELAY": float,
    "DOWNLOAD_MAXSIZE": int,
    "DOWNLOAD_TIMEOUT": float,
    "REDIRECT_MAX_TIMES": int,
    "RETRY_TIMES": int,
    "URLLENGTH_LIMIT": int,
}
# Settings of the components that ours replace, each with what serves in their place.
_INAPPLICABLE = {
    r"JOBDIR.*|SCHEDULER_.*|DUPEFILTER_.*|REQUEST_FINGERPRINTER_CLASS": (
        "the queue and the known URLs are in the database, and every crawl resumes"
    ),
    r"DEPTH_PRIORITY|.*_PRIORITY_ADJUST": "choose an order: best, bfs or dfs",
    r"HTTPCACHE_.*": "pages are stored in the database, and revisits are conditional",
    r"HTTPAUTH_.*": "use `zhusou site add --login`",
    r"HTTPERROR_.*|RETRY_(?:HTTP_CODES|EXCEPTIONS|GIVE_UP.*)|DOWNLOAD_FAIL_ON_DATALOSS": (
        "each answer has a fixed meaning for its URL"
    ),
    r"REDIRECT_(?:ENABLED|HTTP_CODES)|METAREFRESH_.*": "a redirect's target is queued like a link",
    r"AUTOTHROTTLE_(?:DEBUG|MAX_DELAY|START_DELAY)|DOWNLOAD_(?:SLOTS|DELAY_JITTER)"
    r"|RANDOMIZE_DOWNLOAD_DELAY": "the pace follows DOWNLOAD_DELAY and AUTOTHROTTLE_ENABLED",
    r"REFERR?ER_.*": "the Referer is the linking page, unless that is internal",
    r"ROBOTSTXT_PARSER|COMPRESSION_.*|COOKIES_DEBUG|DNS.*|TWISTED_DNS_RESOLVER|DOWNLOADER_STATS"
    r"|DOWNLOADER_CLIENT(?:CONTEXTFACTORY|_TLS_(?:METHOD|VERBOSE_LOGGING))"
    r"|DOWNLOAD_(?:BIND_ADDRESS|WARNSIZE)|RESPONSE_.*|SCRAPER_SLOT_.*": (
        "it has a downloader of its own"
    ),
    r"TELNETCONSOLE_.*|REMOTE_CONTROL_.*": "it opens no port",
    r"LOGSTATS_INTERVAL|MEMDEBUG_ENABLED|DEPTH_STATS_VERBOSE": "it reports its own progress",
}
_NEVER_DONE = (
    "TELNETCONSOLE_ENABLED",
    "REMOTE_CONTROL_ENABLED",
    "RANDOMIZE_DOWNLOAD_DELAY",
    "DOWNLOADER_STATS",
)


def install_components(settings: BaseSettings) -> None:
    """Parts that only serve a user's own components or feeds are left out when there are none."""
    downloader, spider = dict(_DOWNLOADER_MIDDLEWARES), dict(_NEEDED["SPIDER_MIDDLEWARES"])
    spider["crawler.middlewares.traps.TrapMiddleware"] = 980
    extensions = {
        "scrapy.extensions.corestats.CoreStats": 0,
        "scrapy.extensions.closespider.CloseSpider": 0,
        **_NEEDED["EXTENSIONS"],
    }
    if is_extended(settings):
        downloader["crawler.middlewares.extending.TypedResponseMiddleware"] = 1000
        spider["crawler.middlewares.extending.LostPageMiddleware"] = 0
        extensions["scrapy.extensions.feedexport.FeedExporter"] = 0
    if settings.getint("MEMUSAGE_LIMIT_MB") or settings.getint("MEMUSAGE_WARNING_MB"):
        extensions["scrapy.extensions.memusage.MemoryUsage"] = 0
    handler = "crawler.downloader.http.HttpHandler"
    lists = {
        "DOWNLOAD_HANDLERS_BASE": {"http": handler, "https": handler},
        "DOWNLOADER_MIDDLEWARES_BASE": downloader,
        "SPIDER_MIDDLEWARES_BASE": spider,
        "ITEM_PIPELINES_BASE": _NEEDED["ITEM_PIPELINES"],
        "EXTENSIONS_BASE": extensions,
    }
    settings.setdict(lists, priority="spider")
    unset = {name: it for name, it in (_CORE | _DEFAULTS).items() if not settings.getpriority(name)}
    settings.setdict(unset, priority="project")


def is_extended(settings: BaseSettings) -> bool:
    return any(settings.getdict(name) for name in (*_USERS_OWN, "FEEDS"))


def check_settings(settings: Settings) -> None:
    """Refuse, by name, a setting that the `site` spider could only ignore or fail on."""
    for name, parse in _NUMBERS.items():
        _check_number(name, parse, settings[name])
    TlsContexts(settings)
    own = {name: _components(settings, name) for name in (*_USERS_OWN, "FEEDS")}
    for uri in own["FEEDS"]:
        _check_feed(str(uri))
    for name, needed in _NEEDED.items():
        if removed := [path for path in needed if own[name].get(path, 0) is None]:
            raise ZhusouError("%(name)s cannot remove %(path)s", name=name, path=removed[0])
    for name, path in _CORE.items():
        if (
            settings.getpriority(name)
            and load_object(path) not in _load(name, settings[name]).__mro__
        ):
            raise ZhusouError("%(name)s must be %(path)s or a subclass", name=name, path=path)
    stock, added = Settings(), str(own).upper()
    for name in [name for name in settings if settings.getpriority(name)]:
        if isinstance(stock[name], bool):
            _check_switch(settings, name)
        # A user who adds Scrapy's component for a setting has it applied.
        is_moot = name not in stock or f".{name.partition('_')[0]}." in added
        if is_moot or _asks_for_nothing(name, settings[name], stock[name]):
            continue
        for pattern, instead in _INAPPLICABLE.items():
            if re.fullmatch(pattern, name):
                message = "%(name)s does not apply to the site spider: %(instead)s"
                raise ZhusouError(message, name=name, instead=instead)


def _check_number(name: str, parse: Callable[[str], float], value: str) -> None:
    try:
        is_valid = 0 <= parse(value) < math.inf
    except ValueError:
        is_valid = False
    if not is_valid:
        kind = "a whole number" if parse is int else "a number"
        raise ZhusouError("%(name)s must be %(kind)s, 0 or more", name=name, kind=kind)


def _check_switch(settings: Settings, name: str) -> None:
    try:
        settings.getbool(name)
    except ValueError:
        raise ZhusouError("%(name)s must be True or False", name=name) from None


def _check_feed(uri: str) -> None:
    """Scrapy only logs that a file cannot be written, once for each item."""
    if re.match(r"\w+:", uri := uri.removeprefix("file://")):
        return
    path = Path(uri).absolute()
    nearest = next(each for each in (path, *path.parents) if os.path.exists(each))  # noqa: PTH110
    if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
        raise ZhusouError("FEEDS: cannot write to %(path)s", path=uri)


def _components(settings: BaseSettings, name: str) -> dict[object, object]:
    paths = settings.getdict(name)
    for path in paths if name != "FEEDS" else ():
        _load(name, path)
    return paths


def _load(name: str, path: str) -> type:
    try:
        loaded: type = load_object(path)
    except (ImportError, NameError, TypeError, ValueError) as error:
        raise ZhusouError(
            "%(name)s: cannot load %(path)s: %(error)s", name=name, path=path, error=error
        ) from None
    return loaded


def _asks_for_nothing(name: str, value: object, default: object) -> bool:
    """Tell whether a value is Scrapy's default or, for what is never done here, off."""
    spelt = str(value).lower()
    if name in _NEVER_DONE or default is False:
        return spelt in ("false", "0")
    return spelt in ("true", "1") if default is True else spelt == str(default).lower()
