import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from indexer.base.reasons import Reason
from indexer.extract.model.document import RawPage
from indexer.extract.model.packed import PackedDocument
from indexer.extract.parse import parse
from indexer.extract.pool import ParserPool


def body(text):
    return RawPage("http://a.cn/a.html", f"<p>{text}".encode(), "text/html", anchor="链接文字")


@pytest.fixture
def started():
    """List the processes that this test has started."""
    earlier = set(psutil.Process().children())
    return lambda: list(set(psutil.Process().children()) - earlier)


def test_many_threads_share_the_workers(started):
    bodies = [body(n) for n in range(100)]
    with ParserPool(2) as parsers, ThreadPoolExecutor(4) as threads:
        assert not started()
        futures = list(threads.map(parsers.submit, bodies))
        assert [future.result() for future in futures] == [
            PackedDocument.of(parse(one)) for one in bodies
        ]
    assert not started()


def test_a_killed_worker_costs_nothing_and_ctrl_c_is_ignored(started):
    with ParserPool(1) as parsers:
        parsers.submit(body("甲")).result()
        (worker,) = started()
        worker.send_signal(signal.SIGINT)
        parsers.submit(body("乙")).result()
        assert started() == [worker]
        worker.suspend()
        future = parsers.submit(body("丙"))
        worker.kill()
        assert future.result() == PackedDocument.of(parse(body("丙")))


def test_a_hung_worker_is_replaced(started):
    with ParserPool(1, seconds=2) as parsers:
        parsers.submit(body("甲")).result()
        started()[0].suspend()
        parsed = parsers.submit(body("乙")).result()
        assert (parsed.problem, parsed.title) == (Reason.READ_TIME, "链接文字")
        assert parsers.submit(body("丙")).result().problem is None


def test_of_pages_read_together_only_the_one_at_fault_is_blamed(monkeypatch):
    monkeypatch.setattr("indexer.extract.pool._GROUP_BYTES", 1 << 30)
    bodies = [body("甲"), body("乙"), body("<p>字" * 2_000_000), body("丙")]
    with ParserPool(1, memory_bytes=100 << 20) as parsers:
        futures = list(map(parsers.submit, bodies))
        problems = [future.result().problem for future in futures]
    assert problems == [None, None, Reason.READ_MEMORY, None]


def test_memory_is_limited():
    with ParserPool(1, memory_bytes=100 << 20) as parsers:
        assert parsers.submit(body("<p>字" * 2_000_000)).result().problem == Reason.READ_MEMORY
        assert parsers.submit(body("甲")).result().problem is None


def test_workers_die_with_their_parent(tmp_path, wait_until_gone):
    # With no guard around its code, this script would run again in a worker that imported it.
    script = tmp_path / "parent.py"
    script.write_text(
        "from indexer.extract.model.document import RawPage\n"
        "from indexer.extract.pool import ParserPool\n"
        "parsers = ParserPool(1)\n"
        "print(parsers.submit(RawPage('http://a.cn/', b'<title>up</title>')).result().title)\n"
        "input()\n"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-u", script], **pipes) as parent:
        assert parent.stdout.readline() == b"up\n"
        (worker,) = psutil.Process(parent.pid).children()
        worker.suspend()  # so that it cannot notice its socket closing
        os.kill(parent.pid, signal.SIGKILL)
    wait_until_gone([worker])
