"""Label pages' blocks in the light of their site, and choose the text that gets indexed."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection, Engine

from indexer.analysis.fields import Place
from indexer.extract.content.labelled import Labelled, in_place, label
from indexer.extract.model.document import Block, Label, Template
from indexer.extract.model.packed_links import pack_links
from indexer.extract.pool import Readers
from indexer.indexing.batch.pending import Draft
from indexer.indexing.batch.template_store import load_template, scope_of
from indexer.indexing.boilerplate.detection import update_template
from indexer.indexing.boilerplate.owners import elect
from indexer.store.copy import run
from indexer.store.locks import lock_writers
from indexer.store.raw_pages import load_page


def label_drafts(engine: Engine, drafts: Sequence[Draft]) -> None:
    """Label each draft, and add the boilerplate that it holds. A barred one has only links."""
    by_scope = defaultdict(list)
    for draft in drafts:
        reading = draft.reading
        if draft.barred:
            draft.labelled = Labelled(links=pack_links(reading.links(), reading.nofollow))
        elif reading.has_layout:
            by_scope[draft.scope].append(draft)
        else:
            draft.labelled = label(reading, Template())
    if not by_scope:
        return
    with engine.begin() as conn:
        lock_writers(conn)
        templates = {scope: update_template(conn, scope, some) for scope, some in by_scope.items()}
    for scope, some in by_scope.items():
        for draft in some:
            draft.labelled = label(draft.reading, templates[scope])
    pages = [draft for some in by_scope.values() for draft in some]
    with engine.begin() as conn:
        lock_writers(conn)
        held = elect(conn, pages)
    for draft in pages:
        if keys := held.get(draft.url_id):
            labelled = draft.labelled
            own = (
                block for key, block in labelled.boilerplate_blocks(draft.reading) if key in keys
            )
            passages = [*labelled.passages, *in_place(own, Place.BOILERPLATE)]
            draft.labelled = labelled._replace(passages=passages)


def labelled_blocks(conn: Connection, readers: Readers, url_id: int) -> list[tuple[Block, Label]]:
    """Read a stored page again, and label it as indexing would."""
    page = load_page(conn, url_id)
    if page is None:
        return []
    [(site_id,)] = run(conn, "SELECT site_id FROM urls WHERE id = %(id)s", id=url_id)
    reading = readers.submit(page.body).result()
    labelled = label(reading, load_template(conn, scope_of(site_id or 0, page.body.url)))
    return list(zip(reading.open().blocks, map(Label, labelled.labels), strict=True))
