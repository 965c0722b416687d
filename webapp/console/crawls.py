"""Starting and stopping crawls, and other work too long for a request."""

import threading
import time

from flask_babel import gettext
from sqlalchemy import Engine, select

from indexer.base.processes import start_command
from indexer.indexing.run import catch_up
from indexer.ledger.control import CrawlState, crawl_state, resume_crawls, stop_crawls
from indexer.ledger.frontier import make_due
from indexer.store.database import Database
from indexer.store.locks import lock_writers
from indexer.store.schema.crawl import crawl_control, frontier
from webapp.core.failures import DATABASE_FAILURES, log_failure
from webapp.core.services import services, transaction

START_SECONDS = 10


def start() -> str:
    """Wake the crawlers that are alive, or else start one and wait until it shows."""
    engine = services().database.engine
    with engine.begin() as conn:
        is_alive = resume_crawls(conn)
    # A thread of its own reaps the child, whose life is tied to that thread's.
    crawl = threading.Thread(target=_crawl, args=[engine, is_alive], daemon=True)
    crawl.start()
    deadline = time.monotonic() + START_SECONDS
    while crawl.is_alive() and time.monotonic() < deadline and not _state(engine).crawlers:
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
    threading.Thread(target=_catch_up, args=[services().database], daemon=True).start()


def _catch_up(database: Database) -> None:
    try:
        catch_up(database)
    except DATABASE_FAILURES as error:
        log_failure(error)


def _crawl(engine: Engine, is_second: bool) -> None:
    try:
        if not is_second or _is_work_left_over(engine):
            start_command(["crawl"]).wait()
    except DATABASE_FAILURES as error:
        log_failure(error)


def _is_work_left_over(engine: Engine) -> bool:
    """Wait for the running crawl, which may have been too near its end to take up new work."""
    while (state := _state(engine)).crawlers:
        if state.forever:
            return False
        time.sleep(1)
    with engine.connect() as conn:
        is_stopped = conn.scalar(select(crawl_control.c.paused))
        return not is_stopped and conn.scalar(select(frontier.c.url_id).limit(1)) is not None


def _state(engine: Engine) -> CrawlState:
    with engine.connect() as conn:
        return crawl_state(conn)
