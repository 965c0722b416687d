"""The session of a site that has a login or headers: the one place that says where they go."""

import re
from base64 import b64encode

from aiohttp import ClientHandlerType, ClientRequest, ClientResponse, DigestAuthMiddleware

from crawler.downloader.session import Session
from indexer.base.urls import authority_of, origin_of
from indexer.ledger.scope import Scope, Site
from indexer.ledger.sites.credentials import Credentials

_BASIC = re.compile(r"(?:^|,)\s*basic(?:\s|$)", re.IGNORECASE)


class SiteSession(Session):
    """Its cookies serve no other site, even on the same host."""

    def __init__(self, site: Site, credentials: Credentials) -> None:
        super().__init__()
        self.login_hosts = {authority_of(site.login)} if site.login else set()
        self.answers_challenges = bool(site.login)
        self._site = site
        self._scope = Scope([site])
        self._credentials = credentials
        self._digests: dict[str, DigestAuthMiddleware] = {}  # by origin
        self._basic_origins: set[str] = set()

    @property
    def was_challenged(self) -> bool:
        return bool(self._digests or self._basic_origins)

    def is_own(self, url: str) -> bool:
        return self._scope.has_host(authority_of(url))

    def may_visit(self, url: str) -> bool:
        return self.is_own(url) or authority_of(url) in self.login_hosts

    def may_have_password(self, url: str) -> bool:
        return self.may_visit(url) and _is_as_safe(url, self._site.login or "")

    def adopt(self, signed_in: "SiteSession") -> None:
        """Go on with another session's state, in the requests that already wait too."""
        vars(self).update(vars(signed_in))

    async def __call__(self, request: ClientRequest, send: ClientHandlerType) -> ClientResponse:
        url, keep_cookies = str(request.url), super().__call__
        if self.is_own(url) and _is_as_safe(url, self._site.starts[0]):
            request.headers.update(self._credentials.headers)
        if not (self.answers_challenges and self.may_have_password(url)):
            return await keep_cookies(request, send)
        return await self._authenticated(request, lambda each: keep_cookies(each, send))

    async def _authenticated(
        self, request: ClientRequest, send: ClientHandlerType
    ) -> ClientResponse:
        origin, user = origin_of(str(request.url)), self._credentials.user
        if origin not in self._digests and origin not in self._basic_origins:
            response = await send(request)
            challenges = response.headers.getall("WWW-Authenticate", [""])
            if response.status == 401 and challenges[0].lower().startswith("digest "):
                self._digests[origin] = DigestAuthMiddleware(user, self._credentials.password)
            elif response.status == 401 and any(map(_BASIC.search, challenges)):
                self._basic_origins.add(origin)
            else:
                return response
            response.release()
        if origin in self._digests:
            return await self._digests[origin](request, send)
        token = b64encode(f"{user}:{self._credentials.password}".encode()).decode()
        request.headers["Authorization"] = f"Basic {token}"
        return await send(request)


def _is_as_safe(url: str, named: str) -> bool:
    """What the operator gave for https never goes in clear text."""
    return url.startswith("https") or not named.startswith("https")
