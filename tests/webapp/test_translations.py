import re
from io import BytesIO
from pathlib import Path

from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

import webapp
from indexer.base.reasons import Reason, State
from indexer.store.settings import SETTINGS, save_setting
from tests.webapp.support import wait_for
from webapp.ui.i18n import CATALOGUE
from webapp.ui.labels import SIGNALS


def first(forms):
    return forms if isinstance(forms, str) else forms[0]


def catalogue():
    messages = read_po(BytesIO(CATALOGUE.read_bytes()), abort_invalid=True)
    return {first(each.id): first(each.string) for each in messages if each.id and not each.fuzzy}


def test_no_message_is_missing_or_stale():
    found = extract_from_dir(
        Path(webapp.__file__).parent,
        [("**.py", "python"), ("templates/**", "jinja2")],
        {"templates/**": {"silent": "false"}},
        {"_": None, "gettext": None, "lazy_gettext": None, "ngettext": (1, 2)},
    )
    used = {first(message) for _, _, message, *_ in found}
    used |= {*map(str, State), *map(str, Reason), *(each.help for each in SETTINGS.values())}
    assert used - catalogue().keys() == set(), "add these to webapp/translations/zh.po"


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
