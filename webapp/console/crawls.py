"""Starting and stopping crawls."""

from flask_babel import gettext

from indexer.ledger.control import renew_sites, resume_crawls, stop_crawls
from indexer.ledger.frontier import make_due
from indexer.store.locks import lock_writers
from webapp.core.services import transaction


def start() -> str:
    with transaction() as conn:
        resume_crawls(conn)
    return str(gettext("The crawl has started."))


def revisit() -> str:
    with transaction() as conn:
        lock_writers(conn)
        make_due(conn, "u.next_fetch_at IS NOT NULL")
        renew_sites(conn)
    return start()


def stop() -> str:
    with transaction() as conn:
        stop_crawls(conn)
    return str(gettext("The crawl is stopping. It can resume where it left off."))
