"""The one answer to "may this URL be fetched, and who may see its page?"."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Self

from sqlalchemy import Connection

from indexer.base.networks import is_private
from indexer.base.reasons import Reason
from indexer.base.urls import authority_of, host_of
from indexer.ledger.internal_marks import InternalMarks
from indexer.ledger.restrictions import Audience, load_restrictions
from indexer.ledger.scope import Refusal, Scope, Site
from indexer.ledger.takedowns import Takedowns
from indexer.store.sql import scalar

_REVISION = "SELECT revision FROM revisions"


class Policy:
    """The sites, takedowns, internal marks and restrictions, as of one moment.

    A page that is `barred` has no audience to ask about: the transaction that bars it erases it,
    and nothing stores it again.
    """

    def __init__(
        self,
        scope: Scope,
        takedowns: Takedowns = Takedowns(),  # noqa: B008
        internal_prefixes: Iterable[str] = (),
        restrictions: Mapping[int, Audience] = {},
        revision: int | None = None,
    ) -> None:
        self._revision = revision
        self.scope, self.takedowns, self.restrictions = scope, takedowns, restrictions
        marked = (
            prefix for site in scope.sites.values() if site.internal for prefix in site.scopes
        )
        self._marks = InternalMarks([*marked, *internal_prefixes])
        self._public_sites = {
            site.id: site.scopes
            for site in scope.sites.values()
            if not site.internal
            and not all(self._marks.cover(f"http://{scope}/") for scope in site.scopes)
        }

    @classmethod
    def load(cls, conn: Connection) -> Self:
        revision = scalar(conn, _REVISION)
        marks = load_marks(conn)
        return cls(Scope.load(conn), Takedowns.load(conn), marks, load_restrictions(conn), revision)

    def renewed(self, conn: Connection) -> Self:
        """Return today's policy, which costs one small query if it is still this one."""
        return self if scalar(conn, _REVISION) == self._revision else self.load(conn)

    def barred(self, url: str, site: Site | None = None) -> Refusal | None:
        """Return the takedown, or the exclusion of `site` or a site around it, that bars it."""
        if self.takedowns.covers(url):
            return Refusal(Reason.TAKEN_DOWN)
        if site and (refusal := site.exclusion(url)):
            return refusal
        if self.scope.has_exclusions:
            for outer in self.scope.covering(url):
                if outer is not site and (refusal := outer.exclusion(url)):
                    return refusal
        return None

    def refusal(
        self, url: str, site: Site, depth: int | None = None, *, is_page: bool = True
    ) -> Refusal | None:
        """Return why a URL may not be fetched for a site. Only pages need match an include rule."""
        return self.barred(url, site) or site.beyond_reach(url, depth, is_page=is_page)

    def audience(self, url: str, site_id: int | None, url_id: int | None = None) -> Audience:
        """Return who may see a page. `site_id` is the site that it was stored for, if any."""
        by_url = Audience.INSIDERS if self.is_internal(url, site_id) else Audience.EVERYONE
        return max(by_url, self.restrictions.get(url_id or 0, by_url))

    def is_internal(self, url: str, site_id: int | None) -> bool:
        host = authority_of(url)
        if (verdict := self.is_internal_on_host(host, site_id)) is not None:
            return verdict
        if not site_id and _is_private_host(host) and self.scope.site_of(url) is None:
            return True
        return self._marks.cover_path(url)

    def is_internal_on_host(self, host: str, site_id: int | None) -> bool | None:
        """Answer for all of a site's pages on a host; None if that depends on their paths."""
        if (site_id and site_id not in self._public_sites) or self._marks.cover_host(host):
            return True
        if not site_id and _is_private_host(host):
            return None if self.scope.has_host(host) else True
        return None if self._marks.divide_host(host) else False

    def may_quote(self, source: str, url: str, site_id: int | None) -> bool:
        """Tell whether words from the page at `source` may be shown as part of another page."""
        if self.barred(source):
            return False
        return not self.is_internal(source, None) or self.is_internal(url, site_id)

    def is_public(self, site: Site) -> bool:
        """Tell whether neither a site nor anything around it is marked internal."""
        return site.id in self._public_sites

    def has_same_internal_urls(self, other: "Policy") -> bool:
        return (self._marks, self._public_sites) == (other._marks, other._public_sites)


def load_marks(conn: Connection) -> list[str]:
    """Return what is internal whatever the sites say: listed paths, and removed internal sites."""
    paths = scalar(conn, "SELECT value FROM settings WHERE name = 'privacy.internal_paths'") or ()
    folders = scalar(conn, "SELECT ARRAY(SELECT scope FROM internal_folders ORDER BY 1)")
    return [*(path.partition("://")[2].removesuffix("*") for path in paths), *folders]


@lru_cache(1 << 12)
def _is_private_host(authority: str) -> bool:
    """Judge the host of an imported page that has no site, without asking a name server."""
    host = host_of(f"http://{authority}/")
    try:
        return is_private(host)
    except ValueError:
        return f".{host}".endswith(".localhost")
