"""A server that someone else runs: behind a pooler, with TLS, and with defaults of its own."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import quote

import psycopg2
import pytest
from click.testing import CliRunner

from indexer.base.errors import ZhusouError
from indexer.store import pooler
from indexer.store.database import Database
from indexer.store.sql import run, scalar
from tests.webapp.support import serving, wait_for
from zhusou import psql
from zhusou.cli import main
from zhusou.demo.site import serve_demo

IS_ENCRYPTED = "SELECT 'ssl=' || ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid();"


def test_everything_runs_at_once_in_pgbouncers_20_sessions_under_repeatable_read(
    external, pgbouncer, zhusou, tmp_path
):
    name = external.create()
    external.execute(f"ALTER DATABASE {name} SET default_transaction_isolation = 'repeatable read'")
    url = pgbouncer(name)
    env = {"ZHUSOU_DATABASE_URL": url}
    with (
        Database(url) as database,
        serving(database, tmp_path / "log") as server,
        serve_demo() as site,
        ThreadPoolExecutor(30) as visitors,
    ):
        crawl = visitors.submit(zhusou, "crawl", site, env=env, check=True)
        paths = [
            f"/{view}search?q={quote('图书馆')}+{n}" for n in range(40) for view in ("", "api/")
        ]
        assert {status for status, _ in visitors.map(server.get, paths)} == {200}
        crawl.result()
        wait_for(lambda: json.loads(server.get(f"/api/search?q={quote('续借')}")[1])["total"])
        zhusou("status", env=env, check=True)
        with database.engine.connect() as conn:
            assert scalar(conn, "SHOW transaction_isolation") == "read committed"
    assert "Traceback" not in server.log.read_text()

    refused = zhusou("sql", env=env, input="SELECT count(*) AS found FROM pages; DELETE FROM pins;")
    assert ("found" in refused.stdout, "read-only" in refused.stderr) == (True, True)


@pytest.mark.parametrize(
    "settings",
    [
        {"pool_mode": "transaction"},
        {"pool_mode": "transaction", "server_round_robin": 1},
        {"pool_mode": "statement"},
    ],
    ids=str,
)
def test_a_pooler_that_shares_sessions_is_refused(pgbouncer, settings):
    url = pgbouncer("postgres", **settings)
    with closing(psycopg2.connect(url)) as other, Database(url) as database:
        if "server_round_robin" in settings:  # have it open a second session, to take turns with
            other.cursor().execute("SELECT")
            with closing(psycopg2.connect(url)) as third, third:
                third.cursor().execute("SELECT")
            other.commit()
        with pytest.raises(ZhusouError, match="pool_mode = session"):
            database.engine.connect()


def test_a_full_pooler_is_named_rather_than_waited_for(pgbouncer, monkeypatch):
    url = pgbouncer("postgres", default_pool_size=2)
    with Database(url) as database, database.engine.connect(), database.engine.connect() as second:
        run(second, "SELECT")
        monkeypatch.setattr(pooler, "WAIT_SECONDS", 0.2)
        with pytest.raises(ZhusouError, match="pool size"):
            database.engine.connect()


def test_psql_is_encrypted_as_other_commands_are_or_says_what_to_install(
    external, zhusou, monkeypatch
):
    url = external.url(external.create())
    for asked in (url, f"{url}?sslmode=require"):
        answer = zhusou("sql", env={"ZHUSOU_DATABASE_URL": asked}, input=IS_ENCRYPTED, check=True)
        assert "ssl=true" in answer.stdout

    monkeypatch.setattr(psql, "system_psql", lambda: None)
    runner = CliRunner(env={"ZHUSOU_DATABASE_URL": url})
    assert "postgresql-client" in runner.invoke(main, ["sql"]).stderr
    assert "ssl=true" in runner.invoke(main, ["sql", IS_ENCRYPTED]).stdout
