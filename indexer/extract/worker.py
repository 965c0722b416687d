"""The process that reads bodies for `Readers`: pickles in and out, on the socket at its stdin."""

import ctypes
import gc
import math
import os
import pickle
import resource
import signal
import socket
import sys
from contextlib import suppress

from indexer.extract.read import read

_PR_SET_PDEATHSIG = 1


def serve(parent: int, seconds: float, memory_bytes: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        return
    with suppress(ValueError):  # the limit that was inherited is lower still
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # A page makes thousands of tuples and no cycles.
    gc.freeze()
    gc.set_threshold(50_000)
    channel = socket.socket(fileno=sys.stdin.fileno())
    requests = channel.makefile("rb")
    with suppress(EOFError, ConnectionError):
        while True:
            body = pickle.load(requests)
            # The parent keeps the time limit. This ends a stuck worker whose parent is gone.
            signal.alarm(math.ceil(seconds) + 5)
            reply = pickle.dumps(read(body), pickle.HIGHEST_PROTOCOL)
            signal.alarm(0)
            channel.sendall(pickle.dumps(reply, pickle.HIGHEST_PROTOCOL))  # framed, to be kept


if __name__ == "__main__":
    serve(int(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3]))
