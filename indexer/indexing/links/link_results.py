"""Keep the stored link results in step with the pages, the ledger and the rules."""

from datetime import UTC, datetime

import orjson
from sqlalchemy import Connection, Engine

from indexer.base.reasons import Reason
from indexer.extract.metadata.dates import parse_date
from indexer.extract.model.document import RECORD_TYPE, RawPage
from indexer.indexing.deletes import drop_link_results
from indexer.indexing.links.link_choice import UNREADABLE, CarriedLink, choose_links
from indexer.ledger.link_results import is_barred, link_url
from indexer.ledger.policy import Policy
from indexer.store.locks import lock_writers
from indexer.store.raw_pages import Fetched, Origin, store_pages
from indexer.store.sql import as_json, consistent_read, numbers, run

# All that the choice of links depends on, summed up.
_SOURCES = """
    SELECT link_sources AS last, concat_ws(' ', links_changed, revision,
        (SELECT sum(hashtext(url || reason || coalesce(redirect_to, ''))) FROM urls
         WHERE state = 'redirected' OR state = 'skipped' AND reason = ANY(%(unreadable)s)),
        (SELECT sum(hashtext(md5(content))) FROM robots_files)) AS now
    FROM index_state, revisions"""
_ENTER = """
    INSERT INTO urls (url, site_id, state, reason, kind, found_by, referrer)
    SELECT url, site_id, 'skipped', %(reason)s, 'link', 'link', carrier
    FROM json_to_recordset(%(rows)s) AS r (url text, site_id int, carrier text)
    ON CONFLICT DO NOTHING"""


def update_link_results(engine: Engine) -> bool:
    """Erase stale link results, and put new ones in the backlog. Say if any."""
    with consistent_read(engine) as conn:
        [sources] = run(conn, _SOURCES, unreadable=list(UNREADABLE))
        if sources.now == sources.last:
            return False
        links = choose_links(conn, Policy.load(conn))
    with engine.begin() as conn:
        lock_writers(conn)
        has_new = _replace(conn, _still_sound(conn, links))
        run(conn, "UPDATE index_state SET link_sources = %(now)s", now=sources.now)
    return has_new


def _still_sound(conn: Connection, links: list[CarriedLink]) -> dict[str, CarriedLink]:
    """Leave out what was hidden while the links were being chosen. Return the rest by URL."""
    if not links:
        return {}
    policy = Policy.load(conn)
    query = "SELECT url_id FROM page_entries WHERE url_id = ANY(%(ids)s)"
    carriers = {
        row.url_id for row in run(conn, query, ids=numbers({link.carrier_id for link in links}))
    }
    carriers -= policy.restrictions.keys()
    return {
        link_url(link.carrier, link.target): link
        for link in links
        if link.carrier_id in carriers and not is_barred(policy, link.target, link.site_id)
    }


def _replace(conn: Connection, links: dict[str, CarriedLink]) -> bool:
    rows = run(
        conn,
        """SELECT id, url, EXISTS (SELECT FROM link_results WHERE url_id = id) AS is_stored
           FROM urls WHERE kind = 'link'""",
    )
    drop_link_results(conn, [row.id for row in rows if row.url not in links or not row.is_stored])
    if not links:
        return False
    new = ({"url": url, "site_id": n.site_id, "carrier": n.carrier} for url, n in links.items())
    run(conn, _ENTER, rows=as_json(new), reason=Reason.LINK)
    id_of = dict(run(conn, "SELECT url, id FROM urls WHERE kind = 'link'"))
    now = datetime.now(UTC)
    pages = [Fetched(id_of[url], _record(url, link), now) for url, link in links.items()]
    changed = store_pages(conn, pages, Origin.LINK)
    run(
        conn,
        """INSERT INTO link_results SELECT * FROM json_to_recordset(%(rows)s)
           AS r (url_id int, carrier_id int, target text)""",
        rows=as_json(
            {"url_id": id_of[url], "carrier_id": link.carrier_id, "target": link.target}
            for url, link in links.items()
            if id_of[url] in changed
        ),
    )
    return bool(changed)


def _record(url: str, link: CarriedLink) -> RawPage:
    record = {
        "title": link.anchor,
        "text": link.anchor,
        "published": parse_date(link.context or ""),
        "link_result": link.target,
    }
    return RawPage(url, orjson.dumps(record), RECORD_TYPE, robots="noarchive")
