"""Runs the web server and its helpers as children, for `zhusou serve` and `zhusou up`."""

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


class Helper:
    """A command that is started again whenever it ends, after a pause that grows if it keeps on.

    Only its first run gets `first_arguments`.
    """

    def __init__(
        self, name: str, arguments: Sequence[str], first_arguments: Sequence[str] = ()
    ) -> None:
        self._name, self._arguments, self._first_arguments = name, arguments, first_arguments
        self.process: subprocess.Popen[bytes] | None = None
        self._start_at, self._pause = 0.0, 1

    def keep_running(self) -> None:
        now = time.monotonic()
        if self.process is None and now >= self._start_at:
            self.process = start_command([*self._arguments, *self._first_arguments])
            self._start_at, self._first_arguments = now, ()
        elif self.process and self.process.poll() is not None:
            if now - self._start_at > MAX_RESTART_PAUSE_SECONDS:
                self._pause = 1
            click.echo(
                f"The {self._name} has stopped; it starts again in {self._pause} s.", err=True
            )
            self.process, self._start_at = None, now + self._pause
            self._pause = min(2 * self._pause, MAX_RESTART_PAUSE_SECONDS)


class Supervisor:
    """Lives as long as the web server does, and keeps the worker and other helpers running.

    The children have sessions of their own, so that Ctrl-C reaches each of them once, through us.
    """

    def __init__(self) -> None:
        self._stop_requests = 0
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, self._request_stop)

    def run(self, host: str, port: int, *others: Helper) -> bool:
        """Run them all until told to stop, and say whether all ended well."""
        if self._stop_requests:
            return True
        server = start_command(["serve", "--no-worker", f"--host={host}", f"--port={port}"])
        helpers = [Helper("worker", ["worker"]), *others]
        try:
            while server.poll() is None and not self._stop_requests:
                for helper in helpers:
                    helper.keep_running()
                time.sleep(_POLL_SECONDS)
            if server.returncode is not None and server.returncode < 0:
                click.echo(f"Error: signal {-server.returncode} killed the web server", err=True)
            return not server.returncode
        finally:
            self._stop(*[helper.process for helper in helpers if helper.process], server)

    def _request_stop(self, *_: object) -> None:
        self._stop_requests += 1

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
