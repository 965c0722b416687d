"""Whether a URL that a page leads to may be queued, and for which site."""

import re

from crawler.context import CrawlContext
from crawler.items import CrawlTask, Outlink
from indexer.base.messages import Message
from indexer.base.reasons import Reason
from indexer.base.urls import authority_of
from indexer.extract.metadata.attachments import is_attachment
from indexer.extract.model.document import LinkKind
from indexer.extract.model.packed import LinkRow
from indexer.ledger.frontier import UrlKind
from indexer.ledger.scope import Refusal

_MAX_LEFT_OUT = 1000
_NOT_TEXT = re.compile(
    r"[^?]*/[^?/]*\.(jpe?g|png|gif|bmp|webp|svg|ico|tiff?|mp[34g]|m4[av]|avi|mov|wm[av]|flv|mkv|wav"
    r"|rmvb|webm|swf|tar|tgz|bz2|xz|iso|exe|msi|apk|dmg|deb|rpm|css|woff2?|ttf)(?:$|\?)",
    re.IGNORECASE,
)
_KINDS: dict[int, UrlKind] = {
    LinkKind.FEED: UrlKind.FEED,
    LinkKind.EMBED: UrlKind.ATTACHMENT,
    LinkKind.PICTURE: UrlKind.ATTACHMENT,
}
_FOUND_BY: dict[int, str] = {
    LinkKind.ANCHOR: "link",
    LinkKind.FRAME: "frame",
    LinkKind.EMBED: "embed",
    LinkKind.PAGER: "pager",
    LinkKind.FEED: "link",
    LinkKind.PICTURE: "picture",
}


def admit_link(crawl: CrawlContext, task: CrawlTask, link: LinkRow) -> Outlink | None:
    url, anchor, _, nofollow, link_kind, _ = link
    kind = _KINDS.get(link_kind, UrlKind.PAGE)
    found = admit(crawl, task, Outlink(url, None, kind, _FOUND_BY[link_kind], anchor))
    if found and nofollow and not found.refusal:
        found.refusal = Refusal(Reason.NOFOLLOW)
    return found


def admit(crawl: CrawlContext, task: CrawlTask, found: Outlink) -> Outlink | None:
    """Give a URL its site, or a refusal. Return None for one not worth a row in the ledger.

    A site's own rules are applied later, when the URL is recorded.
    """
    scope, url = crawl.scope, found.url
    host = authority_of(url)
    site = scope.site_of(url)
    if site and found.kind == UrlKind.ATTACHMENT:
        found.kind = UrlKind.PAGE
    elif site is None and host == task.host:
        if found.kind == UrlKind.PAGE and is_attachment(url, found.anchor):
            found.kind = UrlKind.ATTACHMENT
        if found.kind != UrlKind.PAGE:
            site = task.site
    elif site is None and found.kind == UrlKind.SITEMAP and scope.has_host(host):
        site = task.site
    if site is None:
        if not scope.has_host(host):
            if not scope.is_sibling(url):
                return None
            if host in crawl.left_out or len(crawl.left_out) < _MAX_LEFT_OUT:
                crawl.left_out[host] += 1
        found.kind, found.refusal = (
            UrlKind.PAGE,
            Refusal(Reason.OUT_OF_SCOPE, Message("no site covers it")),
        )
        return found
    if site.private and not scope.sites.get(task.site.id, task.site).private:
        return None
    found.site_id = site.id
    if found.found_by != "picture" and (extension := _NOT_TEXT.match(url, len("https://"))):
        found.refusal = Refusal(Reason.UNSUPPORTED, extension[1].lower())
    return found
