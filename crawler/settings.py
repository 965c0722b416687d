"""Scrapy's settings. `-s NAME=VALUE` overrides any of them."""

import os

BOT_NAME = "zhusou"
SPIDER_MODULES = ["crawler.spiders"]
COMMANDS_MODULE = "crawler.commands"

# Manners.
USER_AGENT = "Mozilla/5.0 (compatible; Zhusou/0.2; site search)"
ROBOTSTXT_OBEY = True
ROBOTSTXT_USER_AGENT = "Zhusou"
CONCURRENT_REQUESTS = 32
CONCURRENT_REQUESTS_PER_DOMAIN = 2  # for each server address, however many hosts it carries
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

# Your own components are added to those of the `site` spider, which are in crawler/components.py.
DOWNLOADER_MIDDLEWARES: dict[str, int] = {}
SPIDER_MIDDLEWARES: dict[str, int] = {}
ITEM_PIPELINES: dict[str, int] = {}

FEED_MODE = "append"
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False
LOG_LEVEL = "WARNING"
LOG_VERSIONS: list[str] = []
