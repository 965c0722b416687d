"""The detached process that creates the cluster, runs PostgreSQL and stops it when unwanted.

It is started with the server lock already held. It closes its standard output once the server is
ready, or writes there why it is not. It uses the standard library alone, to start quickly.
"""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import BinaryIO

from indexer.base.errors import ZhusouError
from indexer.store.embedded.account import Account, unprivileged_account
from indexer.store.embedded.folder import (
    DATABASE,
    POLL_SECONDS,
    PORT,
    ROLE,
    SOCKET,
    SUPERUSER,
    Folder,
)

WATCH_SECONDS = 0.5
_NEW_CLUSTER_BYTES = 48 << 20

_INITDB = (
    f"--username={SUPERUSER}",
    "--auth-local=trust",
    "--auth-host=reject",
    "--encoding=UTF8",
    "--locale=C",
    "--locale-provider=builtin",  # sorts the same whatever C library the system has
    "--builtin-locale=C.UTF-8",
    # Naming these spares initdb its trial runs of the server.
    "--set=max_connections=200",
    "--set=dynamic_shared_memory_type=mmap",  # /dev/shm is small in containers
)

# The role is no superuser, so that no statement can reach files or programs.
_SET_UP = f"""\
CREATE ROLE {ROLE} LOGIN
ALTER DATABASE postgres RENAME TO {DATABASE}
ALTER DATABASE {DATABASE} OWNER TO {ROLE}
"""

# Given at each start, so that a new release's values reach old clusters.
_SETTINGS = {
    "listen_addresses": "",
    "port": PORT,
    "unix_socket_directories": ".",  # relative to the cluster, whose path may be of any length
    "unix_socket_permissions": "0700",
    "wal_level": "minimal",
    "max_wal_senders": 0,
    "max_logical_replication_workers": 0,
    "wal_buffers": "16MB",
    "wal_init_zero": "off",
    "min_wal_size": "32MB",
    "max_wal_size": "512MB",
    "work_mem": "32MB",
    "maintenance_work_mem": "128MB",
    "random_page_cost": 1.1,
    "io_method": "sync",
    "client_connection_check_interval": "1s",  # a killed client's statement ends, with its locks
    # Merges delete large rows in bursts; vacuuming soon lets the next merge reuse their space.
    "autovacuum_naptime": "10s",
    "autovacuum_vacuum_scale_factor": 0.1,
    "autovacuum_vacuum_cost_limit": 2000,
    # ANALYZE holds 300 rows in memory for each unit of this, and many rows are 8 kB wide.
    "default_statistics_target": 10,
    # Statements hold whole pages, which would swell the log.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
    # libpq prints what it is told while connecting, such as three lines on each crash.
    "client_min_messages": "error",
}


class Keeper:
    def __init__(self, folder: Folder, account: Account, server_lock: int, log: BinaryIO) -> None:
        self._folder = folder
        self._account = account
        self._server_lock = server_lock
        self._log = log

    def keep(self) -> None:
        """Run the server until it stops."""
        folder = self._folder
        if not folder.cluster.exists():
            self._create_cluster()
        # The server lock proves these stale; PostgreSQL would trust a reused process id in them.
        folder.pid_file.unlink(missing_ok=True)
        (folder.cluster / f"{SOCKET}.lock").unlink(missing_ok=True)

        settings = [f"--{name}={value}" for name, value in _SETTINGS.items()]
        server = self._start("postgres", folder.cluster, *settings)
        signal.signal(signal.SIGTERM, lambda *_: server.send_signal(signal.SIGINT))
        while folder.ready_pid() is None:
            if server.poll() is not None:
                raise self._failure()
            time.sleep(POLL_SECONDS)
        os.dup2(self._log.fileno(), sys.stdout.fileno())
        os.dup2(self._log.fileno(), sys.stderr.fileno())
        threading.Thread(target=self._stop_when_unwanted, args=[server], daemon=True).start()
        server.wait()

    def _stop_when_unwanted(self, server: subprocess.Popen[bytes]) -> None:
        try:
            while True:
                time.sleep(WATCH_SECONDS)
                with self._folder.control():
                    if not self._folder.is_wanted():
                        server.send_signal(signal.SIGINT)
                        server.wait()
                        return
        except FileNotFoundError:  # the folder was deleted, so there is nothing left to save
            server.send_signal(signal.SIGQUIT)

    def _create_cluster(self) -> None:
        """Build it under another name, so that an interrupted start leaves no half of one."""
        page = self._folder.cluster.with_suffix(".new")
        shutil.rmtree(page, ignore_errors=True)
        page.mkdir(mode=0o700)
        self._run("initdb", page, *_INITDB)
        self._run("postgres", page, "--single", "--exit_on_error=on", "template1", sql=_SET_UP)
        page.rename(self._folder.cluster)

    def _run(self, program: str, cluster: Path, *arguments: str, sql: str = "") -> None:
        process = self._start(program, cluster, *arguments)
        process.communicate(sql.encode())
        if process.returncode:
            raise self._failure()

    def _start(self, program: str, cluster: Path, *arguments: str) -> subprocess.Popen[bytes]:
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": self._log}
        return self._account.start(program, cluster, *arguments, hold=self._server_lock, **streams)

    def _failure(self) -> ZhusouError:
        lines = self._folder.log.read_text(errors="replace").splitlines()
        causes = [line for line in lines if any(w in line for w in ("FATAL", "PANIC", "error"))]
        if not causes and shutil.disk_usage(self._folder.path).free < _NEW_CLUSTER_BYTES:
            return ZhusouError("its disk is full")  # too full for the log to say so
        return ZhusouError((causes or lines or ["it gave no reason"])[0])


def main(path: str, programs: str, server_lock: str) -> None:
    if os.fork():  # the client is left with no child to wait for
        os._exit(0)
    os.chdir("/")
    folder = Folder(Path(path))
    try:
        if folder.log.exists():
            folder.log.replace(folder.log.with_suffix(".log.1"))
        with (
            folder.log.open("ab") as log,
            unprivileged_account(Path(programs), folder.path) as account,
        ):
            Keeper(folder, account, int(server_lock), log).keep()
    except (ZhusouError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
