"""The embedded server's life, with real clients in processes of their own."""

import os
import shutil
import signal
import stat
import subprocess
import sys
from contextlib import closing

import psutil
import psycopg2
import pytest
from sqlalchemy import text

from indexer.base.errors import ZhusouError
from indexer.store.database import open_database, open_unmigrated
from indexer.store.embedded.server import EmbeddedServer

CLIENT = """
import sys
from indexer.store.embedded.server import EmbeddedServer, data_folder
server = EmbeddedServer(data_folder())
server.join()
print("joined", flush=True)
sys.stdin.read()
server.leave()
"""

FORKING_CLIENT = """
import os
from indexer.store.database import open_unmigrated
def show_backend():
    with database.engine.connect() as connection:
        print(connection.exec_driver_sql("SELECT pg_backend_pid()").scalar(), flush=True)
with open_unmigrated() as database:
    show_backend()
    if os.fork():
        os.wait()
    show_backend()
"""


@pytest.fixture(scope="module")
def awkward_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("home") / "我的 数据, it's 100%" / ("long" * 30)


@pytest.fixture
def data(awkward_folder, monkeypatch):
    monkeypatch.setenv("ZHUSOU_DATA", str(awkward_folder))
    return awkward_folder


def start_client():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", CLIENT], start_new_session=True, **pipes)


def postmaster(data):
    return psutil.Process(int((data / "postgres/cluster/postmaster.pid").read_bytes().split()[0]))


def family(data):
    """The keeper and every server process."""
    keeper = postmaster(data).parent()
    assert "indexer.store.embedded.keeper" in keeper.cmdline()
    return [keeper, *keeper.children(recursive=True)]


def ask(database, statement):
    with database.engine.begin() as connection:
        return connection.scalar(text(statement))


def test_clients_that_start_together_share_a_server_and_the_last_stops_it(data):
    clients = [start_client() for _ in range(3)]
    assert [client.stdout.readline() for client in clients] == [b"joined\n"] * 3
    running = []
    for client in clients:
        client.communicate()
        running.append(EmbeddedServer(data).is_running())
    assert running == [True, True, False]


def test_no_server_outlives_a_killed_client(data, wait_until_gone):
    with start_client() as client:
        client.stdout.readline()
        processes = family(data)
        os.killpg(client.pid, signal.SIGKILL)
    wait_until_gone(processes)


@pytest.mark.parametrize("victim", ["postmaster", "everything", "backend"])
def test_a_client_recovers_from_a_killed_server_with_its_data(data, victim, wait_until_gone):
    with open_unmigrated() as database:
        ask(database, f"CREATE TABLE kept_{victim} AS SELECT '蛛搜' AS word; SELECT 1")
        backend = psutil.Process(ask(database, "SELECT pg_backend_pid()"))
        victims = {"postmaster": [postmaster(data)], "everything": family(data)}
        for process in victims.get(victim, [backend]):
            if process.is_running():
                process.kill()
        wait_until_gone([backend])
        assert ask(database, f"SELECT word FROM kept_{victim}") == "蛛搜"
        processes = family(data)
    wait_until_gone(processes)


def test_a_forked_child_neither_shares_connections_nor_stops_the_server(data):
    printed = subprocess.check_output([sys.executable, "-c", FORKING_CLIENT])
    parent, child, parent_afterwards = printed.split()
    assert parent == parent_afterwards != child


def test_it_is_closed_to_others_and_its_role_is_plain(data):
    with open_database() as database:
        assert postmaster(data).net_connections("inet") == []
        assert stat.S_IMODE((data / "postgres").stat().st_mode) == 0o700
        assert ask(database, "SHOW is_superuser") == "off"
        with closing(psycopg2.connect(database.url)) as plain:
            assert plain.info.parameter_status("server_encoding") == "UTF8"


def test_a_stale_pid_file_that_names_a_live_process_is_ignored(data):
    open_unmigrated().close()
    (data / "postgres/cluster/postmaster.pid").write_text("1\n" * 7 + "ready   \n")
    with open_unmigrated() as database:
        assert ask(database, "SELECT 1") == 1


@pytest.mark.parametrize("programs", ["", "bundled"])
def test_a_private_home_keeps_its_permissions(tmp_path, monkeypatch, wait_until_gone, programs):
    """As root this takes the way round user namespaces, which cannot enter another's home."""
    monkeypatch.setenv("ZHUSOU_POSTGRES", programs)
    home = tmp_path / "home"
    home.mkdir(mode=0o700)
    if os.geteuid() == 0:
        os.chown(home, 12345, 12345)
    before = home.stat().st_mode, home.stat().st_uid, tmp_path.stat().st_mode
    monkeypatch.setenv("ZHUSOU_DATA", str(home / "data"))
    with open_unmigrated() as database:
        assert ask(database, "SELECT 1") == 1
        assert (home.stat().st_mode, home.stat().st_uid, tmp_path.stat().st_mode) == before
        processes = family(home / "data")
        shutil.rmtree(home, ignore_errors=True)
        wait_until_gone(processes)  # with its folder deleted, it stops by itself


def test_a_folder_that_others_can_enter_is_refused(tmp_path):
    (tmp_path / "postgres").mkdir()
    (tmp_path / "postgres").chmod(0o755)
    with pytest.raises(ZhusouError, match="open to other users"):
        EmbeddedServer(tmp_path)


def test_a_server_that_cannot_start_says_why(tmp_path):
    server = EmbeddedServer(tmp_path)
    (tmp_path / "postgres/cluster").mkdir(mode=0o700)
    with pytest.raises(ZhusouError, match=r"failed: .*postgresql\.conf"):
        server.join()


def test_db_start_keeps_it_up_until_db_stop(data, zhusou):
    url = zhusou("db", "start", check=True).stdout
    assert zhusou("db", "url", check=True).stdout == url
    with open_database():
        pass
    psycopg2.connect(url.strip()).close()
    with open_database():
        refused = zhusou("db", "stop")
        assert (refused.returncode, "in use" in refused.stderr) == (1, True)
        EmbeddedServer(data).pin()
    zhusou("db", "stop", check=True)
    assert not EmbeddedServer(data).is_running()
