"""The download handler: one HTTP request, to the addresses that were checked, within limits."""

import asyncio
import os
import socket
import ssl
import time
from contextvars import ContextVar
from functools import lru_cache
from urllib.parse import quote, urljoin

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from yarl import URL

from crawler.errors import BarredError, FetchError
from indexer.base.reasons import Reason

CONNECT_SECONDS = 15
SLOWEST_BYTES_PER_SECOND = 100_000
"""A body of declared length earns a second more for each time that this much of it arrives."""
MAX_HEADER_BYTES = 32_768
_MEDIA = ("image/", "video/", "audio/", "font/")

_addresses: ContextVar[list[str]] = ContextVar("addresses")


class _PinnedResolver(AbstractResolver):
    """Asks no name server, so a name cannot change between its check and the connection."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in _addresses.get()
        ]

    async def close(self) -> None:
        pass


class HttpHandler(BaseDownloadHandler):
    """Serves http and https. Bodies come out with their content encoding undone."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        self._max_size = settings.getint("DOWNLOAD_MAXSIZE") or float("inf")
        self._verifies = settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        cookies = aiohttp.CookieJar(unsafe=True, quote_cookie=False)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                resolver=_PinnedResolver(), use_dns_cache=False, limit=0
            ),
            cookie_jar=cookies if settings.getbool("COOKIES_ENABLED") else aiohttp.DummyCookieJar(),
            headers={
                **settings.getdict("DEFAULT_REQUEST_HEADERS"),
                "User-Agent": settings["USER_AGENT"],
                "Accept-Encoding": "gzip, deflate",
            },
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=CONNECT_SECONDS),
            max_field_size=MAX_HEADER_BYTES,
        )

    async def download_request(self, request: Request) -> Response:
        try:
            return await self._download(request)
        except aiohttp.ClientConnectorCertificateError as error:
            cause = getattr(error.certificate_error, "verify_message", None)
            raise FetchError(Reason.CERTIFICATE, cause, host_is_down=True) from None
        except aiohttp.ConnectionTimeoutError:
            raise FetchError(
                Reason.NO_CONNECTION, f"no answer in {CONNECT_SECONDS} seconds"
            ) from None
        except aiohttp.ClientSSLError as error:
            raise FetchError(Reason.NO_CONNECTION, _cause(error.os_error)) from None
        except aiohttp.ClientConnectorError as error:
            cause = os.strerror(error.errno) if error.errno else _cause(error.os_error)
            raise FetchError(Reason.NO_CONNECTION, cause) from None
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, ValueError) as error:
            raise FetchError(Reason.BAD_ANSWER, _cause(error)) from None

    async def close(self) -> None:
        await self._session.close()

    async def _download(self, request: Request) -> Response:
        meta = request.meta
        _addresses.set(meta["addresses"])
        is_verified = self._verifies and request.url.startswith("https")
        started = time.monotonic()
        async with self._session.request(
            request.method,
            URL(request.url, encoded=True),
            data=request.body or None,
            headers={name.decode(): values[0].decode() for name, values in request.headers.items()},
            allow_redirects=False,
            ssl=_trusting(meta["site"].certificate) if is_verified else False,
        ) as answer:
            meta["download_latency"] = time.monotonic() - started
            is_media = answer.headers.get("Content-Type", "").lower().startswith(_MEDIA)
            if is_media and answer.status == 200 and "Content-Disposition" not in answer.headers:
                raise BarredError(Reason.UNSUPPORTED, answer.content_type, http_status=200)
            body = await self._read(answer, meta["deadline"], meta.get("cut_at"))
        return Response(request.url, answer.status, Headers(answer.raw_headers), body)

    async def _read(
        self, answer: aiohttp.ClientResponse, deadline: asyncio.Timeout, cut_at: int | None
    ) -> bytes:
        chunks: list[bytes] = []
        size, declared = 0, answer.content_length or 0
        while cut_at or max(size, declared) <= self._max_size:
            chunk = await answer.content.readany()
            chunks.append(chunk)
            size += len(chunk)
            if not chunk or (cut_at and size >= cut_at):
                return b"".join(chunks)[:cut_at]
            if size < declared and not deadline.expired():
                deadline.reschedule((deadline.when() or 0) + len(chunk) / SLOWEST_BYTES_PER_SECOND)
        limit = f"{self._max_size:,} bytes"
        error = BarredError if answer.status == 200 else FetchError
        raise error(Reason.TOO_LARGE, limit, http_status=answer.status)


def header(response: Response, name: str) -> str:
    """Return a header's values, one to a line, with each byte as one character."""
    return b"\n".join(response.headers.getlist(name)).replace(b"\0", b"").decode("latin-1")


@lru_cache(maxsize=256)
def _trusting(certificate: str | None) -> ssl.SSLContext:
    """Return a context that trusts the system's authorities, and a site's own if it has one."""
    context = ssl.create_default_context()
    if certificate:
        context.load_verify_locations(cadata=certificate)
        context.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def _cause(error: BaseException) -> str:
    said = getattr(error, "message", None)
    text = said if isinstance(said, str) else str(error)
    return ascii(" ".join(text.split())[:200])[1:-1] or type(error).__name__


_STATUSES = (301, 302, 303, 307, 308)


def location_of(response: Response) -> str | None:
    """Return where a response redirects, as the server spelt it."""
    location = response.headers.get("Location") if response.status in _STATUSES else None
    if not location:
        return None
    try:
        return urljoin(response.url, quote(location.strip(), "%/:?#[]@!$&'()*+,;=~"))
    except ValueError:
        return None
