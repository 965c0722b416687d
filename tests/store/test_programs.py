"""Which PostgreSQL a data folder runs: the machine's own, or the bundled one."""

import pytest

from indexer.base.errors import ZhusouError
from indexer.store.database import open_unmigrated
from indexer.store.embedded.programs import BUNDLED_VERSION, installed_programs
from indexer.store.sql import scalar


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("ZHUSOU_DATA", str(tmp_path))
    monkeypatch.delenv("ZHUSOU_POSTGRES", raising=False)
    return tmp_path


def running_version():
    with open_unmigrated() as database, database.engine.connect() as conn:
        assert scalar(conn, "SELECT lower('É')") == "é"
        return int(scalar(conn, "SHOW server_version_num")) // 10_000


def test_a_new_folder_takes_the_systems_newest_and_names_what_it_misses(data):
    newest = installed_programs(None)[0]
    assert running_version() == newest.version
    assert (data / "postgres/programs").resolve() == newest.folder

    (data / "postgres/cluster/PG_VERSION").write_text("99\n")
    with pytest.raises(ZhusouError, match="install postgresql-99"):
        open_unmigrated()


def test_a_folder_made_by_the_bundled_programs_keeps_its_version(data, monkeypatch):
    monkeypatch.setenv("ZHUSOU_POSTGRES", "bundled")
    assert running_version() == BUNDLED_VERSION
    monkeypatch.delenv("ZHUSOU_POSTGRES")
    assert running_version() == BUNDLED_VERSION


def test_programs_on_the_path_are_found_and_the_newest_comes_first(data, monkeypatch):
    for name in ("postgres", "initdb"):
        (data / name).write_text("#!/bin/sh\necho 'postgres (PostgreSQL) 99.1'\n")
        (data / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(data))
    found = installed_programs(data / "wheel")
    assert (found[0].folder, found[0].version, found[-1].is_bundled) == (data, 99, True)


def test_a_wrong_choice_is_named(data, monkeypatch):
    monkeypatch.setenv("ZHUSOU_POSTGRES", str(data))
    with pytest.raises(ZhusouError, match="ZHUSOU_POSTGRES must be"):
        open_unmigrated()
