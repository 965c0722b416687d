"""The cookies that a run of requests carries along."""

from contextlib import suppress
from http.cookies import CookieError

from aiohttp import ClientHandlerType, ClientRequest, ClientResponse, CookieJar
from scrapy import Request
from yarl import URL


class Session:
    """An aiohttp client middleware. A request names its own in `meta["session"]`, if any."""

    def __init__(self) -> None:
        self._jar = CookieJar(unsafe=True, quote_cookie=False)

    def take_cookies(self, request: Request) -> None:
        """Keep `Request.cookies` for its host, as Scrapy's own middleware does."""
        given = request.cookies
        pairs = (
            given.items() if isinstance(given, dict) else [(c["name"], c["value"]) for c in given]
        )
        cookies = {_text(name): _text(value) for name, value in pairs}
        self._jar.update_cookies(cookies, URL(request.url).origin())

    async def __call__(self, request: ClientRequest, send: ClientHandlerType) -> ClientResponse:
        jar = self._jar  # a late answer's cookies must not reach a newer login's jar
        if kept := jar.filter_cookies(request.url):
            given = map(str.strip, request.headers.get("Cookie", "").split(";"))
            pairs = [pair for pair in given if pair and pair.partition("=")[0] not in kept]
            pairs += (f"{name}={cookie.value}" for name, cookie in kept.items())
            request.headers["Cookie"] = "; ".join(pairs)
        response = await send(request)
        if lines := response.headers.getall("Set-Cookie", ()):
            jar.update_cookies_from_headers(lines, request.url)
            if any('"' in line for line in lines):
                _restore_quotes(jar, response)
        return response


def _restore_quotes(jar: CookieJar, response: ClientResponse) -> None:
    """Browsers send a quoted value back with its quotes, which the jar takes off."""
    for name, cookie in response.cookies.items():
        with suppress(CookieError):
            cookie.set(name, cookie.coded_value, cookie.coded_value)
            jar.update_cookies({name: cookie}, response.url)


def _text(value: object) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)
