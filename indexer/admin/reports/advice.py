"""What an operator should know of a site that is internal, barred or gives no page."""

from collections.abc import Collection

from indexer.base.messages import Message
from indexer.base.reasons import Reason
from indexer.base.urls import readable
from indexer.ledger.policy import Policy
from indexer.ledger.scope import Site
from indexer.ledger.sites.rendering import NO_RENDER_EXTRA, can_render

GIVE_A_PAGE = "if the folder has no index page, give the address of a page in it"


def may_lack_index(url: str, http_status: int | None) -> bool:
    """Tell whether an answer is what servers give for a folder that has no index page."""
    return url.endswith("/") and http_status in (403, 404)


def advise(url: str, reasons: Collection[str], *, is_rendered: bool, lacks_index: bool) -> str:
    """Return the next step for a site with no searchable page, whose URLs have `reasons`."""
    if Reason.SCRIPT_SHELL in reasons and not is_rendered:
        return f"it is built by script, so add the address of a page with text, or {rendering(url)}"
    if lacks_index:
        return f"the start page could not be read; {GIVE_A_PAGE}"
    return f"`zhusou inspect {readable(url.removeprefix('*.'))}` says why"


def rendering(url: str) -> str:
    needs = "" if can_render() else f" ({NO_RENDER_EXTRA})"
    return f"run `zhusou site add {readable(url)} --render`{needs}"


def site_notices(policy: Policy, site: Site, is_unasked: bool = False) -> list[Message]:
    """Say why a site is internal or will not be crawled, unless the operator asked for that."""
    notices, url = [], readable(site.url)
    if site.internal and is_unasked:
        if site.has_credentials:
            cause = Message("it is crawled with a login or headers")
        elif site.private:
            cause = Message("it is at a private address")
        else:
            cause = Message("its folder is internal")
        notices.append(
            Message(
                "%(url)s starts internal, as %(cause)s: only insiders see its pages. To publish"
                " it, change its rules in the console or run `zhusou site add %(url)s --public`.",
                url=url,
                cause=cause,
            )
        )
    elif not site.internal and not policy.is_public(site):
        notices.append(
            Message(
                "%(url)s stays internal, as it lies inside an internal site, folder or path.",
                url=url,
            )
        )
    if refusal := policy.barred(site.starts[0]):
        cause = Message(
            "%(url)s will not be crawled: %(rule)s.", url=url, rule=refusal.detail or refusal.reason
        )
        notices.append(cause)
    return notices
