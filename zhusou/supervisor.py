"""Runs the web server and the crawler as children, for `zhusou up`."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence

import click

STOP_SECONDS = 20  # for a child to stop by itself, before it is killed
MAX_RESTART_PAUSE_SECONDS = 60
_POLL_SECONDS = 0.1
_PR_SET_PDEATHSIG = 1


class Supervisor:
    """Lives as long as the web server does, and restarts the crawler whenever that ends.

    The children have sessions of their own, so that Ctrl-C reaches each of them once, through us.
    """

    def __init__(self) -> None:
        self._stop_requests = 0
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, self._request_stop)

    def run(self, serve: Sequence[str], crawl: Sequence[str]) -> bool:
        """Run the two commands, and say whether all ended well."""
        server, crawler = self._start(serve), self._start(crawl)
        started, pause = time.monotonic(), 1
        try:
            while self._runs_for(server, _POLL_SECONDS):
                if crawler.poll() is None:
                    continue
                if time.monotonic() - started > MAX_RESTART_PAUSE_SECONDS:
                    pause = 1
                click.echo(f"The crawler has stopped; it starts again in {pause} s.", err=True)
                if self._runs_for(server, pause):
                    crawler, started = self._start(crawl), time.monotonic()
                    pause = min(2 * pause, MAX_RESTART_PAUSE_SECONDS)
            if server.returncode is not None and server.returncode < 0:
                click.echo(f"Error: signal {-server.returncode} killed the web server", err=True)
            return not server.returncode
        finally:
            self._stop(crawler, server)

    def _request_stop(self, *_: object) -> None:
        self._stop_requests += 1

    def _runs_for(self, server: subprocess.Popen[bytes], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while server.poll() is None and not self._stop_requests:
            if time.monotonic() >= deadline:
                return True
            time.sleep(_POLL_SECONDS)
        return False

    def _start(self, arguments: Sequence[str]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "zhusou", *arguments],
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=_ending_with_us() if sys.platform == "linux" else None,
        )

    def _stop(self, *children: subprocess.Popen[bytes]) -> None:
        """Ask them to stop; kill those that take too long, or at a second Ctrl-C."""
        for child in children:
            child.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for child in children:
            while child.poll() is None:
                if self._stop_requests > 1 or time.monotonic() > deadline:
                    os.killpg(child.pid, signal.SIGKILL)
                    child.wait()
                time.sleep(_POLL_SECONDS)


def _ending_with_us() -> Callable[[], None]:
    """A function by which a child asks Linux for SIGTERM when this process dies in any way."""
    prctl, parent = ctypes.CDLL(None).prctl, os.getpid()

    def ask() -> None:
        prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)
        if os.getppid() != parent:
            os._exit(1)

    return ask
