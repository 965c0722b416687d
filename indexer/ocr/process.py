"""The process that reads pictures, at idle priority and under limits on time and memory."""

import multiprocessing
import os
import resource
import signal
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from indexer.base.errors import ZhusouError
from indexer.base.processes import Priority, end_with_parent, lower_priority
from indexer.extract.model.document import RawPage

PICTURE_CPU_SECONDS = 180
MEMORY_BYTES = 4 << 30
_ATTEMPTS = 2  # the first death may not be the picture's doing


class OcrProcess:
    """It starts when first needed, and again after a picture has killed it."""

    def __init__(self) -> None:
        self._child: tuple[BaseProcess, Connection] | None = None
        self._body: RawPage | None = None  # which the child has open

    def read(self, body: RawPage, digest: bytes) -> str | None:
        """Return the text of one of a file's pictures, or None if it cannot be read."""
        for _ in range(_ATTEMPTS):
            channel = self._channel()
            try:
                channel.send((None if body == self._body else body, digest))
                self._body = body
                text: str | None = channel.recv()
            except (EOFError, OSError):
                self.close()
            else:
                return text
        return None

    def close(self) -> None:
        if self._child:
            process, channel = self._child
            process.kill()
            process.join()
            channel.close()
        self._child = self._body = None

    def _channel(self) -> Connection:
        if self._child is None:
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs, os.getpid()), daemon=True)
            with theirs:
                process.start()
            self._child = process, ours
            try:
                failure = ours.recv()
            except EOFError:
                failure = "its process died"
            if failure:
                raise ZhusouError("OCR cannot start: %(cause)s", cause=failure)
        return self._child[1]


def _serve(channel: Connection, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent(parent, signal.SIGKILL)
    lower_priority(Priority.IDLE)
    with suppress(ValueError):  # the limit that was inherited is lower still
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        from indexer.extract.parse import parse
        from indexer.ocr.recognizer import Recognizer

        recognizer = Recognizer()
    except Exception as error:
        channel.send(repr(error))
        return
    channel.send(None)
    with suppress(EOFError):
        while True:
            body, digest = channel.recv()
            signal.setitimer(signal.ITIMER_PROF, PICTURE_CPU_SECONDS)  # which ends the process
            if body:
                pictures = {picture.digest: picture for picture in parse(body).pictures}
            text = None
            with suppress(Exception):  # a damaged picture; `zhusou ocr --retry` tries it again
                text = recognizer.read(pictures[digest].load())
            channel.send(text)
