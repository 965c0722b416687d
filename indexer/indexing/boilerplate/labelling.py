"""Label pages' blocks in the light of their site, and choose the text that gets indexed."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection, Engine

from indexer.analysis.fields import Field
from indexer.extract.content.labelled import Labelled, in_place, label
from indexer.extract.model.document import Label, Template, TextBlock
from indexer.extract.model.packed_links import pack_links
from indexer.extract.pool import ParserPool
from indexer.indexing.batch.pending import PendingPage
from indexer.indexing.batch.template_store import load_template, template_key
from indexer.indexing.boilerplate.detection import update_template
from indexer.indexing.boilerplate.owners import elect
from indexer.store.locks import lock_writers
from indexer.store.raw_pages import load_page
from indexer.store.sql import run


def label_pending_pages(engine: Engine, pending_pages: Sequence[PendingPage]) -> None:
    """Label each page, and add the boilerplate that it holds. A barred one has only links."""
    by_scope = defaultdict(list)
    for pending_page in pending_pages:
        parsed = pending_page.parsed
        if pending_page.barred:
            pending_page.labelled = Labelled(links=pack_links(parsed.links(), parsed.nofollow))
        elif parsed.has_layout:
            by_scope[pending_page.scope].append(pending_page)
        else:
            pending_page.labelled = label(parsed, Template())
    if not by_scope:
        return
    with engine.begin() as conn:
        lock_writers(conn)
        templates = {scope: update_template(conn, scope, some) for scope, some in by_scope.items()}
    for scope, some in by_scope.items():
        for pending_page in some:
            pending_page.labelled = label(pending_page.parsed, templates[scope])
    pages = [pending_page for some in by_scope.values() for pending_page in some]
    with engine.begin() as conn:
        lock_writers(conn)
        held = elect(conn, pages)
    for pending_page in pages:
        if keys := held.get(pending_page.url_id):
            labelled = pending_page.labelled
            own = (
                block
                for key, block in labelled.boilerplate_blocks(pending_page.parsed)
                if key in keys
            )
            blocks = [*labelled.blocks, *in_place(own, Field.BOILERPLATE)]
            pending_page.labelled = labelled._replace(blocks=blocks)


def labelled_blocks(
    conn: Connection, parsers: ParserPool, url_id: int
) -> list[tuple[TextBlock, Label]]:
    """Read a stored page again, and label it as indexing would."""
    page = load_page(conn, url_id)
    if page is None:
        return []
    [(site_id,)] = run(conn, "SELECT site_id FROM urls WHERE id = %(id)s", id=url_id)
    parsed = parsers.submit(page.body).result()
    labelled = label(parsed, load_template(conn, template_key(site_id or 0, page.body.url)))
    return list(zip(parsed.open().blocks, map(Label, labelled.labels), strict=True))
