"""The embedded server's folder, and the file locks by which its users agree.

The kernel drops a lock with the last process that holds it, so no state here outlives a `kill -9`.
"""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROLE = DATABASE = "zhusou"
SUPERUSER = "postgres"
PORT = 5432  # only names the socket: nothing listens on TCP
SOCKET = f".s.PGSQL.{PORT}"
POLL_SECONDS = 0.005


class Folder:
    """A folder that only its owner can enter; this is all that guards the socket inside."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.cluster = path / "cluster"  # PostgreSQL's own data folder, with the socket
        self.pid_file = self.cluster / "postmaster.pid"
        self.version_file = self.cluster / "PG_VERSION"
        self.programs_link = path / "programs"
        self.log = path / "server.log"
        self.pin = path / "keep-running"  # exists from `zhusou db start` to `zhusou db stop`
        self.clients_lock = path / "clients.lock"  # shared by every client
        self.server_lock = path / "server.lock"  # held by the keeper and all server processes

    @contextmanager
    def control(self) -> Iterator[None]:
        """Take the turn to join, leave, start or stop."""
        descriptor = lock(self.path / "control.lock", fcntl.LOCK_EX)
        try:
            yield
        finally:
            unlock(descriptor)

    def remember(self, programs: Path) -> None:
        """Note where the programs are, for a later command whose PATH does not lead to them."""
        if self.programs_link.resolve() != programs.resolve():
            self.programs_link.unlink(missing_ok=True)
            self.programs_link.symlink_to(programs)

    def has_clients(self) -> bool:
        return is_locked(self.clients_lock)

    def is_wanted(self) -> bool:
        return self.pin.exists() or self.has_clients()

    def ready_pid(self) -> int | None:
        """The server's process id if it has said that it is ready; it may have died since."""
        try:
            lines = self.pid_file.read_bytes().splitlines()
        except FileNotFoundError:
            return None
        return int(lines[0]) if lines and lines[-1].strip() == b"ready" else None

    def wait_until_stopped(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while is_locked(self.server_lock):
            if time.monotonic() > deadline:
                return False
            time.sleep(POLL_SECONDS)
        return True


def lock(path: Path, operation: int) -> int:
    """A descriptor that holds a `flock` on the file until all its copies are closed."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, operation)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor


def unlock(descriptor: int) -> None:
    """Release the lock even if another thread has forked a copy of the descriptor meanwhile."""
    fcntl.flock(descriptor, fcntl.LOCK_UN)
    os.close(descriptor)


def is_locked(path: Path) -> bool:
    try:
        unlock(lock(path, fcntl.LOCK_EX | fcntl.LOCK_NB))
    except BlockingIOError:
        return True
    return False
