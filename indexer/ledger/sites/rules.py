"""What an operator may set for a site, and which values are allowed."""

import re
import ssl
from dataclasses import dataclass, field
from typing import Any

from indexer.base.errors import ZhusouError
from indexer.base.messages import Message

MAX_SITE_NAME = 40
MAX_RULES = 1000
MAX_WEIGHT = 100
MAX_REVISIT_HOURS = 8760
_MAX_INTEGER = 2**31 - 1
# URLs hold commas, semicolons and spaces too, so these part two rules only where one plainly
# starts or ends.
_BETWEEN_RULES = re.compile(
    r"(?<![\s,;，；、])[\s,;，；、]++(?=/.|\*[./]|\.\w|\^|\?\w|https?://)"
    r"|(?<=[/$])(?!;\S)[\s,;，；、]+"
)


@dataclass(frozen=True)
class Rules:
    """None means no limit, or that Zhusou decides."""

    fixed_name: str | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    no_trap: tuple[str, ...] = ()
    revisit_hours: float | None = None
    max_depth: int | None = None
    max_pages: int | None = None
    fixed_weight: float | None = None
    render: bool = False
    internal: bool | None = None
    private: bool | None = None
    certificate: str | None = None
    old_tls: bool = False
    login: str | None = None
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    headers: tuple[str, ...] = field(default=(), repr=False)
    proxy: str | None = field(default=None, repr=False)


PATTERN_RULES = frozenset({"include", "exclude", "no_trap"})
ACCESS_RULES = ("login", "user", "password", "headers", "proxy")
"""The rules that hold secrets, which `indexer.admin.site_access` checks and stores."""


def checked_rules(rules: dict[str, Any]) -> dict[str, Any]:
    """Return the columns of `sites` to set for some fields of `Rules`."""
    given = Rules(**rules)
    values = {name: value for name, value in rules.items() if name not in ACCESS_RULES}
    if "fixed_name" in values:
        values["fixed_name"] = name = " ".join((given.fixed_name or "").split()) or None
        if name:
            if len(name) > MAX_SITE_NAME or not name.isprintable():
                raise ZhusouError(
                    "A site's name may have %(limit)s printable characters, unlike “%(name)s”.",
                    limit=MAX_SITE_NAME,
                    name=name[:80],
                )
            values["name"] = name
    for kind in PATTERN_RULES & values.keys():
        parted = (rule for typed in values[kind] for rule in _BETWEEN_RULES.split(typed.strip()))
        values[kind] = list(dict.fromkeys(filter(None, parted)))
        if len(values[kind]) > MAX_RULES or not all(map(str.isprintable, values[kind])):
            raise ZhusouError(
                "Give up to %(limit)s %(kind)s rules, each one printable line.",
                limit=MAX_RULES,
                kind=Message("include") if kind == "include" else Message("exclude"),
            )
    if given.max_depth is not None and not 0 <= given.max_depth <= _MAX_INTEGER:
        raise ZhusouError("The depth must be from 0 to %(limit)s.", limit=_MAX_INTEGER)
    if given.max_pages is not None and not 1 <= given.max_pages <= _MAX_INTEGER:
        raise ZhusouError("The page budget must be from 1 to %(limit)s.", limit=_MAX_INTEGER)
    if given.revisit_hours is not None and not 0 < given.revisit_hours <= MAX_REVISIT_HOURS:
        raise ZhusouError(
            "The gap between visits must be above 0 and at most %(limit)s hours.",
            limit=MAX_REVISIT_HOURS,
        )
    if given.fixed_weight is not None:
        if not 0 < given.fixed_weight <= MAX_WEIGHT:
            raise ZhusouError("The weight must be above 0 and at most %(limit)s.", limit=MAX_WEIGHT)
        values["weight"] = given.fixed_weight
    if given.certificate:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=given.certificate)
        except (ssl.SSLError, TypeError, ValueError) as error:
            raise ZhusouError("The certificate is not in PEM format.") from error
        if "PRIVATE KEY" in given.certificate:
            raise ZhusouError("Give the certificate alone, without its private key.")
    undecided = {name for name in ("internal", "private") if getattr(given, name) is None}
    return {name: value for name, value in values.items() if name not in undecided}
