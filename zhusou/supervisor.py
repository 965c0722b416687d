"""Runs the web server and the crawler as children, for `zhusou up`."""

import os
import signal
import subprocess
import time
from collections.abc import Sequence

import click

from indexer.base.processes import start_command

STOP_SECONDS = 20  # for a child to stop by itself, before it is killed
MAX_RESTART_PAUSE_SECONDS = 60
_POLL_SECONDS = 0.1
_CRAWL = ("crawl", "--forever")


class Supervisor:
    """Lives as long as the web server does, and restarts the crawler whenever that ends.

    The children have sessions of their own, so that Ctrl-C reaches each of them once, through us.
    """

    def __init__(self) -> None:
        self._stop_requests = 0
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, self._request_stop)

    def run(self, host: str, port: int, seeds: Sequence[str]) -> bool:
        """Run both until told to stop, and say whether all ended well."""
        if self._stop_requests:
            return True
        server = start_command(["serve", f"--host={host}", f"--port={port}"])
        # Only the first crawler gets the seeds: a later one would bring back a removed site.
        crawler = start_command([*_CRAWL, "--", *seeds])
        started, pause = time.monotonic(), 1
        try:
            while self._runs_for(server, _POLL_SECONDS):
                if crawler.poll() is None:
                    continue
                if time.monotonic() - started > MAX_RESTART_PAUSE_SECONDS:
                    pause = 1
                click.echo(f"The crawler has stopped; it starts again in {pause} s.", err=True)
                if self._runs_for(server, pause):
                    crawler, started = start_command(_CRAWL), time.monotonic()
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
