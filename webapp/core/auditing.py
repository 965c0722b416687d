"""Announcing a request to the audit log."""

from collections.abc import Mapping
from contextlib import ExitStack

from flask import Flask, g

from indexer.base.audit import Change, Source, audited


def init_app(app: Flask) -> None:
    app.teardown_request(lambda _error: g.pop("auditing", ExitStack()).close())


def audit_request(actor: str, source: Source, action: str, details: Mapping[str, str]) -> None:
    """Log this with the first write that the rest of the request makes, if it makes one."""
    change = Change(actor, source, action, details)
    g.setdefault("auditing", ExitStack()).enter_context(audited(change))
