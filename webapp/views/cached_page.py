"""The snapshot (快照): a stored page, shown so that it runs and loads nothing."""

import re

from flask import Blueprint, Response, abort, render_template, request
from markupsafe import Markup

from indexer.base.reasons import Reason
from indexer.extract.model.document import RECORD_TYPE
from indexer.extract.parse import decode
from indexer.store.raw_pages import load_page
from indexer.store.sql import consistent_read, run
from webapp.core.services import current_visitor, services
from webapp.views.sanitise import sanitise
from webapp.views.search import current_form

MAX_MARKUP_BYTES = 1024 * 1024  # a larger page gets the text view

_POLICY = (
    "sandbox allow-popups allow-popups-to-escape-sandbox; default-src 'none';"
    " style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)
_READ_WELL = (Reason.CONTENT, Reason.THIN)  # any other page's markup is not what was indexed
_LINK_OR_MARK = re.compile(r"<a .*?</a>|(<mark>)", re.DOTALL)
# Newer bytes that wait to be read may turn out to be locked or noarchive.
_PAGE = """
    SELECT p.*, r.content_type, r.size, r.fetched_at, u.reason,
           EXISTS (SELECT FROM backlog WHERE url_id = p.url_id) AS is_waiting
    FROM page_entries p JOIN raw_pages r USING (url_id) JOIN urls u ON u.id = p.url_id
    WHERE p.url_id = %(id)s AND NOT p.noarchive"""

pages = Blueprint("snapshot", __name__)


@pages.get("/cache/<id:page_id>")
def show(page_id: int) -> Response:
    searcher, form = services().searcher, current_form()
    query = form.words
    if not searcher.is_visible(page_id, current_visitor().insider):
        abort(404)
    with consistent_read(services().database.engine) as conn:
        if not (rows := run(conn, _PAGE, id=page_id)):
            abort(404)
        [page] = rows
        has_markup = (
            page.file_type == "html"
            and page.content_type != RECORD_TYPE
            and page.size <= MAX_MARKUP_BYTES
            and page.reason in _READ_WELL
            and not page.is_waiting
        )
        wants_text = request.args.get("text")
        stored = load_page(conn, page_id) if has_markup and wants_text != "1" else None
    content = stored and sanitise(
        decode(stored.body), page.url, lambda text: searcher.spans(text, query)
    )
    # What OCR read from the page's pictures is in its text alone.
    may_be_elsewhere = wants_text is None and "<mark>" not in (content or "")
    if is_text := content is None or (may_be_elsewhere and bool(searcher.spans(page.text, query))):
        content = searcher.mark(page.text, query)
    html = render_template(
        "snapshot.html",
        page=page,
        form=form,
        title=Markup(searcher.mark(page.title, "")),
        content=Markup(_with_first_match_named(content or "")),
        has_markup=has_markup,
        is_text=is_text,
    )
    return Response(html, headers={"Content-Security-Policy": _POLICY, "X-Robots-Tag": "noindex"})


def _with_first_match_named(content: str) -> str:
    """Prefer a match in the text to one in a menu or a list of contents."""
    in_text = (found.start() for found in _LINK_OR_MARK.finditer(content) if found[1])
    start = next(in_text, 0)
    return content[:start] + content[start:].replace("<mark>", '<mark id="match">', 1)
