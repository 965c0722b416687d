"""Label pages' blocks in the light of their site, and choose the text that gets indexed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress, count

from sqlalchemy import Connection, Engine

from indexer.extract.labels import content_text, label_in_site
from indexer.extract.reading import Block, Label
from indexer.extract.titles import best_title
from indexer.extract.workers import Readers
from indexer.hashing import hash_text
from indexer.index.boilerplate import elect
from indexer.index.drafts import Draft
from indexer.index.links import pack_links
from indexer.index.templates import load_template, pack_hashes, template_digest, update_template
from indexer.store.bulk import run
from indexer.store.locks import lock_writers
from indexer.store.raw import load_page
from indexer.text.analysis import Passage
from indexer.text.places import Place


def _label(draft: Draft, template: set[int]) -> tuple[list[Block], list[Label]]:
    """Do all that needs a page's blocks at once, while they are in the processor's cache."""
    reading = draft.reading.open()
    blocks, has_common_title = reading.blocks, False
    if draft.has_layout:
        hashes = draft.hashes()
        has_common_title, *is_repeated = map(template.__contains__, hashes)
        labels = label_in_site(reading, is_repeated)
        distinct = set(hashes)
        draft.block_hashes = pack_hashes(distinct)
        draft.template = template_digest(template & distinct)
        salt = hash_text(draft.scope)
        indexes = compress(count(), map(Label.BOILERPLATE.__eq__, labels))
        draft.boilerplate = {n: hashes[n + 1] ^ salt for n in indexes}
    else:
        labels = label_in_site(reading, [])
    draft.text = content_text(reading, labels)
    draft.title = best_title(reading, labels, has_common_title)
    draft.links = pack_links(draft.url_id, draft.reading, draft.boilerplate)
    doubtful = compress(blocks, map(Label.DOUBTFUL.__eq__, labels))
    draft.passages = [
        (draft.title, Place.TITLE, (), ()),
        *compress(blocks, map(Label.CONTENT.__eq__, labels)),
        *_placed(doubtful, Place.DOUBTFUL),
    ]
    return blocks, labels


def _placed(blocks: Iterable[Block], place: Place) -> list[Passage]:
    return [(text, place, (), anchors) for text, _, _, anchors in blocks]


def label_drafts(engine: Engine, drafts: Sequence[Draft]) -> None:
    """Fill in each draft's links and, unless it is barred, its title, text and passages."""
    by_scope = defaultdict(list)
    for draft in drafts:
        if draft.barred:
            draft.links = pack_links(draft.url_id, draft.reading)
        elif draft.has_layout:
            by_scope[draft.scope].append(draft)
        else:
            _label(draft, set())
    if not by_scope:
        return
    with engine.begin() as conn:
        lock_writers(conn)
        templates = {scope: update_template(conn, scope, some) for scope, some in by_scope.items()}
    for scope, some in by_scope.items():
        for draft in some:
            _label(draft, templates[scope])
    pages = [draft for some in by_scope.values() for draft in some]
    with engine.begin() as conn:
        lock_writers(conn)
        held = elect(conn, pages)
    for draft in pages:
        if keys := held.get(draft.url_id):
            blocks = draft.reading.open().blocks
            own = (blocks[n] for n, key in draft.boilerplate.items() if key in keys)
            draft.passages += _placed(own, Place.BOILERPLATE)


def labelled_blocks(conn: Connection, url_id: int) -> list[tuple[Block, Label]]:
    """Read a stored page again, and label it as indexing would."""
    page = load_page(conn, url_id)
    if page is None:
        return []
    [(site_id,)] = run(conn, "SELECT site_id FROM urls WHERE id = %(id)s", id=url_id)
    with Readers(1) as readers:
        reading = readers.submit(page.body).result()
    draft = Draft(url_id, 0, page.body.url, site_id or 0, 0, 0, reading)
    return list(zip(*_label(draft, load_template(conn, draft.scope)), strict=True))
