"""Sites' templates, as the crawler and the indexer read them."""

from collections.abc import Iterable

from sqlalchemy import Connection

from indexer.base.hashing import hash_text
from indexer.base.urls import authority_of
from indexer.extract.model.document import Template
from indexer.store.copy import read_bytes


def template_key(site_id: int, url: str) -> str:
    """Name the pages with which a page may share a template."""
    return f"{site_id} {authority_of(url)}"


def load_templates(conn: Connection, scopes: Iterable[str]) -> dict[str, Template]:
    """Return those that have been worked out."""
    query = "SELECT scope, blocks FROM templates WHERE scope = ANY(%(scopes)s)"
    rows = read_bytes(conn, query, scopes=list(scopes))
    found = ((str(scope, "utf-8"), bytes(blocks)) for scope, blocks in rows)
    return {scope: Template(hash_text(scope), blocks) for scope, blocks in found}


def load_template(conn: Connection, scope: str) -> Template:
    return load_templates(conn, [scope]).get(scope) or Template(hash_text(scope))
