"""Reading a setting as it was meant. Each parser raises ValueError with the cause if it cannot."""

import math
import re
from collections.abc import Callable
from ipaddress import ip_interface
from urllib.parse import urlsplit

from indexer.base.errors import ZhusouError
from indexer.base.messages import Message
from indexer.base.urls import host_of, parse_url

MAX_NAME_LENGTH = 40

_ITEM = re.compile(r"[^\s,，;；、]+")
# A path may hold a comma or a semicolon, but not at its start or end, or before another URL.
_BETWEEN_URLS = re.compile(
    r"[\s，；、]+|(?<=[/*])[,;]+|[,;]+(?=\s|$|https?://|(?:[\w-]+\.)+[a-z]{2,}/)", re.IGNORECASE
)
_HOST_AND_PATH = re.compile(
    r"https?[:：]//|(?:(?:[\w-]+\.)+[^\W\d][\w-]+|[\d.]{7,}|\[.*\]|localhost|[\w-]+(?=:))"
    r"(?::\d+)?(?:/|$)",
    re.IGNORECASE,
)


def number(low: float, high: float) -> Callable[[str], float]:
    def parse(typed: str) -> float:
        try:
            value = float(typed)
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            raise ValueError(Message("give a number from %(low)s to %(high)s", low=low, high=high))
        return int(value) if value.is_integer() else value

    return parse


def choice(*choices: str) -> Callable[[str], str]:
    def parse(typed: str) -> str:
        if typed.strip() not in choices:
            raise ValueError(Message("give one of %(choices)s", choices=", ".join(choices)))
        return typed.strip()

    return parse


def name(typed: str) -> str:
    line = " ".join(typed.split())
    if len(line) > MAX_NAME_LENGTH or not line.isprintable():
        raise ValueError(
            Message("give at most %(most)s printable characters", most=MAX_NAME_LENGTH)
        )
    return line


def text(most: int) -> Callable[[str], str]:
    def parse(typed: str) -> str:
        if len(value := typed.replace("\r\n", "\n").strip()) > most:
            raise ValueError(Message("give at most %(most)s characters", most=most))
        return value

    return parse


def colour(typed: str) -> str:
    digits = typed.strip().lower().removeprefix("#")
    if not re.fullmatch("(?:[0-9a-f]{3}){0,2}", digits):
        raise ValueError(Message("give a colour such as #17633f"))
    return digits and "#" + (digits if digits[3:] else re.sub(".", r"\g<0>\g<0>", digits))


def link(typed: str) -> str:
    return typed.strip() and _url(typed)


def networks(typed: str) -> list[str]:
    return list(dict.fromkeys(map(_network, _ITEM.findall(typed))))


def host_names(typed: str) -> list[str]:
    names = [host_of(_url(item)) for item in _ITEM.findall(typed)]
    return list(dict.fromkeys(names))


def origins(typed: str) -> list[str]:
    found = (
        item if item == "*" else "://".join(urlsplit(_url(item))[:2])
        for item in _ITEM.findall(typed)
    )
    return list(dict.fromkeys(found))


def url_prefixes(typed: str) -> list[str]:
    found = []
    for line in typed.splitlines():
        for place, item in enumerate(filter(None, _BETWEEN_URLS.split(line.strip()))):
            # What follows a space may be the rest of a file's name, which looks like a host.
            if not _HOST_AND_PATH.match(item) or (place and "/" not in item):
                raise ValueError(
                    Message(
                        "“%(item)s” does not start with a host. Write each path in full, as in"
                        " https://www.example.edu.cn/finance/, and a space in it as %(space)s",
                        item=item[:80],
                        space="%20",
                    )
                )
            if "#" in item or "*" in item.removesuffix("*"):
                raise ValueError(
                    Message("“%(item)s” is no prefix, as it holds a # or a *", item=item[:80])
                )
            found.append(_url(item.removesuffix("*")))
    return list(dict.fromkeys(found))


def _network(item: str) -> str:
    try:
        typed = ip_interface(item)
    except ValueError:
        raise ValueError(
            Message(
                "“%(item)s” is not an IP address or a network such as 10.0.0.0/8", item=item[:80]
            )
        ) from None
    if typed.ip != typed.network.network_address:
        raise ValueError(
            Message(
                "%(item)s is not the start of a network. Write %(one)s for that address alone, or"
                " %(network)s for all %(count)s",
                item=item,
                one=str(typed.ip),
                network=str(typed.network),
                count=str(typed.network.num_addresses),
            )
        )
    return str(typed.network)


def _url(item: str) -> str:
    try:
        return parse_url(item)
    except ZhusouError as error:
        raise ValueError(*error.args) from error
