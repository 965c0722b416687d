"""Label pages' blocks in the light of their site, and choose the text that gets indexed."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection, Engine

from indexer.extract.labels import content_text, label_blocks
from indexer.extract.reading import Block, Label
from indexer.extract.titles import best_title
from indexer.extract.workers import Readers
from indexer.hashing import hash_text
from indexer.index.boilerplate import elect
from indexer.index.drafts import Draft
from indexer.index.templates import load_template, template_digest, update_template
from indexer.store.bulk import run
from indexer.store.locks import lock_writers
from indexer.store.raw import load_page
from indexer.text.analysis import Passage
from indexer.text.places import Place


def _hash_blocks(draft: Draft) -> None:
    title = hash_text(f"<title>{draft.reading.title}")
    draft.block_hashes = [title, *[hash_text(block.text) for block in draft.reading.blocks]]


def _label(draft: Draft, template: set[int]) -> None:
    reading = draft.reading
    hashed = zip(reading.blocks, draft.block_hashes[1:], strict=False)
    repeated = {block.text for block, hash_ in hashed if hash_ in template}
    draft.labels = label_blocks(reading, repeated)
    draft.text = content_text(reading, draft.labels)
    has_common_title = draft.has_layout and draft.block_hashes[0] in template
    draft.title = best_title(reading, draft.labels, has_common_title)
    if draft.has_layout:
        draft.template = template_digest(template.intersection(draft.block_hashes))
        salt, wanted = hash_text(draft.scope), Label.BOILERPLATE
        labelled = enumerate(zip(draft.labels, draft.block_hashes[1:], strict=True))
        draft.boilerplate = {n: hash_ ^ salt for n, (label, hash_) in labelled if label is wanted}


def label_drafts(engine: Engine, drafts: Sequence[Draft]) -> None:
    """Fill in each draft's labels, title, text and share of its site's boilerplate."""
    by_scope = defaultdict(list)
    for draft in drafts:
        if draft.has_layout:
            _hash_blocks(draft)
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
    with engine.begin() as conn:
        lock_writers(conn)
        elect(conn, [draft for some in by_scope.values() for draft in some])


def passages(draft: Draft) -> list[Passage]:
    """Return the title, the content, and then whatever else matches on this page."""
    blocks, labels = draft.reading.blocks, draft.labels
    content, doubtful = Label.CONTENT, Label.DOUBTFUL
    labelled = list(zip(blocks, labels, strict=True))
    held = [blocks[n] for n, key in draft.boilerplate.items() if key in draft.held]
    return [
        Passage(draft.title, Place.TITLE),
        *[Passage._make(block) for block, label in labelled if label is content],
        *[
            Passage(b.text, Place.DOUBTFUL, (), b.anchors)
            for b, label in labelled
            if label is doubtful
        ],
        *[Passage(block.text, Place.BOILERPLATE, (), block.anchors) for block in held],
    ]


def labelled_blocks(conn: Connection, url_id: int) -> list[tuple[Block, Label]]:
    """Read a stored page again, and label it as indexing would."""
    page = load_page(conn, url_id)
    if page is None:
        return []
    [(site_id,)] = run(conn, "SELECT site_id FROM urls WHERE id = %(id)s", id=url_id)
    with Readers(1) as readers:
        reading = readers.submit(page.body).result()
    draft = Draft(url_id, 0, page.body.url, site_id or 0, 0, 0, reading)
    _hash_blocks(draft)
    _label(draft, load_template(conn, draft.scope))
    return list(zip(reading.blocks, draft.labels, strict=True))
