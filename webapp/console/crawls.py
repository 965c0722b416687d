"""Starting and stopping crawls, and other work too long for a request."""

import threading
import time

from flask_babel import gettext

from indexer.children import start_command
from indexer.index.indexing import catch_up
from indexer.ledger.control import crawl_state, resume_crawls, stop_crawls
from indexer.ledger.frontier import make_due
from indexer.store.locks import lock_writers
from webapp.services import services, transaction

START_SECONDS = 10


def start() -> str:
    """Wake the crawlers that are alive, or else start one and wait until it shows."""
    with transaction() as conn:
        is_alive = resume_crawls(conn)
    if not is_alive:
        # A thread of its own reaps the child, whose life is tied to that thread's.
        crawl = threading.Thread(target=lambda: start_command(["crawl"]).wait(), daemon=True)
        crawl.start()
        deadline = time.monotonic() + START_SECONDS
        while crawl.is_alive() and time.monotonic() < deadline and not _has_crawler():
            crawl.join(0.1)
    return str(gettext("The crawl has started."))


def revisit() -> str:
    with transaction() as conn:
        lock_writers(conn)
        make_due(conn, "u.next_fetch_at IS NOT NULL")
    return start()


def stop() -> str:
    with transaction() as conn:
        stop_crawls(conn)
    return str(gettext("The crawl is stopping. It can resume where it left off."))


def update_index() -> None:
    """Let the index follow a change of sites. If this is cut short, the next crawl finishes it."""
    threading.Thread(target=catch_up, args=[services().database], daemon=True).start()


def _has_crawler() -> bool:
    with transaction() as conn:
        return crawl_state(conn).crawlers > 0
