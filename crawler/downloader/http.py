"""The download handler: one HTTP request, to the addresses that were checked, within limits."""

import asyncio
import re
import socket
import ssl
import time
from contextvars import ContextVar
from typing import Any, NamedTuple
from urllib.parse import quote, urljoin

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.http import HttpProcessingError
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from yarl import URL

from crawler.downloader.causes import certificate_cause, connection_cause
from crawler.downloader.lenient import MendedResponse
from crawler.downloader.session import Session
from crawler.downloader.tls import UNKNOWN_ISSUER, CertificateSeen, UnknownIssuerError
from crawler.errors import BarredError, FetchError
from indexer.base.content_encoding import decode_content
from indexer.base.messages import Message, byte_size, duration
from indexer.base.reasons import Reason
from indexer.base.urls import authority_of, normalise, origin_of

CONNECT_SECONDS = 15
SLOWEST_BYTES_PER_SECOND = 100_000
"""A body of declared length earns a second more for each time that this much of it arrives."""
MAX_HEADER_BYTES = 32_768
MAX_HEADERS = 512
_NO_LIMIT = 2**31 - 2
_MEDIA = ("image/", "video/", "audio/", "font/")

_addresses: ContextVar[list[str]] = ContextVar("addresses")


class Route(NamedTuple):
    """How the downloader has decided that a request is to go."""

    addresses: list[str]  # of its proxy, if it has one
    proxy: URL | None
    tls: ssl.SSLContext | None
    session: Session | None
    deadline: asyncio.Timeout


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
    """Follows the `Route` in a request's `meta`. Bodies come with their content encoding undone.

    Scrapy's own aiohttp handler cannot be told which addresses to connect to, nor whom to trust.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._settings = crawler.settings
        self._max_size = crawler.settings.getint("DOWNLOAD_MAXSIZE")
        self._client = self._new_client(mends=False)
        self._mending_client = self._new_client(mends=True)
        self._untidy_hosts: set[str] = set()

    async def download_request(self, request: Request) -> Response:
        try:
            return await self._download(request)
        except (aiohttp.ClientError, HttpProcessingError, ValueError) as error:
            raise _fetch_error(error, request.meta["route"].proxy) from None

    async def close(self) -> None:
        await self._client.close()
        await self._mending_client.close()

    def _new_client(self, *, mends: bool) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                resolver=_PinnedResolver(), use_dns_cache=False, limit=0, force_close=mends
            ),
            response_class=MendedResponse if mends else aiohttp.ClientResponse,
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={
                **self._settings.getdict("DEFAULT_REQUEST_HEADERS"),
                "User-Agent": self._settings["USER_AGENT"],
                "Accept-Encoding": "gzip, deflate",
            },
            auto_decompress=False,
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=CONNECT_SECONDS),
            max_field_size=MAX_HEADER_BYTES,
            max_headers=MAX_HEADERS,
        )

    async def _download(self, request: Request) -> Response:
        meta = request.meta
        started = time.monotonic()
        async with await self._send(request, meta["route"]) as answer:
            meta["download_latency"] = time.monotonic() - started
            if answer.status == 407 and meta["route"].proxy:
                raise _proxy_error(meta["route"].proxy, "HTTP 407")
            is_media = answer.headers.get("Content-Type", "").lower().startswith(_MEDIA)
            is_wanted = "Content-Disposition" in answer.headers or (
                "task" in meta and meta["task"].found_by == "picture"
            )
            if is_media and answer.status == 200 and not is_wanted:
                raise BarredError(Reason.UNSUPPORTED, answer.content_type, http_status=200)
            body = await self._read(answer, meta)
        status = 200 if _is_whole_range(answer) else answer.status
        return Response(request.url, status, Headers(answer.raw_headers), body)

    async def _send(self, request: Request, route: Route) -> aiohttp.ClientResponse:
        _addresses.set(route.addresses)
        host = authority_of(request.url)
        is_untidy = host in self._untidy_hosts
        try:
            return await (self._mending_client if is_untidy else self._client).request(
                request.method,
                URL(request.url, encoded=True),
                data=request.body or None,
                headers={
                    name.decode(): values[0].decode()
                    for name, values in request.headers.items()
                    if values
                },
                allow_redirects=False,
                ssl=route.tls or True,
                proxy=route.proxy,
                middlewares=[route.session] if route.session else None,
            )
        except aiohttp.ClientResponseError as error:
            if is_untidy or isinstance(error, aiohttp.ClientHttpProxyError):
                raise
        self._untidy_hosts.add(host)
        return await self._send(request, route)

    async def _read(self, answer: aiohttp.ClientResponse, meta: dict[str, Any]) -> bytes:
        """Return the body, or its first `cut_at` bytes if `meta` asks for no more."""
        cut_at, deadline = meta.get("cut_at"), meta["route"].deadline
        limit = cut_at or meta.get("download_maxsize", self._max_size) or _NO_LIMIT
        chunks: list[bytes] = []
        size, declared = 0, 0 if cut_at else answer.content_length or 0
        while max(size, declared) <= limit and (chunk := await answer.content.readany()):
            chunks.append(chunk)
            size += len(chunk)
            if size < declared and not deadline.expired():
                deadline.reschedule((deadline.when() or 0) + len(chunk) / SLOWEST_BYTES_PER_SECOND)
        encoding = ", ".join(answer.headers.getall("Content-Encoding", ()))
        body = decode_content(b"".join(chunks), encoding, limit + 1)
        if cut_at or max(size, declared, len(body)) <= limit:
            return body[:limit]
        error = BarredError if answer.status == 200 else FetchError
        raise error(Reason.TOO_LARGE, byte_size(limit), http_status=answer.status)


def _is_whole_range(answer: aiohttp.ClientResponse) -> bool:
    """Some file servers answer 206 to a request that asked for no range."""
    if answer.status != 206:
        return False
    found = re.fullmatch(r"bytes[ =]0-(\d+)/(\d+)", answer.headers.get("Content-Range", ""))
    return found is not None and int(found[1]) + 1 >= int(found[2])


def _fetch_error(error: Exception, proxy: URL | None) -> Exception:
    if proxy and isinstance(error, aiohttp.ClientHttpProxyError):
        if error.status >= 500:
            return FetchError(
                Reason.NO_CONNECTION,
                Message("the proxy answers HTTP %(status)s", status=str(error.status)),
            )
        return _proxy_error(proxy, f"HTTP {error.status}")
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        if isinstance(error.certificate_error, CertificateSeen):
            return error.certificate_error
        cause = certificate_cause(error.certificate_error)
        if getattr(error.certificate_error, "verify_code", None) in UNKNOWN_ISSUER:
            return UnknownIssuerError(cause)
        return FetchError(Reason.CERTIFICATE, cause, host_is_down=True)
    if isinstance(error, aiohttp.ConnectionTimeoutError):
        return FetchError(
            Reason.NO_CONNECTION, Message("no answer in %(time)s", time=duration(CONNECT_SECONDS))
        )
    if isinstance(error, aiohttp.ClientSSLError):
        cause = str(getattr(error.os_error, "reason", None) or connection_cause(error.os_error))
        return FetchError(Reason.TLS, cause.lower().replace("_", " "))
    if isinstance(error, aiohttp.ClientConnectorError):
        cause = connection_cause(error.os_error)
        if proxy and isinstance(error, aiohttp.ClientProxyConnectionError):
            return _proxy_error(proxy, cause)
        return FetchError(Reason.NO_CONNECTION, cause)
    return FetchError(Reason.BAD_ANSWER, connection_cause(error))


def _proxy_error(proxy: URL, cause: str) -> FetchError:
    detail = Message("%(name)s: %(cause)s", name=proxy.host_port_subcomponent, cause=cause)
    return FetchError(Reason.PROXY, detail, host_is_down=True)


def header(response: Response, name: str) -> str:
    """Return a header's values, one to a line, with each byte as one character."""
    return b"\n".join(response.headers.getlist(name)).replace(b"\0", b"").decode("latin-1")


_STATUSES = (301, 302, 303, 307, 308)
_URL_CHARACTERS = "%/:?#[]@!$&'()*+,;=~"


def location_of(response: Response) -> str | None:
    """Return where a response redirects, as the server spelt it."""
    location = response.headers.get("Location") if response.status in _STATUSES else None
    if not location:
        return None
    try:
        return urljoin(response.url, quote(location.strip(), _URL_CHARACTERS))
    except ValueError:
        return None


def as_spelt(location: str) -> str | None:
    """Return a URL to fetch once: checked like any other, but with its ticket or session id."""
    if (url := normalise(location)) is None:
        return None
    spelt = quote(location.partition("#")[0], _URL_CHARACTERS)
    return spelt if spelt.startswith(f"{origin_of(url)}/") else url
