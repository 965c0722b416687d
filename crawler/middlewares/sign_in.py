"""Signing in to one site, by a form, CAS or HTTP authentication, and staying signed in."""

import asyncio
import time
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qs, urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler.context import CrawlContext
from crawler.downloader.core import fetch_aside
from crawler.downloader.http import as_spelt, header, location_of
from crawler.downloader.site_session import SiteSession
from crawler.errors import FetchError
from crawler.responses.login_form import find_login_form
from crawler.responses.redirects import is_login
from crawler.responses.sign_out import is_sign_out
from indexer.base.messages import Message
from indexer.base.reasons import Reason
from indexer.base.urls import authority_of, normalise, origin_of
from indexer.extract.model.document import RawPage
from indexer.extract.model.packed import PackedDocument
from indexer.ledger.scope import Site
from indexer.ledger.sites.credentials import Credentials

REFUSED_SECONDS = 3600
"""A refused password is not tried again for this long, lest the account be locked."""
_UNREACHED_SECONDS = 30
_MAX_FRUITLESS = 2  # sign-ins that seemed to work, and opened no page
_MAX_STEPS = 10
_LOCKED = (401, 403)


class SignIn:
    def __init__(self, crawler: Crawler, site: Site, credentials: Credentials) -> None:
        self.session = SiteSession(site, credentials)
        self.last_good: str | None = None  # a page that this session has opened
        self._crawler = crawler
        self._site = site
        self._credentials = credentials
        self._lock = asyncio.Lock()
        self._is_signed_in = False
        self._failure: FetchError | None = None
        self._retry_at = 0.0
        self._fruitless = 0
        self._form_page: str | None = None
        self._form_title: str | None = None

    async def ensure(self) -> None:
        """Sign in, unless that has been done. Raise FetchError if it fails."""
        async with self._lock:
            if not self._is_signed_in:
                await self._sign_in()

    async def is_turned_away(self, response: Response) -> bool:
        """Tell whether an answer is a login, or the way to one, in place of a page."""
        if response.status in _LOCKED:
            return True
        if not (target := location_of(response)):
            if not (parsed := await self._parse(response)):
                return False
            if parsed.problem == Reason.LOGIN or self._has_the_form(response):
                return True
            target = parsed.refresh
        if not (url := normalise(target or "")) or not self.session.may_visit(url):
            return False
        is_gate = is_login(url) or is_sign_out(url) or _path(url) == self._form_page
        return is_gate or not self.session.is_own(url)

    async def recover(self, request: Request) -> Response | None:
        """Get a page that was refused, signing in again if need be.

        Return None if the session is shown to hold, so that the page is not for this account.
        """
        async with self._lock:
            if self._is_signed_in and (response := await self._open(request.url)):
                return response
            witness, has_ended = self.last_good, not self._is_signed_in
            if witness and not has_ended:
                has_ended = not await self._open(witness)
                if not has_ended and await self._needs_login(witness):
                    return None
            if has_ended or self._fruitless < _MAX_FRUITLESS or time.monotonic() > self._retry_at:
                await self._sign_in()
                if response := await self._open(request.url):
                    self._fruitless = 0
                    return response
                self._fruitless += 1
                self._retry_at = time.monotonic() + REFUSED_SECONDS
        raise FetchError(Reason.LOGIN_FAILED, Message("the page stays locked after signing in"))

    async def _sign_in(self) -> None:
        """Sign in afresh, apart from the session that waiting requests still use."""
        if self._failure and time.monotonic() < self._retry_at:
            raise self._failure.with_traceback(None)
        self._is_signed_in, self.last_good = False, None
        fresh = SiteSession(self._site, self._credentials)
        try:
            refusal, seconds = await self._submit(fresh), REFUSED_SECONDS
        except FetchError as error:
            refusal, seconds = error.detail or error.reason, _UNREACHED_SECONDS
        if refusal:
            self._failure = FetchError(Reason.LOGIN_FAILED, refusal, host_is_down=True)
            self._retry_at = time.monotonic() + seconds
            raise self._failure
        self._is_signed_in, self._failure = True, None
        self.session.adopt(fresh)

    async def _submit(self, session: SiteSession) -> str | None:
        """Give the password. Return why it was refused; raise FetchError if it was not sent."""
        refused = Message("the user or the password was refused")
        first = await self._fetch(self._site.login or "", session)
        page = await self._follow(first, session, meets_cas=True)
        form = find_login_form(_raw(page))
        is_form_page = form and page.status == 200 and await self.is_turned_away(page)
        if session.was_challenged and not is_form_page:
            return refused if page.status == 401 else None
        if form is None:
            raise _unsent(page)
        action = as_spelt(form.action)
        if not action or not session.may_have_password(action):
            detail = Message("its form would send the password to %(url)s", url=_path(form.action))
            raise FetchError(Reason.LOGIN_FAILED, detail)
        self._form_page, self._form_title = _path(page.url), form.title
        session.answers_challenges = session.was_challenged
        headers = {
            "Content-Type": "application/x-www-form-urlencoded",
            "Origin": origin_of(page.url),
            "Referer": page.url,
        }
        body = form.filled(self._credentials.user, self._credentials.password)
        try:
            posted = await self._fetch(
                action, session, method="POST", body=body, headers=headers, dont_retry=True
            )
        except FetchError as error:
            if error.http_status is None:
                raise
            return error.detail
        landed = posted
        with suppress(FetchError):  # a broken welcome page is no reason to send the password again
            landed = await self._follow(posted, session)
        if posted.status >= 400 or landed.status == 401:
            return refused
        is_back = landed is posted or _path(landed.url) == self._form_page
        is_asked = find_login_form(_raw(landed)) and (is_back or await self.is_turned_away(landed))
        return refused if is_asked else None

    async def _open(self, url: str) -> Response | None:
        """Fetch a page, by way of a single sign-on's ticket if it wants one; None if refused."""
        response = await self._fetch(url, self.session)
        if not await self.is_turned_away(response):
            return response
        landed = await self._follow(response, self.session)
        if landed is response or await self.is_turned_away(landed):
            return None
        response = await self._fetch(url, self.session)
        return None if await self.is_turned_away(response) else response

    async def _needs_login(self, url: str) -> bool:
        stranger = SiteSession(self._site, self._credentials)
        stranger.answers_challenges = False
        return await self.is_turned_away(await self._fetch(url, stranger))

    async def _follow(
        self, response: Response, session: SiteSession, *, meets_cas: bool = False
    ) -> Response:
        """Follow redirects while they stay on the site and its login host."""
        for _ in range(_MAX_STEPS):
            target = location_of(response)
            if not target and (parsed := await self._parse(response)):
                target = parsed.refresh
            if not (url := as_spelt(target or "")):
                break
            # A CAS client names its server, and itself as the `service` to come back to.
            service = normalise(parse_qs(urlsplit(url).query).get("service", [""])[0])
            if meets_cas and service and session.is_own(service) and not session.is_own(url):
                session.login_hosts.add(authority_of(url))
            if not session.may_visit(url) or (session is self.session and is_sign_out(url)):
                break
            response = await self._fetch(url, session)
        return response

    async def _fetch(self, url: str, session: SiteSession, **options: Any) -> Response:
        """The operator asked for this login, which robots.txt usually bars to crawlers."""
        return await fetch_aside(
            self._crawler, url, self._site, session=session, dont_obey_robotstxt=True, **options
        )

    async def _parse(self, response: Response) -> PackedDocument | None:
        page = _raw(response)
        if response.status != 200 or "html" not in page.content_type.lower():
            return None
        return await asyncio.wrap_future(CrawlContext.of(self._crawler).parsers.submit(page, None))

    def _has_the_form(self, response: Response) -> bool:
        """A login box in the margin of a page with its own title does not count."""
        form = find_login_form(_raw(response)) if b"password" in response.body.lower() else None
        return form is not None and form.title == self._form_title


def _unsent(page: Response) -> FetchError:
    if target := location_of(page):
        detail = Message("the login page leads to %(url)s; give that URL", url=_path(target))
    elif page.status == 200:
        detail = Message("the login page has no form that asks for a password")
    else:
        detail = Message("the login page answers HTTP %(status)s", status=str(page.status))
    return FetchError(Reason.LOGIN_FAILED, detail)


def _raw(response: Response) -> RawPage:
    return RawPage(response.url, response.body, header(response, "Content-Type"))


def _path(url: str) -> str:
    """Return a URL without the query and parameters, where tickets and session ids go."""
    return url.partition("?")[0].partition(";")[0]
