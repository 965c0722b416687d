import pytest
from click.testing import CliRunner

from indexer.store.settings import SETTINGS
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
