"""Running a `zhusou` command as a child that does not outlive its parent."""

import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence

_PR_SET_PDEATHSIG = 1


def start_command(arguments: Sequence[str]) -> subprocess.Popen[bytes]:
    """Start it in a session of its own. On Linux it gets SIGTERM when the calling thread ends."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "zhusou", *arguments],
        stdin=subprocess.DEVNULL,
        start_new_session=True,
        preexec_fn=_ending_with_us() if sys.platform == "linux" else None,
    )


def _ending_with_us() -> Callable[[], None]:
    prctl, parent = ctypes.CDLL(None).prctl, os.getpid()

    def ask() -> None:
        prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
        if os.getppid() != parent:
            os._exit(1)

    return ask
