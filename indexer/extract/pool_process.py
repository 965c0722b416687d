"""The process that reads bodies for `ParserPool`: pickles in and out, on its stdin, a socket."""

import math
import pickle
import resource
import signal
import socket
import sys
from contextlib import suppress

from indexer.base.processes import Priority, collect_garbage_rarely, end_with_parent, lower_priority
from indexer.base.reasons import Reason
from indexer.extract.content.labelled import packed_document_with_labels
from indexer.extract.model.document import RawPage, Template
from indexer.extract.model.packed import PackedDocument
from indexer.extract.parse import parse, unread


def _read(body: RawPage, template: Template | None) -> PackedDocument:
    """To die of an error of ours would have the page taken for a broken file."""
    try:
        return packed_document_with_labels(parse(body), template)
    except Exception as error:
        problem = Reason.READ_MEMORY if isinstance(error, MemoryError) else Reason.FAULT
        return PackedDocument.of(unread(body, problem))


def serve(parent: int, seconds: float, memory_bytes: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent(parent, signal.SIGKILL)
    with suppress(ValueError):  # the limit that was inherited is lower still
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    lower_priority(Priority.PARSER)
    collect_garbage_rarely()
    channel = socket.socket(fileno=sys.stdin.fileno())
    requests = channel.makefile("rb")
    with suppress(EOFError, ConnectionError):
        while True:
            pages = pickle.load(requests)
            # The parent keeps the time limit. This ends a stuck worker whose parent is gone.
            signal.alarm(math.ceil(seconds) + 5)
            packed_documents = [_read(body, template) for body, template in pages]
            signal.alarm(0)
            channel.sendall(pickle.dumps(packed_documents, pickle.HIGHEST_PROTOCOL))


if __name__ == "__main__":
    serve(int(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3]))
