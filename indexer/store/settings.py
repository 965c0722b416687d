"""Settings that all workers share: one table of names, defaults and help, kept in the database."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from ipaddress import ip_network
from typing import Any
from urllib.parse import urlsplit

from sqlalchemy import Connection, delete, select
from sqlalchemy.dialects.postgresql import insert

from indexer.analysis.fields import DEFAULT_FORMAT_WEIGHTS
from indexer.analysis.user_lists import (
    DEFAULT_STOP_WORDS,
    parse_dictionary,
    parse_stop_words,
    parse_synonyms,
)
from indexer.base.errors import ZhusouError
from indexer.base.messages import Message
from indexer.base.urls import host_of, parse_address
from indexer.store.schema.index import settings as settings_table

MAX_NAME_LENGTH = 40

Settings = dict[str, Any]
"""Every setting's value by name: a number, a string or a list of strings."""


@dataclass(frozen=True)
class Setting:
    default: Any
    help: str
    parse: Callable[[str], Any]
    """Turns what a person typed into the value, or raises ValueError with the cause."""


def _number(low: float, high: float) -> Callable[[str], float]:
    def parse(typed: str) -> float:
        try:
            value = float(typed)
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            raise ValueError(Message("give a number from %(low)s to %(high)s", low=low, high=high))
        return int(value) if value.is_integer() else value

    return parse


def _choice(*choices: str) -> Callable[[str], str]:
    def parse(typed: str) -> str:
        if typed not in choices:
            raise ValueError(f"give one of {', '.join(choices)}")
        return typed

    return parse


def _list_of(parse_item: Callable[[str], object]) -> Callable[[str], list[str]]:
    return lambda typed: [str(parse_item(item)) for item in typed.replace(", ", " ").split()]


def _networks(typed: str) -> list[str]:
    return [str(ip_network(item, strict=False)) for item in typed.replace(",", " ").split()]


def _host_names(typed: str) -> list[str]:
    names = [host_of(parse_address(item)) for item in re.findall(r"[^\s,，;；、]+", typed)]
    if wildcard := next((name for name in names if "*" in name), None):
        raise ValueError(Message("give whole names, not %(pattern)s", pattern=wildcard))
    return list(dict.fromkeys(names))


def _origin(typed: str) -> str:
    if typed == "*":
        return typed
    scheme, host, *_ = urlsplit(parse_address(typed))
    return f"{scheme}://{host}"


def _name(typed: str) -> str:
    name = " ".join(typed.split())
    if len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise ValueError(
            Message("give at most %(most)s printable characters", most=MAX_NAME_LENGTH)
        )
    return name


def _text(most: int) -> Callable[[str], str]:
    def parse(typed: str) -> str:
        if len(text := typed.replace("\r\n", "\n").strip()) > most:
            raise ValueError(Message("give at most %(most)s characters", most=most))
        return text

    return parse


def _colour(typed: str) -> str:
    digits = typed.strip().lower().removeprefix("#")
    if not re.fullmatch("(?:[0-9a-f]{3}){0,2}", digits):
        raise ValueError(Message("give a colour such as #17633f"))
    return digits and "#" + (digits if digits[3:] else re.sub(".", r"\g<0>\g<0>", digits))


def _link(typed: str) -> str:
    return typed.strip() and parse_address(typed)


def _format_settings() -> Iterator[tuple[str, Setting]]:
    for name, (default, what) in DEFAULT_FORMAT_WEIGHTS.items():
        yield f"format.{name}", Setting(default, what, _number(0, 1000))


LOCAL_NETWORKS = ["127.0.0.0/8", "::1/128"]

SETTINGS: dict[str, Setting] = {
    "rank.term": Setting(0.75, "Share of the score that comes from the text.", _number(0, 1000)),
    "rank.link": Setting(0.15, "Share that comes from links.", _number(0, 1000)),
    "rank.user": Setting(0.1, "Share that comes from clicks.", _number(0, 1000)),
    "rank.model": Setting("bm25f", "Term weight: bm25f or cosine.", _choice("bm25f", "cosine")),
    **dict(_format_settings()),
    "words.dictionary": Setting([], "Extra words, in jieba's format.", parse_dictionary),
    "words.stop": Setting(
        DEFAULT_STOP_WORDS, "Words that a query need not match.", parse_stop_words
    ),
    "words.synonyms": Setting([], "A group to a line, parted by commas.", parse_synonyms),
    "search.memory_mb": Setting(
        1024, "Memory that a server may use, all its workers together.", _number(256, 1 << 20)
    ),
    "search.cached_answers": Setting(
        "on", "Whether whole answers to repeated queries are kept: on or off.", _choice("on", "off")
    ),
    "privacy.networks": Setting(LOCAL_NETWORKS, "Networks that see internal pages.", _networks),
    "privacy.hosts": Setting(
        [], "This server's host names, under which those networks see them.", _host_names
    ),
    "privacy.internal_paths": Setting(
        [], "Address prefixes that are internal, whatever their site.", _list_of(parse_address)
    ),
    "privacy.log_days": Setting(90, "Days that queries and clicks are kept.", _number(0, 3650)),
    "web.name": Setting("", "The name on the search page, in place of Zhusou.", _name),
    "web.proxies": Setting([], "Reverse proxies whose X-Forwarded-For is believed.", _networks),
    "web.origins": Setting(
        [], "Origins that may read the API, besides the crawled sites.", _list_of(_origin)
    ),
    "web.metrics_networks": Setting(LOCAL_NETWORKS, "Networks that may read /metrics.", _networks),
    "look.colour": Setting("", "The colour of the search page, such as #17633f.", _colour),
    "look.logo_ground": Setting(
        "white", "What lies behind the logo: white or colour.", _choice("white", "colour")
    ),
    "look.home": Setting("", "Where the link to your main site leads.", _link),
    "look.footer": Setting("", "Text at the foot of the search page.", _text(1000)),
    "look.icp": Setting("", "The ICP number in the footer.", _name),
    "look.icp_register": Setting("", "Where that number leads, if not to the ministry.", _link),
    "look.css": Setting("", "Extra CSS for the search page and the widget.", _text(50_000)),
    "look.explain": Setting(
        "on", "Whether results offer “Why this rank”: on or off.", _choice("on", "off")
    ),
}


def load_settings(conn: Connection) -> Settings:
    stored = {row.name: row.value for row in conn.execute(select(settings_table))}
    return {name: stored.get(name, setting.default) for name, setting in SETTINGS.items()}


def find_setting(name: str) -> Setting:
    if name not in SETTINGS:
        raise ZhusouError(f"There is no setting called {name}; `zhusou config` lists them.")
    return SETTINGS[name]


def parse_setting(name: str, typed: str) -> Any:
    try:
        return find_setting(name).parse(typed)
    except ValueError as error:
        raise ZhusouError("%(name)s: %(cause)s", name=name, cause=error) from error


def save_setting(conn: Connection, name: str, typed: str) -> None:
    """Check and store a value as a person typed it. Searchers see it within a second."""
    value = parse_setting(name, typed)
    conn.execute(delete(settings_table).where(settings_table.c.name == name))
    if value != SETTINGS[name].default:
        row = insert(settings_table).values(name=name, value=value)
        conn.execute(row.on_conflict_do_update(index_elements=["name"], set_={"value": value}))


def spell_setting(value: Any) -> str:
    """Return a value as `save_setting` takes it: a list has one item to a line."""
    return "\n".join(value) if isinstance(value, list) else str(value)
