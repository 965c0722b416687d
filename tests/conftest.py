"""Fixtures for every test: a real PostgreSQL, fresh databases on it, and the command line."""

import itertools
import os
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import psutil
import psycopg2
import pytest
from hypothesis import HealthCheck, settings

from indexer.store.database import Database
from indexer.store.embedded.folder import DATABASE, ROLE, SUPERUSER
from indexer.store.embedded.server import EmbeddedServer
from indexer.store.migrate import migrate

settings.register_profile(
    "quick",
    derandomize=True,
    max_examples=50,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """No test may reach the data of whoever runs it. They may choose PostgreSQL's programs."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("ZHUSOU_")]:
            if name != "ZHUSOU_POSTGRES":
                patch.delenv(name)
        for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
            patch.delenv(name)
        patch.setenv("ZHUSOU_DATA", str(tmp_path_factory.mktemp("data")))
        yield


class Server:
    """The test run's PostgreSQL, as its superuser sees it."""

    def __init__(self, url):
        self._url = url
        self._names = (f"test_{os.getpid()}_{number}" for number in itertools.count())

    def execute(self, *statements):
        with closing(psycopg2.connect(self._url, user=SUPERUSER)) as connection:
            connection.autocommit = True
            for statement in statements:
                connection.cursor().execute(statement)

    def create(self, options=""):
        """The name of a new database, owned by a plain role."""
        name = next(self._names)
        self.execute(f"CREATE DATABASE {name} OWNER {ROLE} STRATEGY file_copy {options}")
        return name

    def url(self, name):
        return self._url.replace(f"/{DATABASE}?", f"/{name}?")


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    """One server for the whole run, shared by pytest-xdist's workers."""
    base = tmp_path_factory.getbasetemp()
    embedded = EmbeddedServer(base.parent if "PYTEST_XDIST_WORKER" in os.environ else base)
    embedded.join()
    server = Server(embedded.url)
    server.execute("ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()")
    yield server
    embedded.leave()


@pytest.fixture(scope="session")
def make_database(postgres):
    """`with make_database() as database` gives a fresh, migrated one, to a fixture of any scope."""
    template = postgres.create()
    with Database(postgres.url(template)) as database:
        migrate(database.engine)

    class Disposable(Database):
        def __init__(self):
            self._name = postgres.create(f"TEMPLATE {template}")
            super().__init__(postgres.url(self._name))

        def __exit__(self, *_):
            self.close()
            postgres.execute(f"DROP DATABASE {self._name} WITH (FORCE)")

    return Disposable


@pytest.fixture
def database(make_database, monkeypatch):
    """A fresh database, which `open_database()` and subprocesses open too."""
    with make_database() as database:
        monkeypatch.setenv("ZHUSOU_DATABASE_URL", database.url)
        yield database


@pytest.fixture(scope="session")
def zhusou():
    """Runs the command line in a subprocess; `env` adds to the environment."""

    def run(*arguments, check=False, env=None, text=True, timeout=120, **options):
        result = subprocess.run(
            [sys.executable, "-m", "zhusou", *map(str, arguments)],
            env=os.environ | {name: str(value) for name, value in (env or {}).items()},
            capture_output=True,
            text=text,
            timeout=timeout,
            **options,
        )
        assert not check or result.returncode == 0, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def resident_worker():
    """`with resident_worker(database)` does the jobs that the console and the API leave."""

    @contextmanager
    def running(database):
        command = [sys.executable, "-m", "zhusou", "worker"]
        with psutil.Popen(
            command, env=os.environ | {"ZHUSOU_DATABASE_URL": database.url}
        ) as worker:
            try:
                yield worker
            finally:
                worker.terminate()

    return running


@pytest.fixture(scope="session")
def wait_until_gone():
    """Waits for psutil processes to end, and fails if one does not."""

    def is_alive(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    def wait(processes):
        deadline = time.monotonic() + 60
        while alive := list(filter(is_alive, processes)):
            assert time.monotonic() < deadline, alive
            time.sleep(0.02)

    return wait
