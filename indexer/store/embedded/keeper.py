"""The detached process that creates the cluster, runs PostgreSQL and stops it when unwanted.

It is started with the server lock already held. It closes its standard output once the server is
ready, or writes there why it is not. It uses the standard library alone, to start quickly.
"""

import locale
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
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
from indexer.store.embedded.programs import (
    OLDEST_FOR_NEW_CLUSTER,
    VARIABLE,
    installed_programs,
)

WATCH_SECONDS = 0.5
_NEW_CLUSTER_BYTES = 48 << 20

_INITDB = (
    f"--username={SUPERUSER}",
    "--auth-local=trust",
    "--auth-host=reject",
    "--encoding=UTF8",
    "--locale=C",  # sorts the same whatever C library the system has
)
_INITDB_SINCE_17 = (
    "--locale-provider=builtin",
    "--builtin-locale=C.UTF-8",
    # Naming these spares initdb its trial runs of the server.
    "--set=max_connections=200",
    "--set=dynamic_shared_memory_type=mmap",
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
    "max_connections": 200,
    "dynamic_shared_memory_type": "mmap",  # /dev/shm is small in containers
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
_SETTINGS_SINCE_18 = {"io_method": "sync"}


class Keeper:
    def __init__(self, folder: Folder, account: Account, server_lock: int, log: BinaryIO) -> None:
        self._folder = folder
        self._account = account
        self._version = account.programs.version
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

        chosen = _SETTINGS | (_SETTINGS_SINCE_18 if self._version >= 18 else {})
        settings = [f"--{name}={value}" for name, value in chosen.items()]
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
        draft = self._folder.cluster.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        options = _INITDB_SINCE_17 if self._version >= 17 else _unicode_letters()
        self._run("initdb", draft, *_INITDB, *options)
        self._run("postgres", draft, "--single", "--exit_on_error=on", "template1", sql=_SET_UP)
        draft.rename(self._folder.cluster)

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


def _unicode_letters() -> tuple[str, ...]:
    """The option with which `lower` and regular expressions know more than ASCII, if any."""
    try:
        return (f"--lc-ctype={locale.setlocale(locale.LC_CTYPE, 'C.UTF-8')}",)
    except locale.Error:
        return ()


@contextmanager
def _account_for(folder: Folder, bundled: Path | None) -> Iterator[Account]:
    """Choose the programs. An existing cluster can be opened only by its own major version."""
    version = int(folder.version_file.read_text()) if folder.version_file.exists() else None
    for programs in installed_programs(bundled, folder.programs_link.resolve()):
        if programs.version == version if version else programs.version >= OLDEST_FOR_NEW_CLUSTER:
            with unprivileged_account(programs, folder.path) as account:
                if account:
                    if not programs.is_bundled:
                        folder.remember(programs.folder)
                    yield account
                    return
    wanted = version or f"{OLDEST_FOR_NEW_CLUSTER} or newer"
    suffixes = (f"-{version}", f"={version}") if version else ("", "")
    raise ZhusouError(
        f"it needs the programs of PostgreSQL {wanted}; install postgresql{suffixes[0]} with apt or"
        f" postgresql{suffixes[1]} from conda-forge, or name their folder in {VARIABLE}"
    )


def main(path: str, bundled: str, server_lock: str) -> None:
    if os.fork():  # the client is left with no child to wait for
        os._exit(0)
    os.chdir("/")
    folder = Folder(Path(path))
    try:
        if folder.log.exists():
            folder.log.replace(folder.log.with_suffix(".log.1"))
        with (
            folder.log.open("ab") as log,
            _account_for(folder, Path(bundled) if bundled else None) as account,
        ):
            Keeper(folder, account, int(server_lock), log).keep()
    except (ZhusouError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
