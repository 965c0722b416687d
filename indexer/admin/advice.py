"""What an operator can do about a site that gives no page."""

from collections.abc import Collection

from indexer.base.reasons import Reason
from indexer.base.urls import readable
from indexer.ledger.rendering import NO_RENDER_EXTRA, can_render

GIVE_A_PAGE = "if the folder has no index page, give the address of a page in it"


def may_lack_index(url: str, http_status: int | None) -> bool:
    """Tell whether an answer is what servers give for a folder that has no index page."""
    return url.endswith("/") and http_status in (403, 404)


def advise(url: str, reasons: Collection[str], *, is_rendered: bool, lacks_index: bool) -> str:
    """Return the next step for a site with no searchable page, whose addresses have `reasons`."""
    if Reason.SCRIPT_SHELL in reasons and not is_rendered:
        return f"it is built by script, so add the address of a page with text, or {rendering(url)}"
    if lacks_index:
        return f"the start page could not be read; {GIVE_A_PAGE}"
    return f"`zhusou inspect {readable(url.removeprefix('*.'))}` says why"


def rendering(url: str) -> str:
    needs = "" if can_render() else f" ({NO_RENDER_EXTRA})"
    return f"run `zhusou site add {readable(url)} --render`{needs}"
