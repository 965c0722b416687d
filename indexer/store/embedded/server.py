"""A client's side of the embedded server: join it, start it if need be, leave it."""

import fcntl
import hashlib
import os
import shutil
import signal
import socket
import stat
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import platformdirs

from indexer.base.errors import ZhusouError
from indexer.store.embedded.folder import (
    DATABASE,
    POLL_SECONDS,
    PORT,
    ROLE,
    SOCKET,
    Folder,
    is_locked,
    lock,
)
from indexer.store.embedded.programs import bundled_folder

WAIT_SECONDS = 120  # for the server to finish starting or stopping
_MAX_SOCKET_PATH_BYTES = 103
_WAL_FILE_BYTES = 16 << 20


def data_folder() -> Path:
    chosen = os.environ.get("ZHUSOU_DATA")
    return (
        Path(chosen).expanduser() if chosen else platformdirs.user_data_path("zhusou")
    ).resolve()


def is_disk_full(folder: Path) -> bool:
    """Whether it lacks room for one more file of the write-ahead log."""
    return folder.exists() and shutil.disk_usage(folder).free < _WAL_FILE_BYTES


def has_cluster(data: Path) -> bool:
    return Folder(data / "postgres").cluster.exists()


class EmbeddedServer:
    """The server of one data folder. It runs while any process has joined it, or it is pinned."""

    def __init__(self, data: Path) -> None:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.data = data
        self._folder = Folder(_private_folder(data / "postgres"))
        self._hold: int | None = None
        host = quote(os.fsencode(self._socket_folder()))
        self.url = f"postgresql://{ROLE}@/{DATABASE}?host={host}&port={PORT}"

    def join(self) -> None:
        """Have the server run until `leave`, or the end of this process and its forks."""
        with self._folder.control():
            if not self._folder.has_clients() and not self.is_running():
                self._folder.pin.unlink(missing_ok=True)  # left from before a reboot
            self._hold = lock(self._folder.clients_lock, fcntl.LOCK_SH)
            try:
                self._start()
            except BaseException:
                self._let_go()
                raise

    def revive(self) -> None:
        """Start the server again if it has died since `join`."""
        if self._hold is not None and not self.is_running():
            with self._folder.control():
                self._start()

    def leave(self) -> None:
        """Let go of the server; the last one out stops it."""
        if self._hold is not None:
            self._let_go()
            with suppress(FileNotFoundError):  # a deleted folder stops the server by itself
                self._stop_if_unwanted()

    def pin(self) -> None:
        """Keep the server running after its last client has left."""
        self._folder.pin.touch()

    def unpin(self) -> bool:
        """Undo `pin`, and say whether the server has stopped: it stays for its other clients."""
        self._folder.pin.unlink(missing_ok=True)
        return self._stop_if_unwanted()

    def is_running(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            answers = probe.connect_ex(str(self._socket_folder() / SOCKET)) == 0
        return answers and self._folder.ready_pid() is not None

    def _let_go(self) -> None:
        hold, self._hold = self._hold, None
        if hold is not None:
            os.close(hold)

    def _start(self) -> None:
        deadline = time.monotonic() + WAIT_SECONDS
        while not self.is_running():
            if time.monotonic() > deadline:
                raise ZhusouError(
                    f"the embedded PostgreSQL does not answer; see {self._folder.log}"
                )
            if is_locked(self._folder.server_lock):  # it is starting, or some of it is still dying
                time.sleep(POLL_SECONDS)
            else:
                self._launch_keeper()

    def _launch_keeper(self) -> None:
        held = lock(self._folder.server_lock, fcntl.LOCK_EX)
        try:
            keeper = [sys.executable, "-E", "-S", "-m", f"{__package__}.keeper"]
            complaint = subprocess.run(
                [*keeper, str(self._folder.path), str(bundled_folder() or ""), str(held)],
                cwd=Path(__file__).parents[3],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[held],
                start_new_session=True,  # Ctrl-C must reach the clients first
            ).stdout
        finally:
            os.close(held)
        if complaint:
            cause = complaint.decode(errors="replace").splitlines()[-1]
            raise ZhusouError(f"the embedded PostgreSQL in {self._folder.path} failed: {cause}")

    def _stop_if_unwanted(self) -> bool:
        with self._folder.control():
            if self._folder.is_wanted():
                return False
            if not self.is_running():
                return True
            if pid := self._folder.ready_pid():
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGINT)
            return self._folder.wait_until_stopped(WAIT_SECONDS)

    def _socket_folder(self) -> Path:
        """The cluster, or a short link to it where libpq could not use its path."""
        cluster = self._folder.cluster
        path = os.fsencode(cluster / SOCKET)
        if len(path) <= _MAX_SOCKET_PATH_BYTES and b"," not in path:
            return cluster
        links = _private_folder(Path(f"/tmp/zhusou-{os.geteuid()}"))
        link = links / hashlib.sha256(path).hexdigest()[:32]
        with suppress(FileExistsError):
            link.symlink_to(cluster)
        return link


def _private_folder(path: Path) -> Path:
    """Make a folder that only this user can enter, or check that it is one."""
    path.mkdir(mode=0o700, exist_ok=True)
    if {path.lstat().st_uid, path.stat().st_uid} != {os.geteuid()}:
        raise ZhusouError(f"{path} belongs to another user; run zhusou as that user")
    if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        raise ZhusouError(f"{path} is open to other users; close it with chmod 700")
    return path
