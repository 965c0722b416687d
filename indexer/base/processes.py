"""A process's children, and what it asks of the system for itself."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from functools import partial

_PR_SET_PDEATHSIG = 1
_M_ARENA_MAX = -8
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None  # not looked up after a fork


def start_command(arguments: Sequence[str]) -> subprocess.Popen[bytes]:
    """Start a `zhusou` command in a session of its own."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "zhusou", *arguments],
        stdin=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=partial(end_with_parent, os.getpid(), signal.SIGTERM) if _prctl else None,
    )


def end_with_parent(parent: int, signal_number: int) -> None:
    """On Linux, get this signal when the thread that started this process ends."""
    if _prctl:
        _prctl(_PR_SET_PDEATHSIG, signal_number)
    if os.getppid() != parent:
        os._exit(1)


def share_one_heap() -> None:
    """Call before threads start. glibc gives each its own, whose free space no other can use."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)
