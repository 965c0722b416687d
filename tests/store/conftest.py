"""A PostgreSQL as a database administrator would provide it, and PgBouncer before it."""

import os
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg2
import pytest

from indexer.store.embedded.account import unprivileged_account
from indexer.store.embedded.programs import installed_programs
from tests.webapp.support import wait_for

PASSWORD = "s3cret"


class ExternalServer:
    """It listens on loopback, with TLS, and its role is plain."""

    def __init__(self, cluster, port):
        self._cluster, self.port = cluster, port
        self._names = (f"search_{number}" for number in count())
        self.execute(f"CREATE ROLE plain LOGIN PASSWORD '{PASSWORD}'")

    def execute(self, statement):
        with closing(
            psycopg2.connect(host=self._cluster, port=self.port, user="postgres")
        ) as admin:
            admin.autocommit = True
            admin.cursor().execute(statement)

    def create(self):
        name = next(self._names)
        self.execute(f"CREATE DATABASE {name} OWNER plain")
        return name

    def url(self, name):
        return f"postgresql://plain:{PASSWORD}@127.0.0.1:{self.port}/{name}"


def _make_certificate(cluster):
    files = cluster / "server.crt", cluster / "server.key"
    request = "req -x509 -nodes -subj /CN=localhost -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    command = ["openssl", *request.split(), "-out", files[0], "-keyout", files[1]]
    subprocess.run(command, check=True, capture_output=True)
    for file in files:
        file.chmod(0o600)
        os.chown(file, cluster.stat().st_uid, -1)


@pytest.fixture(scope="session")
def external(tmp_path_factory):
    """It runs the system's programs, as the bundled ones have no TLS."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("ZHUSOU_POSTGRES", raising=False)
        programs = installed_programs(None)
    assert programs, "these tests need the system's PostgreSQL, which .ci/run installs"
    folder = tmp_path_factory.mktemp("external")
    cluster = folder / "pg"
    cluster.mkdir(mode=0o700)
    with unprivileged_account(programs[-1], folder) as account, (folder / "held").open("w") as held:
        options = ["-U", "postgres", "-E", "UTF8", "--no-sync", "--auth-host=scram-sha-256"]
        options.append("--auth-local=trust")
        assert account.start("initdb", cluster, *options, hold=held.fileno()).wait() == 0
        _make_certificate(cluster)
        with socket.create_server(("127.0.0.1", 0)) as unused:
            port = unused.getsockname()[1]
        options = [
            "-F",
            "-l",
            "-h",
            "127.0.0.1",
            "-p",
            str(port),
            "-k",
            ".",
            "--logging_collector=1",
        ]
        with account.start("postgres", cluster, *options, hold=held.fileno()) as server:
            try:
                pid_file = cluster / "postmaster.pid"
                wait_for(lambda: pid_file.exists() and "ready" in pid_file.read_text())
                yield ExternalServer(cluster, port)
            finally:
                server.send_signal(signal.SIGQUIT)


@pytest.fixture
def pgbouncer(external):
    """`pgbouncer(name, setting=value)` starts one before that database, and gives its URL."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    assert program, "these tests need PgBouncer, which .ci/run installs"

    @contextmanager
    def running(name, settings):
        with TemporaryDirectory() as temporary:
            folder, as_user = Path(temporary), ["--user=nobody"] if os.geteuid() == 0 else []
            if as_user:
                shutil.chown(folder, "nobody")
            (folder / "users").write_text(f'"plain" "{PASSWORD}"\n')
            settings |= {"unix_socket_dir": folder, "auth_file": folder / "users"}
            lines = ["[databases]", f"* = host=127.0.0.1 port={external.port}", "[pgbouncer]"]
            lines += [f"{setting} = {value}" for setting, value in settings.items()]
            (folder / "ini").write_text("\n".join(lines))
            with subprocess.Popen([program, "--quiet", *as_user, folder / "ini"]) as process:
                try:
                    wait_for((folder / ".s.PGSQL.6432").exists)
                    yield f"postgresql://plain:{PASSWORD}@/{name}?host={folder}&port=6432"
                finally:
                    process.kill()

    with ExitStack() as stack:
        yield lambda name, **settings: stack.enter_context(running(name, settings))
