"""Indexing in a child process. The backlog holds the truth, so a child that dies loses nothing."""

import socket
import subprocess
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from indexer.base.errors import ZhusouError
from indexer.extract.model.packed import PackedDocument

PAGES, STORED, FLUSH, SETTLE = range(4)
_TRIES = 3


class BackgroundIndexer:
    def __init__(self) -> None:
        """Start the child, which loads its libraries and waits for `connect`."""
        self._greeting: tuple[str, bool] | None = None
        self._lock = threading.Lock()
        self._start()

    def connect(self, database_url: str, *, is_crawling: bool) -> None:
        """During a crawl the child also sweeps the backlog and refreshes link weights."""
        self._greeting = database_url, is_crawling
        with suppress(OSError):  # it is started again when there is work for it
            self._pipe.send(self._greeting)

    def offer(self, pages: Iterable[tuple[int, int, PackedDocument]]) -> None:
        """Pass on stored pages as (URL id, raw page id, document). Blocks when far behind."""
        if offers := {url_id: (raw_id, parsed) for url_id, raw_id, parsed in pages}:
            self._send(PAGES, offers)

    def offer_stored(self, url_ids: Iterable[int]) -> None:
        """Have a batch of the backlog read and indexed. Blocks until the child takes it."""
        self._send(STORED, dict.fromkeys(url_ids))

    def flush(self) -> None:
        """Wait until what was offered has been dealt with."""
        self._send(FLUSH)

    def settle(self) -> None:
        """Wait until all that is stored is searchable and links are ranked."""
        self._send(SETTLE)

    def finish(self) -> None:
        try:
            self.settle()
        finally:
            self.abort()

    def abort(self) -> None:
        self._is_aborted = True
        self._stop()

    def _start(self) -> None:
        ours, theirs = socket.socketpair()
        self._pipe = Connection(ours.detach())
        with theirs:
            if self._greeting:
                self._pipe.send(self._greeting)
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, str(theirs.fileno()), *sys.path],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                process_group=0,  # Ctrl-C is the parent's to handle
            )
        self._is_aborted = False

    def _stop(self) -> None:
        self._child.kill()
        self._child.wait()

    def _send(self, kind: int, offers: Any = None) -> None:
        with self._lock:
            for _ in range(_TRIES):
                with suppress(EOFError, OSError):
                    self._pipe.send((kind, offers))
                    if kind != PAGES and (failure := self._pipe.recv()):
                        raise ZhusouError(failure)
                    return
                if self._is_aborted:
                    return
                self._stop()
                self._start()
            raise ZhusouError("the indexing process keeps dying; the stored pages are safe")


_BOOT = (
    "import gc, sys; gc.disable(); sys.path[:] = sys.argv[2:];"  # `main` turns it on again
    "from indexer.indexing.process_main import main; main()"
)
