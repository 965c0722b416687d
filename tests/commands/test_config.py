import pytest
from click.testing import CliRunner

from indexer.store.settings import SETTINGS
from tests.corpus import SITE, Corpus
from zhusou.cli import main


def config(*arguments):
    return CliRunner().invoke(main, ["config", *arguments], catch_exceptions=False)


def test_every_setting_is_listed_on_a_line(database):
    assert [line.split()[0] for line in config().stdout.splitlines()] == list(SETTINGS)


def test_set_read_and_reset(database):
    default = config("rank.link").stdout
    assert config("rank.link", "0.35").exit_code == 0
    assert config("rank.link").stdout == "0.35\n"
    assert config("rank.link", "--reset").exit_code == 0
    assert config("rank.link").stdout == default


def test_an_empty_value_empties_a_list(database):
    config("privacy.networks", "")
    assert config("privacy.networks").stdout == "\n"


@pytest.mark.parametrize("arguments", [["rank.lnk"], ["rank.link", "-1"], ["rank.link", "nan"]])
def test_a_bad_name_or_value_gets_one_line(database, arguments):
    result = config(*arguments)
    assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
    assert arguments[0] in result.stderr


def test_internal_paths_tell_how_many_pages_each_hides(database):
    Corpus(database).add({"staff/a": "甲", "staff/b": "乙", "news/c": "丙"})
    assert config("privacy.internal_paths", f"{SITE}staff/，{SITE}stuff/").stdout.splitlines() == [
        "Pages that school.example/staff/ hides: 2.",
        "Pages that school.example/stuff/ hides: 0.",
    ]
