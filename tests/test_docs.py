import re
import shlex
from pathlib import Path

import click
import pytest

from indexer.base.reasons import Reason
from indexer.store.settings import SETTINGS
from zhusou.cli import main

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def examples(page, language=r"\w+"):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_every_setting_is_documented_with_its_default():
    manual = (ROOT / "docs/settings.md").read_text("utf-8")
    documented = dict(re.findall(r"^\| `(\S+)` \| `?(.*?)`? \|", manual, re.MULTILINE))
    assert list(documented) == list(SETTINGS)
    for name, setting in SETTINGS.items():
        if setting.default and not isinstance(setting.default, list):
            assert documented[name] == str(setting.default)


def test_every_reason_is_documented_once():
    tables = (ROOT / "docs/reasons.md").read_text("utf-8").partition("## Reasons")[2]
    documented = re.findall(r"^\| (?!Reason )(.*?) \|", tables, re.MULTILINE)
    assert sorted(documented) == sorted(Reason)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_pages_and_headings(page):
    for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_path_that_a_page_names_exists(page):
    folders = r"\.ci|benchmarks|crawler|docs|indexer|migrations|scripts|tests|webapp|zhusou"
    paths = re.findall(rf"`((?:{folders})/[\w./-]*|[\w/]+\.py(?=`))", page.read_text("utf-8"))
    assert [path for path in paths if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("readme", ["README.md", "README.zh-CN.md"])
def test_the_readme_lists_every_page(readme):
    text = (ROOT / readme).read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in text] == []


def test_the_chinese_guide_has_the_same_commands():
    assert examples("docs/guide.zh-CN.md") == examples("docs/guide.md") != []


def test_the_guide_uses_commands_options_and_settings_that_exist():
    lines = "".join(examples("docs/guide.md", "sh")).splitlines()
    typed = [shlex.split(line)[1:] for line in lines if line.startswith("zhusou ")]
    assert typed
    for words in typed:
        command = main
        if words[0] == "config":
            SETTINGS[words[1]].parse(words[2])
        while isinstance(command, click.Group):
            command = command.get_command(click.Context(command), words.pop(0))
        options = {name for one in command.params for name in one.opts + one.secondary_opts}
        assert {word for word in words if word.startswith("-")} <= options


def test_the_example_of_reading_a_page_works():
    [example] = examples("docs/reading.md", "python")
    exec(example, names := {})
    assert names["text"] == "明天放假。"
