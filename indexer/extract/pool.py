"""A pool of processes that read bodies under limits on time and memory."""

import os
import pickle
import signal
import socket
import subprocess
import sys
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from queue import LifoQueue
from threading import Event, Lock, Thread
from typing import Self

from indexer.base.errors import ZhusouError
from indexer.base.reasons import Reason
from indexer.extract.model.document import RawPage, Template
from indexer.extract.model.packed import PackedDocument

READ_SECONDS = 30.0
READ_MEMORY_BYTES = 1 << 30
MAX_STARTS = 10  # in a row, of workers that die before they are given a page
_DEFAULT_PROCESSES = 4  # at most: one crawler cannot keep more busy
_WATCH_SECONDS = 0.2
_GROUP_SECONDS = 2.0  # after which its pages are read one by one
_GROUP_BYTES = 200_000
"""Small pages that are waiting go to a worker together, which spares switches between processes."""
# Native code aborts when it cannot allocate, and the kernel kills when the machine cannot.
_OUT_OF_MEMORY = (-signal.SIGABRT, -signal.SIGTRAP, -signal.SIGKILL)

_Page = tuple[RawPage, Template | None]
_HARMLESS: _Page = RawPage("http://localhost/", b"<p>"), None


class _Process:
    """One worker, used by one thread at a time."""

    def __init__(self, seconds: float, memory_bytes: int) -> None:
        self._channel, theirs = socket.socketpair()
        self._replies = self._channel.makefile("rb", buffering=1 << 18)
        self.deadline = float("inf")
        self.overran = False
        command = [sys.executable, "-P", "-m", "indexer.extract.pool_process"]
        with theirs:
            self.popen = subprocess.Popen(
                [*command, str(os.getpid()), str(seconds), str(memory_bytes)],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                process_group=0,  # out of reach of the terminal's Ctrl-C
            )

    def read(self, pages: list[_Page], seconds: float) -> list[PackedDocument] | None:
        """Return None if the process died."""
        self.deadline = time.monotonic() + seconds
        try:
            self._channel.sendall(pickle.dumps(pages, pickle.HIGHEST_PROTOCOL))
            packed_documents: list[PackedDocument] = pickle.load(self._replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        finally:
            self.deadline = float("inf")
        return packed_documents

    def stop(self) -> int:
        """End the process, if it has not ended, and return its exit status."""
        self.popen.kill()
        self._replies.close()
        self._channel.close()
        return self.popen.wait()


class ParserPool:
    """Reads bodies in worker processes, which start when first needed. Thread-safe."""

    def __init__(
        self,
        processes: int | None = None,
        *,
        seconds: float = READ_SECONDS,
        memory_bytes: int = READ_MEMORY_BYTES,
    ) -> None:
        count = processes or min(os.cpu_count() or 1, _DEFAULT_PROCESSES)
        self._seconds, self._memory_bytes = seconds, memory_bytes
        # On Linux a worker dies with the thread that started it, so these last until `close`.
        self._threads = ThreadPoolExecutor(count, "reader")
        self._running: set[_Process] = set()
        self._idle: LifoQueue[_Process | None] = LifoQueue()
        for _ in range(count):
            self._idle.put(None)
        self._waiting: deque[tuple[_Page, Future[PackedDocument]]] = deque()
        self._free_threads = count
        self._lock = Lock()
        self._closed = Event()
        Thread(target=self._watch, name="reader-watch", daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start_one(self) -> None:
        """Have a worker ready for the first page."""
        self.submit(*_HARMLESS)

    def submit(self, body: RawPage, template: Template | None = None) -> Future[PackedDocument]:
        """Start reading a body. Whatever it does to its worker, there is a result.

        Given its site's template, the worker labels it too, which spares the indexer that.
        """
        future: Future[PackedDocument] = Future()
        with self._lock:
            self._waiting.append(((body, template), future))
            if self._free_threads:
                self._threads.submit(self._work)
                self._free_threads -= 1
        return future

    def close(self) -> None:
        """Finish what was submitted, then end the workers."""
        self._threads.shutdown()
        self._closed.set()
        while self._running:
            self._running.pop().stop()

    def _work(self) -> None:
        while group := self._next_group():
            try:
                packed_documents = self._read([page for page, _ in group])
            except Exception as error:
                for _, future in group:
                    future.set_exception(error)
            else:
                for (_, future), packed_document in zip(group, packed_documents, strict=True):
                    future.set_result(packed_document)

    def _next_group(self) -> list[tuple[_Page, Future[PackedDocument]]]:
        """Return none to a thread that is to rest."""
        group: list[tuple[_Page, Future[PackedDocument]]] = []
        size = 0
        with self._lock:
            while self._waiting:
                (body, template), future = self._waiting[0]
                # A small document may take long, so it holds up no other.
                size += len(body.content) if "html" in body.content_type else _GROUP_BYTES
                if group and size > _GROUP_BYTES:
                    break
                self._waiting.popleft()
                if future.set_running_or_notify_cancel():
                    group.append(((body, template), future))
            self._free_threads += not group
        return group

    def _read(self, pages: list[_Page]) -> list[PackedDocument]:
        outcome = self._attempt(pages)
        if isinstance(outcome, Reason) and len(pages) > 1:  # to find the one that is to blame
            return [self._read([page])[0] for page in pages]
        if isinstance(outcome, Reason) and outcome != Reason.READ_TIME:
            outcome = self._attempt(pages)
        if isinstance(outcome, Reason):
            from indexer.extract.parse import unread

            return [PackedDocument.of(unread(pages[0][0], outcome))]
        return outcome

    def _attempt(self, pages: list[_Page]) -> list[PackedDocument] | Reason:
        """Return what the pages hold, or why their worker died."""
        seconds = self._seconds if len(pages) == 1 else min(self._seconds, _GROUP_SECONDS)
        process = self._idle.get()
        try:
            process = process or self._start()
            if (packed_documents := process.read(pages, seconds)) is not None:
                return packed_documents
            dead, process = process, None
            status = self._stop(dead)
            if dead.overran:
                return Reason.READ_TIME
            return Reason.READ_MEMORY if status in _OUT_OF_MEMORY else Reason.BROKEN
        finally:
            self._idle.put(process)

    def _start(self) -> _Process:
        """Return a worker that has shown that it can read, so no page is blamed for its start."""
        for _ in range(MAX_STARTS):
            process = _Process(self._seconds, self._memory_bytes)
            self._running.add(process)
            if process.read([_HARMLESS], READ_SECONDS) is not None:
                return process
            status = self._stop(process)
        raise ZhusouError(
            "the processes that read pages die as they start, with status %(status)s", status=status
        )

    def _stop(self, process: _Process) -> int:
        self._running.discard(process)
        return process.stop()

    def _watch(self) -> None:
        while not self._closed.wait(_WATCH_SECONDS):
            for process in self._running.copy():
                if time.monotonic() > process.deadline:
                    process.overran = True
                    process.popen.kill()
