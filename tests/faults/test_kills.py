"""`kill -9` of each kind of process, with half a change written and visitors searching."""

import signal

import psutil
import pytest

from indexer.admin.check import check_index
from indexer.indexing import writer
from indexer.store.database import open_database
from indexer.store.sql import scalar
from tests.corpus import import_records
from tests.faults.installation import MERGING, PUBLISHING
from tests.faults.load import CUT_OFF, UNAVAILABLE
from tests.faults.processes import INDEXER, PARSER, family, kill, running
from tests.webapp.support import wait_for

pytestmark = pytest.mark.slow


def stall(installation, work):
    """The arguments that finish the work, and a context in which it is held half done."""
    if work == "merge":  # replacing every other page leaves segments that are worth rewriting
        arguments = installation.change("import")
        half = installation.site.save(installation.folder / "half.jsonl", step=2)
        return arguments, installation.stalled(MERGING, "import", half)
    arguments = installation.change(work)
    return arguments, installation.stalled(PUBLISHING, *arguments)


@pytest.mark.parametrize("work", ["crawl", "reindex", "merge"])
def test_a_killed_command_leaves_no_process_and_a_rerun_ends_its_work(installation, work):
    arguments, stalled = stall(installation, work)
    with installation.searching() as load:
        with stalled as (command, _):
            load.wait_until_right()
            command.kill()
            installation.assert_no_orphans()
        assert command.finish() == (-signal.SIGKILL, "")
        installation.run(*arguments)
    installation.assert_whole()


@pytest.mark.parametrize("work", ["crawl", "import"])
def test_a_command_outlives_its_indexing_processes(installation, work):
    _, stalled = stall(installation, work)
    with installation.searching():
        with stalled as (command, _):
            indexers = running(INDEXER, family(command))
            assert indexers
            kill(indexers)
        command.succeed()
    installation.assert_whole()


def test_what_a_killed_indexer_held_does_not_wait_for_the_crawl_to_end(installation):
    site = installation.site
    _, stalled = stall(installation, "crawl")
    site.delay, visits = 0.6, len(site.visits)
    try:
        with stalled as (command, _):
            indexers = running(INDEXER, family(command))
            kill(indexers)
            wait_for(lambda: not family(*indexers))
            [(held,)] = installation.sql("SELECT array_agg(url_id) FROM backlog")
        wait_for(lambda: not installation.sql("SELECT FROM backlog WHERE url_id = ANY(%s)", held))
        assert len(site.visits) - visits < site.size
    finally:
        site.delay = 0
    command.succeed()
    installation.assert_whole()


@pytest.mark.parametrize("work", ["crawl", "reindex"])
def test_no_page_is_blamed_for_parsers_killed_as_they_start(installation, work):
    killed = set()
    with installation.searching():
        command = installation.start(*installation.change(work))
        while len(killed) < 6:
            parsers = wait_for(lambda: set(running(PARSER, family(command))) - killed)
            kill(parsers)
            killed.update(parsers)
        command.succeed()
    installation.assert_whole()


def test_web_workers_killed_during_a_change_are_replaced(installation):
    _, stalled = stall(installation, "import")
    with installation.searching(CUT_OFF) as load:
        with stalled as (command, _):
            kill(installation.server.master().children())
            load.wait_until_right()
        command.succeed()
    installation.assert_whole()


@pytest.mark.parametrize(
    ("victim", "work"),
    [
        ("postmaster", "import"),
        ("postmaster", "crawl"),
        ("postmaster", "merge"),
        ("backend", "crawl"),
        ("backend", "reindex"),
    ],
)
def test_searches_recover_from_a_killed_postgresql(installation, victim, work):
    arguments, stalled = stall(installation, work)
    with installation.searching(UNAVAILABLE) as load:
        with stalled as (command, backend):
            kill([backend if victim == "backend" else installation.postmaster()])
            wait_for(lambda: not family(backend))
        status, said = command.finish()
        assert status == 0 or said.startswith("Error: PostgreSQL: "), said
        assert "already closed" not in said
        load.wait_until_right()
        installation.run(*arguments)
    installation.assert_whole()


def test_a_batch_that_outlasts_a_crash_shares_no_entry_id_with_the_next(tmp_path, monkeypatch):
    monkeypatch.setenv("ZHUSOU_DATA", str(tmp_path))
    monkeypatch.delenv("ZHUSOU_DATABASE_URL", raising=False)
    label = writer.label_pending_pages

    def label_after_a_crash(engine, pages):
        with engine.connect() as conn:
            backend = psutil.Process(scalar(conn, "SELECT pg_backend_pid()"))
            postmaster = backend.parent()
        doomed = postmaster.children()
        backend.kill()
        wait_for(lambda: not family(*doomed))
        wait_for(lambda: running("walwriter", family(postmaster)))  # which starts after recovery
        label(engine, pages)

    def pages(name):
        return [{"url": f"https://example.org/{name}{n}", "text": f"{name} {n}"} for n in range(40)]

    with open_database() as database:
        with monkeypatch.context() as patch:
            patch.setattr(writer, "label_pending_pages", label_after_a_crash)
            import_records(database, pages("first"))
        import_records(database, pages("second"))
        assert check_index(database) == (80, 0, [])
