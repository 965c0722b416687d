import ast
import re
from functools import cache
from io import BytesIO
from pathlib import Path

from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

from indexer.base.reasons import Reason, State
from indexer.store.settings import SETTINGS, save_setting
from tests.webapp.support import wait_for
from webapp.ui.i18n import CATALOGUE
from webapp.ui.labels import SIGNALS

ROOT = Path(__file__).parents[3]
NEVER_ON_A_PAGE = (
    "crawler/components.py",
    "crawler/context.py",
    "crawler/distributed/",
    "crawler/extensions/",
    "crawler/pipelines.py",
    "indexer/admin/check.py",
    "indexer/admin/page_files/",
    "indexer/index/",
    "indexer/store/backup.py",
    "indexer/store/database.py",
    "indexer/store/embedded/",
    "indexer/store/migrate.py",
    "indexer/store/pooler.py",
    "indexer/store/sql_shell.py",
    "webapp/serving/",
    "webapp/views/push.py",
)
"""What these say goes only to the terminal, the log or a program."""


def first(forms):
    return forms if isinstance(forms, str) else forms[0]


def catalogue():
    messages = read_po(BytesIO(CATALOGUE.read_bytes()), abort_invalid=True)
    return {first(each.id): first(each.string) for each in messages if each.id and not each.fuzzy}


@cache
def nodes():
    """Every node of the source whose text can reach a page, with its place."""
    packages = ("crawler", "indexer", "webapp")
    files = (file.relative_to(ROOT) for name in packages for file in (ROOT / name).rglob("*.py"))
    return [
        (f"{file}:{getattr(node, 'lineno', 0)}", node)
        for file in files
        if not str(file).startswith(NEVER_ON_A_PAGE)
        for node in ast.walk(ast.parse((ROOT / file).read_bytes()))
    ]


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", "")


@cache
def message_makers():
    classes = [node for _, node in nodes() if isinstance(node, ast.ClassDef)]
    errors = {each.name for each in classes if "ZhusouError" in map(name_of, each.bases)}
    return {"Message", "ZhusouError", *errors}


def choices(node):
    """What an expression may come to, through `a if b else c` and `a or b`."""
    if isinstance(node, ast.IfExp):
        return [*choices(node.body), *choices(node.orelse)]
    if isinstance(node, ast.BoolOp):
        return [each for value in node.values for each in choices(value)]
    return [node]


def is_literal(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def is_english(node):
    """Tell whether an expression spells out words, rather than a name such as HTTP 404."""
    if isinstance(node, ast.BinOp):
        return is_english(node.left) or is_english(node.right)
    if isinstance(node, ast.JoinedStr):
        return any(map(is_english, node.values))
    return is_literal(node) and re.search(r"(^| )[a-z]{2,} | [a-z]{2,}\b", node.value) is not None


def templates():
    calls = [node for _, node in nodes() if isinstance(node, ast.Call) and node.args]
    firsts = [call.args[0] for call in calls if name_of(call.func) in message_makers()]
    return {each.value for node in firsts for each in choices(node) if is_literal(each)}


def places_for_messages(node):
    """The expressions in a node that a page may show, other than a message's literal template."""
    if isinstance(node, ast.Assign):
        names = {name_of(each) for target in node.targets for each in ast.walk(target)}
        is_shown = names & {"detail", "cause", "problem", "message"}
        return getattr(node.value, "elts", [node.value]) if is_shown else []
    if isinstance(node, ast.FunctionDef) and re.search("cause|detail", node.name):
        return [each.value for each in ast.walk(node) if isinstance(each, ast.Return)]
    if not isinstance(node, ast.Call):
        return []
    name, values = name_of(node.func), [each.value for each in node.keywords]
    if name in message_makers():
        built = [each for arg in node.args for each in choices(arg) if not is_literal(each)]
        return built + values
    has_reason = any(name_of(getattr(arg, "value", None)) == "Reason" for arg in node.args)
    return node.args + values if has_reason or name in ("abort", "flash", "ValueError") else []


def test_every_error_and_detail_is_a_message():
    bare = [
        place
        for place, node in nodes()
        for shown in places_for_messages(node)
        if any(map(is_english, choices(shown)))
    ]
    assert bare == [], "write these as Message('… %(name)s …', name=…)"


def test_no_message_is_missing_or_stale():
    found = extract_from_dir(
        ROOT / "webapp",
        [("**.py", "python"), ("templates/**", "jinja2")],
        {"templates/**": {"silent": "false"}},
        {"_": None, "gettext": None, "lazy_gettext": None, "ngettext": (1, 2)},
    )
    used = {first(message) for _, _, message, *_ in found} | templates()
    used |= {*map(str, State), *map(str, Reason), *(each.help for each in SETTINGS.values())}
    assert used - catalogue().keys() == set(), "add these to webapp/translations/zh.po"
    assert catalogue().keys() - used == set(), "remove these from webapp/translations/zh.po"


def test_each_translation_keeps_its_placeholders_and_tags():
    for english, chinese in catalogue().items():
        marks = [
            sorted(re.findall(r"%\(\w+\)[.\d]*\w|%|<.*?>", each)) for each in (english, chinese)
        ]
        assert chinese
        assert marks[0] == marks[1], english


def test_every_signal_has_a_name(make_web):
    web = make_web(corpus=True)

    def signals():
        answers = [
            web.get(f"/api/search?q={q}&explain=1").json for q in ("图书馆 安排", "书", "附表")
        ]
        results = [result for answer in answers for result in answer["results"]]
        return {detail["signal"] for result in results for detail in result["explain"]["details"]}

    seen = signals()
    with web.database.engine.begin() as conn:
        save_setting(conn, "rank.model", "cosine")
    wait_for(lambda: "cosine" in signals())
    assert seen | signals() <= SIGNALS.keys()
