"""What all commands have in common."""

import re
from pathlib import Path

import click

from zhusou.cli import main

ROOT = Path(__file__).parents[2]


def all_commands(command=main, name="zhusou"):
    yield name, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for child in command.list_commands(context):
            yield from all_commands(command.get_command(context, child), f"{name} {child}")


def test_help_imports_nothing_heavy(zhusou):
    imported = zhusou("--help", check=True, env={"PYTHONPROFILEIMPORTTIME": 1}).stderr
    assert "click" in imported
    assert re.findall(r" (sqlalchemy|scrapy|flask|numpy|jieba|rich)$", imported, re.MULTILINE) == []


def test_wrong_usage_exits_with_2(zhusou):
    assert zhusou("serch").returncode == 2


def test_an_unreachable_database_gets_one_line(zhusou, tmp_path):
    url = f"postgresql://me:secret@/search?host={tmp_path}"
    result = zhusou("sql", "SELECT 1", env={"ZHUSOU_DATABASE_URL": url})
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "secret" not in result.stderr


def test_an_unusable_data_folder_gets_one_line(zhusou, tmp_path):
    (tmp_path / "file").touch()
    result = zhusou("sql", "SELECT 1", env={"ZHUSOU_DATA": tmp_path / "file/data"})
    assert (result.returncode, result.stderr) == (
        1,
        f"Error: {tmp_path}/file/data: Not a directory\n",
    )


def test_every_command_and_option_is_documented():
    rows = (ROOT / "docs/commands.md").read_text(encoding="utf-8").splitlines()
    for name, command in all_commands():
        described = " ".join(row for row in rows if f"`{name}" in row)
        assert described, name
        for option in command.params:
            if isinstance(option, click.Option) and not option.hidden:
                assert any(spelling in described for spelling in option.opts), (name, option.opts)


def test_every_variable_is_documented():
    manual = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    for package in ("crawler", "indexer", "webapp", "zhusou"):
        for file in (ROOT / package).rglob("*.py"):
            source = file.read_text(encoding="utf-8")
            for variable in re.findall(r'(?:environ\S*|VARIABLE = )"(ZHUSOU_\w+)"', source):
                assert f"`{variable}`" in manual
