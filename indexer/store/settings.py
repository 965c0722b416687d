"""Settings that all workers share: one table of names, defaults and help, kept in the database."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from indexer.analysis.fields import DEFAULT_FORMAT_WEIGHTS
from indexer.analysis.user_lists import (
    DEFAULT_STOP_WORDS,
    parse_dictionary,
    parse_queries,
    parse_stop_words,
    parse_synonyms,
)
from indexer.base.errors import ZhusouError
from indexer.store import setting_parsers as parsers
from indexer.store.locks import lock_settings
from indexer.store.sql import run

Settings = dict[str, Any]
"""Every setting's value by name: a number, a string or a list of strings."""


@dataclass(frozen=True)
class Setting:
    default: Any
    help: str
    parse: Callable[[str], Any]
    """Turns what a person typed into the value, or raises ValueError with the cause."""
    needs_catch_up: bool = False
    """Whether it bears on what is indexed, such as anchor texts and equal copies."""


def _format_settings() -> Iterator[tuple[str, Setting]]:
    for name, (default, what) in DEFAULT_FORMAT_WEIGHTS.items():
        yield f"format.{name}", Setting(default, what, parsers.number(0, 1000))


LOCAL_NETWORKS = ["127.0.0.0/8", "::1/128"]

SETTINGS: dict[str, Setting] = {
    "rank.term": Setting(
        0.75, "Share of the score that comes from the text.", parsers.number(0, 1000)
    ),
    "rank.link": Setting(0.15, "Share that comes from links.", parsers.number(0, 1000)),
    "rank.user": Setting(0.1, "Share that comes from clicks.", parsers.number(0, 1000)),
    "rank.model": Setting(
        "bm25f", "Term weight: bm25f or cosine.", parsers.choice("bm25f", "cosine")
    ),
    **dict(_format_settings()),
    "words.dictionary": Setting([], "Extra words, in jieba's format.", parse_dictionary),
    "words.stop": Setting(
        DEFAULT_STOP_WORDS, "Words that a query need not match.", parse_stop_words
    ),
    "words.synonyms": Setting([], "A group to a line, parted by commas.", parse_synonyms),
    "words.vocabulary": Setting(
        "on", "Whether everyday words find official ones: on or off.", parsers.choice("on", "off")
    ),
    "words.abbreviations": Setting(
        "on", "Whether abbreviations are learnt from pages: on or off.", parsers.choice("on", "off")
    ),
    "suggest.allowed": Setting([], "Queries to suggest though no page says them.", parse_queries),
    "suggest.blocked": Setting([], "Words that are never suggested.", parse_queries),
    "search.memory_mb": Setting(
        1024,
        "Memory that a server may use, all its workers together.",
        parsers.number(256, 1 << 20),
    ),
    "search.cached_answers": Setting(
        "on",
        "Whether whole answers to repeated queries are kept: on or off.",
        parsers.choice("on", "off"),
    ),
    "privacy.networks": Setting(
        LOCAL_NETWORKS, "Networks that see internal pages.", parsers.networks
    ),
    "privacy.hosts": Setting(
        [], "This server's host names, under which those networks see them.", parsers.host_names
    ),
    "privacy.internal_paths": Setting(
        [],
        "Address prefixes that are internal, whatever their site.",
        parsers.url_prefixes,
        needs_catch_up=True,
    ),
    "privacy.log_days": Setting(
        90, "Days that queries and clicks are kept.", parsers.number(0, 3650)
    ),
    "web.name": Setting("", "The name on the search page, in place of Zhusou.", parsers.name),
    "web.proxies": Setting(
        [], "Reverse proxies whose X-Forwarded-For is believed.", parsers.networks
    ),
    "web.origins": Setting(
        [], "Origins that may read the API, besides the crawled sites.", parsers.origins
    ),
    "web.metrics_networks": Setting(
        LOCAL_NETWORKS, "Networks that may read /metrics.", parsers.networks
    ),
    "look.colour": Setting("", "The colour of the search page, such as #17633f.", parsers.colour),
    "look.logo_ground": Setting(
        "white", "What lies behind the logo: white or colour.", parsers.choice("white", "colour")
    ),
    "look.home": Setting("", "Where the link to your main site leads.", parsers.link),
    "look.footer": Setting("", "Text at the foot of the search page.", parsers.text(1000)),
    "look.icp": Setting("", "The ICP number in the footer.", parsers.name),
    "look.icp_register": Setting(
        "", "Where that number leads, if not to the ministry.", parsers.link
    ),
    "look.css": Setting("", "Extra CSS for the search page and the widget.", parsers.text(50_000)),
    "look.explain": Setting(
        "on", "Whether results offer “Why this rank”: on or off.", parsers.choice("on", "off")
    ),
}


def load_settings(conn: Connection) -> Settings:
    stored = {row.name: row.value for row in run(conn, "SELECT name, value FROM settings")}
    return {name: stored.get(name, setting.default) for name, setting in SETTINGS.items()}


def find_setting(name: str) -> Setting:
    if name not in SETTINGS:
        raise ZhusouError(
            "There is no setting called %(name)s; `zhusou config` lists them.", name=name
        )
    return SETTINGS[name]


def parse_setting(name: str, typed: str) -> Any:
    try:
        return find_setting(name).parse(typed)
    except ValueError as error:
        raise ZhusouError("%(name)s: %(cause)s", name=name, cause=error) from error


def save_setting(conn: Connection, name: str, typed: str) -> None:
    """Check and store a value as a person typed it. Searchers see it from the commit on."""
    value = parse_setting(name, typed)
    if value == SETTINGS[name].default:
        statement = "DELETE FROM settings WHERE name = %(name)s"
    else:
        statement = """INSERT INTO settings VALUES (%(name)s, %(value)s)
                       ON CONFLICT (name) DO UPDATE SET value = excluded.value"""
    run(conn, statement, name=name, value=json.dumps(value))


def add_to_list(conn: Connection, name: str, typed: str) -> int:
    """Add lines to a list, and return how many more entries it has for them."""
    lock_settings(conn)
    before = load_settings(conn)[name]
    parse_setting(name, typed)  # alone first, so that a bad line has its own number
    after = parse_setting(name, lines := f"{spell_setting(before)}\n{typed}")
    if after != before:
        save_setting(conn, name, lines)
    return len(after) - len(before)


def spell_setting(value: Any) -> str:
    """Return a value as `save_setting` takes it: a list has one item to a line."""
    return "\n".join(value) if isinstance(value, list) else str(value)
