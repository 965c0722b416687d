"""The stored links that lead to some URLs."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection

from indexer.extract.model.packed_links import LINK_RECORD, NOFOLLOW
from indexer.store.sql import run


class StoredLink(NamedTuple):
    source_id: int
    source_url: str
    target_url: str
    anchor: str
    is_followed: bool


def links_to(
    conn: Connection, targets: Collection[str], sources: Collection[str] | None = None
) -> list[StoredLink]:
    """Return the links to these URLs, by source. With no `sources` it reads every page's links."""
    if not (wanted := set(targets)):
        return []
    holders = run(
        conn,
        r"""WITH wanted AS MATERIALIZED (SELECT string_to_table(%(targets)s, E'\n') AS url)
            SELECT url_id, url, targets, anchors, packed FROM page_links JOIN urls ON id = url_id
            WHERE (%(sources)s::text[] IS NULL OR url = ANY(%(sources)s))
              AND EXISTS (SELECT FROM string_to_table(targets, E'\n') target
                          WHERE (target IN (SELECT url FROM wanted)) IS TRUE)
            ORDER BY url_id""",
        targets="\n".join(wanted),
        sources=None if sources is None else list(sources),
    )
    return [
        StoredLink(page.url_id, page.url, target, anchor, not flags & NOFOLLOW)
        for page in holders
        for target, anchor, (*_, flags) in zip(
            page.targets.split("\n"),
            page.anchors.split("\n"),
            LINK_RECORD.iter_unpack(page.packed),
            strict=True,
        )
        if target in wanted
    ]
