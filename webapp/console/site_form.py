"""A site's rules as the text of form fields, and back."""

from collections.abc import Callable, Mapping
from typing import Any

from indexer.base.errors import ZhusouError
from indexer.base.messages import Message
from indexer.ledger.scope import Site


def _number(kind: Callable[[str], float], label: Message) -> Callable[[str], float | None]:
    def parse(typed: str) -> float | None:
        try:
            return kind(typed) if typed.strip() else None
        except ValueError:
            raise ZhusouError(
                "%(field)s: %(text)s is not a valid number.", field=label, text=typed[:40]
            ) from None

    return parse


_YES_OR_NO = {"yes": True, "no": False}

RULE_FIELDS: dict[str, Callable[[str], Any]] = {
    "fixed_name": str,
    "include": str.splitlines,
    "exclude": str.splitlines,
    "no_trap": str.splitlines,
    "revisit_hours": _number(float, Message("Revisit within")),
    "max_depth": _number(int, Message("Depth")),
    "max_pages": _number(int, Message("Page budget")),
    "fixed_weight": _number(float, Message("Weight")),
    "render": bool,
    "internal": _YES_OR_NO.get,
    "private": _YES_OR_NO.get,
    "certificate": lambda typed: typed.strip() or None,
    "old_tls": bool,
    "login": str,
    "user": str,
    "password": str,
    "headers": str.splitlines,
    "proxy": str,
}
"""Each rule, with what reads its field."""


def parsed_rules(typed: Mapping[str, str]) -> dict[str, Any]:
    return {name: RULE_FIELDS[name](text) for name, text in typed.items()}


def spelt_rules(site: Site) -> dict[str, str]:
    """A site has no field for a secret, so those are blank."""
    spelt = {name: _spelt(getattr(site, name, None)) for name in RULE_FIELDS}
    boxes = {name: "yes" if getattr(site, name) else "" for name in ("render", "old_tls")}
    return spelt | boxes | {"headers": "\n".join(f"{name}:" for name in site.header_names)}


def _spelt(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return "\n".join(value)
    return "" if value is None else str(value)
