"""The processes that a test has started, however far they have detached themselves."""

import ctypes
import os
from contextlib import contextmanager, suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36

# What each kind of helper process has in its command line.
INDEXER = "indexer.indexing.process_main"
PARSER = "indexer.extract.pool_process"
KEEPER = "indexer.store.embedded.keeper"


def family(*roots):
    """These processes and their descendants, as far as they still live."""
    members = set()
    for root in roots:
        with suppress(psutil.NoSuchProcess):
            members |= {root, *root.children(recursive=True)}
    return {member for member in members if _command(member)}


def running(kind, processes):
    return [process for process in processes if kind in _command(process)]


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


@contextmanager
def adopting_orphans():
    """Make orphans our children rather than init's. Gives a function that lists our new family."""
    prctl, us = ctypes.CDLL(None).prctl, psutil.Process()
    earlier = set(us.children())

    def children():
        return set(us.children()) - earlier

    assert prctl(_PR_SET_CHILD_SUBREAPER, 1) == 0
    try:
        yield lambda: family(*children())
    finally:
        while left := children():
            kill(family(*left))
            for child in left:
                os.waitpid(child.pid, 0)
        prctl(_PR_SET_CHILD_SUBREAPER, 0)


def _command(process):
    """Empty once the process has ended."""
    try:
        return " ".join(process.cmdline())
    except psutil.NoSuchProcess:
        return ""
