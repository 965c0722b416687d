"""Scrapy's settings. `-s NAME=VALUE` overrides any of them."""

import os

BOT_NAME = "zhusou"
SPIDER_MODULES = ["crawler.spiders"]
COMMANDS_MODULE = "crawler.commands"

# Manners.
USER_AGENT = "Mozilla/5.0 (compatible; Zhusou/0.1; site search)"
ROBOTSTXT_OBEY = True
ROBOTSTXT_USER_AGENT = "Zhusou"
CONCURRENT_REQUESTS = 32
CONCURRENT_REQUESTS_PER_DOMAIN = 2  # for each server address, however many hosts it carries
AUTOTHROTTLE_ENABLED = True
DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8",
}

# Limits.
DOWNLOAD_MAXSIZE = 50 << 20
DOWNLOAD_TIMEOUT = 30
DOWNLOAD_VERIFY_CERTIFICATES = True
REDIRECT_MAX_TIMES = 10

REDIS_URL = os.environ.get("ZHUSOU_REDIS_URL", "").strip() or None
CHROMIUM_PATH = os.environ.get("ZHUSOU_CHROMIUM")

# Components. Scrapy's own lists are emptied: they open ports, read files and cost time.
SCHEDULER = "crawler.scheduler.LedgerScheduler"
DOWNLOADER = "crawler.downloader.core.PacedDownloader"
DOWNLOAD_HANDLERS_BASE = dict.fromkeys(["http", "https"], "crawler.downloader.http.HttpHandler")
DOWNLOADER_MIDDLEWARES_BASE: dict[str, int] = {}
DOWNLOADER_MIDDLEWARES = {
    "crawler.middlewares.robots.RobotsMiddleware": 100,
    "crawler.middlewares.retry.RetryMiddleware": 550,
}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}
SPIDER_MIDDLEWARES = {
    "crawler.middlewares.traps.TrapMiddleware": 400,
    "crawler.middlewares.dedup.DedupMiddleware": 500,
}
ITEM_PIPELINES = {"crawler.pipelines.StoragePipeline": 900}
EXTENSIONS_BASE = {
    "scrapy.extensions.corestats.CoreStats": 0,
    "scrapy.extensions.closespider.CloseSpider": 0,
    "crawler.extensions.progress.Progress": 100,
}
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
CONCURRENT_ITEMS = 1
WARN_ON_GENERATOR_RETURN_VALUE = False

LOG_LEVEL = "WARNING"
LOG_VERSIONS: list[str] = []
LOG_FORMATTER = "crawler.extensions.progress.QuietLogFormatter"
