"""Changing how a site is reached: its login, its headers and its proxy. No error shows a secret."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection

from indexer.base.errors import ZhusouError
from indexer.base.urls import origin_of, parse_proxy, parse_url
from indexer.ledger.scope import Site
from indexer.ledger.sites.credentials import Credentials, load_credentials, save_credentials
from indexer.ledger.sites.rules import ACCESS_RULES

MAX_HEADERS = 20
MAX_HEADER_CHARS = 8000

_HEADER = re.compile(r"([\w!#$%&'*+.^`|~-]+)\s*[:：]\s*(.*)", re.ASCII)
_USER_INFO = re.compile("//.*@")
_SET_BY_THE_CRAWLER = ("connection", "content-length", "host", "transfer-encoding")


def change_access(conn: Connection, site: Site, rules: Mapping[str, Any]) -> dict[str, Any]:
    """Store the secrets among `rules`, and return the new values for the site's row.

    A blank `login` or `proxy` removes it. A blank `user`, `password` or header value keeps the
    stored one, so that a form never has to show it.
    """
    if not any(name in rules for name in ACCESS_RULES):
        return {}
    stored = credentials = load_credentials(conn, site.id)
    typed = (rules.get("login", site.login) or "").strip()
    login = parse_url(typed) if typed else None
    credentials = _with_account(credentials, login, site.login, rules)
    if "headers" in rules:
        credentials = replace(credentials, headers=_headers(rules["headers"], stored.headers))
    if (proxy := (rules.get("proxy", site.proxy) or "").strip()) != (site.proxy or ""):
        credentials = replace(credentials, proxy=proxy and parse_proxy(proxy))
    if (credentials, login) == (stored, site.login) and not rules.get("password"):
        return {}
    save_credentials(conn, site.id, credentials)
    values: dict[str, Any] = {
        "login": login,
        "header_names": list(credentials.headers),
        "proxy": _USER_INFO.sub("//", credentials.proxy) or None,
        "renewed_at": datetime.now(UTC),
    }
    gains_access = (login and not site.login) or credentials.headers.keys() - stored.headers.keys()
    if gains_access and rules.get("internal") is None:
        values["internal"] = True
    return values


def _with_account(
    stored: Credentials, login: str | None, former: str | None, rules: Mapping[str, Any]
) -> Credentials:
    user, password = (rules.get("user") or "").strip(), rules.get("password") or ""
    if login is None:
        if user or password:
            raise ZhusouError("A user and a password need the URL of a login page.")
        return replace(stored, user="", password="")
    user = user or stored.user
    # A stored password is for one account on one host, and is never pointed at another.
    if former and origin_of(former) == origin_of(login) and user == stored.user:
        password = password or stored.password
    if not user or not password:
        raise ZhusouError("A login needs a user and a password.")
    if not (user + password).isprintable():
        raise ZhusouError("The user and the password must each be one printable line.")
    return replace(stored, user=user, password=password)


def _headers(lines: Iterable[str], stored: Mapping[str, str]) -> dict[str, str]:
    headers = {}
    for line in filter(None, map(str.strip, lines)):
        found = _HEADER.fullmatch(line) if line.isprintable() else None
        name = found[1].title() if found else ""
        if not found or not (value := found[2] or stored.get(name)):
            raise ZhusouError("Write each header on one line, as NAME: VALUE.")
        if name.lower() in _SET_BY_THE_CRAWLER:
            raise ZhusouError("The crawler sets the header %(name)s itself.", name=name)
        headers[name] = value
    if len(headers) > MAX_HEADERS or any(len(v) > MAX_HEADER_CHARS for v in headers.values()):
        raise ZhusouError(
            "Give up to %(count)s headers, of up to %(length)s characters each.",
            count=MAX_HEADERS,
            length=MAX_HEADER_CHARS,
        )
    return headers
