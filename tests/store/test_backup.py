"""Backups move everything from one server to another, whatever their versions."""

import json
import stat
from zipfile import ZipFile

import pytest
from click.testing import CliRunner
from sqlalchemy import text

from indexer.store.database import Database
from indexer.store.schema import metadata
from zhusou.cli import main

PAGES = [
    {"url": f"http://example.test/{n}", "html": f"<h1>{title}</h1><a href='/0'>首页</a>"}
    for n, title in enumerate(["图书馆开放时间", "图书馆借阅规则\t\\N 𠮷", "食堂"])
]
STORED_BY_USERS = """
INSERT INTO pins (query, url) VALUES ('图书馆', 'http://example.test/1');
INSERT INTO clicks (query, page_id, position, visitor) SELECT '图书馆', min(id), 1, 7 FROM urls
"""


def run(url, *arguments):
    runner = CliRunner(env={"ZHUSOU_DATABASE_URL": url})
    return runner.invoke(main, list(map(str, arguments)), catch_exceptions=False)


def contents(url):
    with Database(url) as database, database.engine.connect() as connection:
        return {
            name: sorted(connection.scalars(text(f"SELECT t::text FROM {name} t")))
            for name in metadata.tables.keys() - {"audit_log"}  # which tells of the restore too
        }


@pytest.fixture(scope="module")
def saved(make_database, tmp_path_factory):
    """A backup, and what was in the database."""
    folder = tmp_path_factory.mktemp("backup")
    (folder / "pages.jsonl").write_text("\n".join(map(json.dumps, PAGES)))
    with make_database() as source:
        for arguments in [
            ["import", folder / "pages.jsonl"],
            ["config", "rank.link", "0.3"],
            ["sql", "--write", STORED_BY_USERS],
            ["backup", folder / "备份 1.zip"],
        ]:
            assert run(source.url, *arguments).exit_code == 0
        return folder / "备份 1.zip", contents(source.url)


def test_moving_to_the_bundled_server_and_on_to_an_external_one(
    saved, external, tmp_path, monkeypatch
):
    file, expected = saved
    monkeypatch.setenv("ZHUSOU_POSTGRES", "bundled")
    monkeypatch.setenv("ZHUSOU_DATA", str(tmp_path))
    assert run("", "restore", file).exit_code == 0
    assert run("", "backup", tmp_path / "moved.zip").exit_code == 0
    target = external.url(external.create())
    assert run(target, "restore", tmp_path / "moved.zip").exit_code == 0
    assert contents(target) == expected

    (tmp_path / "more.jsonl").write_text(
        json.dumps({"url": "http://example.test/new", "title": "图书馆新书", "text": "到馆"})
    )
    assert run(target, "import", tmp_path / "more.jsonl").exit_code == 0
    answer = json.loads(run(target, "search", "图书馆", "--json").stdout)
    assert (answer["total"], answer["results"][0]["url"]) == (3, "http://example.test/1")


def test_data_is_overwritten_only_on_request(saved, database):
    file, expected = saved
    run(database.url, "config", "rank.user", "0.5")
    before = contents(database.url)
    assert "--replace" in run(database.url, "restore", file).stderr
    assert contents(database.url) == before
    assert run(database.url, "restore", file, "--replace").exit_code == 0
    assert contents(database.url) == expected


def test_an_unused_database_needs_no_request_but_one_in_use_is_refused(saved, database):
    with database.engine.connect():
        assert "stop it first" in run(database.url, "restore", saved[0]).stderr
    database.engine.dispose()
    assert run(database.url, "restore", saved[0]).exit_code == 0


def test_a_damaged_backup_changes_nothing(saved, database, tmp_path):
    whole = saved[0].read_bytes()
    middle = whole.index(b"raw_pages.copy.zst") + 60
    damaged = [b"", whole[:-100], whole[:middle] + b"????" + whole[middle + 4 :]]
    run(database.url, "config", "rank.user", "0.5")
    before = contents(database.url)
    for content in damaged:
        (tmp_path / "bad").write_bytes(content)
        assert "damaged" in run(database.url, "restore", tmp_path / "bad", "--replace").stderr
    assert contents(database.url) == before


@pytest.mark.parametrize(
    ("change", "message"),
    [({"revision": "9999"}, "newer Zhusou"), ({"sequences": {"lost": 1}}, "does not exist")],
)
def test_a_refusal_early_or_late_changes_nothing(saved, database, tmp_path, change, message):
    with ZipFile(saved[0]) as source, ZipFile(tmp_path / "odd", "w") as odd:
        members = {name: source.read(name) for name in source.namelist()}
        members["manifest.json"] = json.dumps(json.loads(members["manifest.json"]) | change)
        for name, content in members.items():
            odd.writestr(name, content)
    run(database.url, "config", "rank.user", "0.5")
    before = contents(database.url)
    assert message in run(database.url, "restore", tmp_path / "odd", "--replace").stderr
    assert contents(database.url) == before


def test_a_backup_of_the_wrong_place_is_refused(saved, database, postgres, tmp_path, monkeypatch):
    monkeypatch.setenv("ZHUSOU_DATA", str(tmp_path / "mistyped"))
    earlier = tmp_path / "nightly.zip"
    earlier.write_bytes(b"last night's")
    unmigrated = postgres.url(postgres.create())
    for url in ("", unmigrated, database.url):
        refused = run(url, "backup", earlier, "--replace")
        assert (refused.exit_code, "no Zhusou data" in refused.stderr) == (1, True)
    assert (list(tmp_path.iterdir()), earlier.read_bytes()) == ([earlier], b"last night's")
    assert run(unmigrated, "restore", saved[0]).exit_code == 0


def test_a_backup_is_private_and_overwrites_no_file_unasked(saved, database):
    file, _ = saved
    content = file.read_bytes()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert "--replace" in run(database.url, "backup", file).stderr
    assert file.read_bytes() == content
