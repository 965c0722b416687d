"""One URL: why it is or is not indexed, what was read from it, and how it meets a query."""

from typing import Any

from flask import Blueprint, g, request
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from indexer.admin.reports.inspection import inspect_url
from indexer.base.errors import ZhusouError
from indexer.indexing.boilerplate.labelling import labelled_blocks
from indexer.store.sql import run
from webapp.auth.accounts import Role
from webapp.console import crawls
from webapp.console.forms import METHODS, act, page
from webapp.console.staff.roles import open_to, require_own_url, visibility_test
from webapp.core.services import services, transaction
from webapp.ui.i18n import translated

SHOWN_BLOCKS = 1000

_FACTS = """
    SELECT published, language, file_type, originality, noarchive FROM pages WHERE id = %(id)s"""
_LISTS = {
    "words": """
        SELECT term, count, formats, weight FROM forward_index WHERE page_id = %(id)s
        ORDER BY weight DESC, term LIMIT 200""",
    "links": """
        SELECT l.target_url, l.anchor, u.state
        FROM (SELECT target_url, anchor FROM links WHERE source_id = %(id)s LIMIT 500) l
        LEFT JOIN urls u ON u.url = l.target_url""",
    "copies": """
        WITH digest AS (SELECT digest FROM page_entries WHERE url_id = %(id)s
                        UNION SELECT digest FROM copies WHERE url_id = %(id)s),
        origin AS (SELECT original_id, sources FROM page_origins WHERE url_id = %(id)s),
        kin (id, kind) AS (
            SELECT url_id, 'kept' FROM page_entries JOIN digest USING (digest)
            UNION SELECT url_id, 'equal' FROM copies JOIN digest USING (digest)
            UNION SELECT original_id, 'original' FROM origin
            UNION SELECT url_id, 'near' FROM page_origins WHERE original_id = %(id)s
            UNION SELECT source, 'source' FROM origin, unnest(sources) source
                  WHERE source <> original_id)
        SELECT url, kin.kind FROM kin JOIN urls USING (id) WHERE id <> %(id)s
        ORDER BY kin.kind, url LIMIT 200""",
}

pages = Blueprint("inspect", __name__)


@pages.route("/inspect", methods=METHODS)
@open_to(Role.VIEWER, fetch=Role.EDITOR)
def show() -> ResponseReturnValue:
    act(fetch=crawls.fetch)
    typed, query = (request.args.get(name, "").strip() for name in ("url", "q"))
    report, contents, diagnosis = None, {}, None
    with transaction() as conn:
        try:
            report = inspect_url(conn, typed) if typed else None
        except ZhusouError as error:
            g.problem = translated(error)
        if report:
            require_own_url(conn, report.url)
        if report and report.id and report.size is not None:
            contents = _contents(conn, report.id)
        if report and report.id and query:
            diagnosis = services().searcher.diagnose(report.id, query)
        contents["may_see"] = visibility_test(conn)
        return page(
            "inspect", typed=typed, query=query, report=report, diagnosis=diagnosis, **contents
        )


def _contents(conn: Connection, page_id: int) -> dict[str, Any]:
    blocks = labelled_blocks(conn, services().parsers, page_id)
    facts = run(conn, _FACTS, id=page_id)
    return {name: run(conn, query, id=page_id) for name, query in _LISTS.items()} | {
        "facts": facts[0] if facts else None,
        "blocks": blocks[:SHOWN_BLOCKS],
        "block_count": len(blocks),
    }
