"""A process's children, and what it asks of the system for itself."""

import ctypes
import gc
import os
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from enum import IntEnum
from functools import partial

from indexer.base.audit import UNATTENDED_VARIABLE

_PR_SET_PDEATHSIG = 1
_M_ARENA_MAX = -8
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None  # not looked up after a fork


class Priority(IntEnum):
    """Niceness. Searches come first, and keep the priority that they were started with."""

    BACKGROUND = 5  # crawling and indexing, which may take every core
    PARSER = 10  # parsers are many, and must not starve the one process that indexes their pages
    IDLE = 19


def lower_priority(priority: Priority) -> None:
    """Give way to other work. Call it before threads start; they and children inherit it."""
    os.nice(max(priority - os.nice(0), 0))


def pause_garbage_collection() -> None:
    """Call before large imports, which make no garbage worth a search."""
    gc.disable()


def collect_garbage_rarely(allocations: int = 50_000) -> None:
    """Call once loaded: what exists now is never searched for cycles, and new objects seldom.

    Pages and searches make many small objects and no cycles. Collecting at Python's usual rate
    would double a crawl's CPU time, and a full collection would stall a search.
    """
    gc.freeze()
    gc.set_threshold(allocations)
    gc.enable()


def start_command(arguments: Sequence[str]) -> subprocess.Popen[bytes]:
    """Start a `zhusou` command in a session of its own."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "zhusou", *arguments],
        env=os.environ | {UNATTENDED_VARIABLE: "1"},
        stdin=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=partial(end_with_parent, os.getpid(), signal.SIGTERM) if _prctl else None,
    )


def exit_on_sigterm() -> None:
    """Have SIGTERM unwind the main thread, as Ctrl-C does, and lose neither of them.

    Python discards an exception that is raised in a finalizer or a fork hook. An alarm then raises
    the exit again, a moment later.
    """

    def exit_later(discarded: "sys.UnraisableHookArgs") -> None:
        if issubclass(discarded.exc_type, SystemExit | KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.05)
        else:
            sys.__unraisablehook__(discarded)

    sys.unraisablehook = exit_later
    for number in (signal.SIGALRM, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit())


def end_with_parent(parent: int, signal_number: int) -> None:
    """On Linux, get this signal when the thread that started this process ends."""
    if _prctl:
        _prctl(_PR_SET_PDEATHSIG, signal_number)
    if os.getppid() != parent:
        os._exit(1)


def end_with_peer(socket: int) -> None:
    """End at once when the socket's other end closes, even with messages unread.

    This is for a child whose parent may start it from a thread that does not last.
    """

    def watch() -> None:
        hang_up = select.poll()
        hang_up.register(socket, select.POLLHUP)
        hang_up.poll()
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def share_one_heap() -> None:
    """Call before threads start. glibc gives each its own, whose free space no other can use."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)


def return_free_memory() -> None:
    """Hand back what loading has freed, which glibc would keep."""
    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
