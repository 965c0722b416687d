"""The functions and filters that templates use."""

from collections.abc import Sequence
from datetime import date, datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

from babel.dates import format_date
from flask import Flask, request
from flask_babel import gettext
from werkzeug.sansio.utils import host_is_trusted

from indexer.analysis.masking import mask
from indexer.base.hashing import hash_text
from indexer.base.messages import byte_size
from indexer.base.urls import readable
from webapp.core.services import current_visitor
from webapp.ui import labels, stored_text
from webapp.ui.explanation import explanation_rows
from webapp.ui.i18n import LANGUAGES, language, translated
from webapp.ui.look import current_look

STATIC = Path(__file__).parents[1] / "static"


def init_app(app: Flask) -> None:
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.globals.update(
        asset=asset,
        asset_text=asset_text,
        current_look=current_look,
        explanation_rows=explanation_rows,
        here=here,
        labels=labels,
        language=language,
        language_tags=LANGUAGES,
        public_url=public_url,
        site_name=site_name,
    )
    app.jinja_env.filters.update(
        shown_url=shown_url,
        crumbs=crumbs,
        day=lambda day: _day(day, language()),
        moment=moment,
        number="{:,}".format,
        detail=stored_text.detail,
        filesizeformat=lambda count: translated(byte_size(count)),
        label=labels.label,
        reason=stored_text.reason,
        translated=translated,
    )


@cache
def asset_text(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def asset(name: str) -> str:
    """A static file's URL, which changes with its content and so may be cached for good."""
    return f"{request.script_root}/static/{name}?v={_version(name)}"


@cache
def _version(name: str) -> str:
    return f"{hash_text(asset_text(name)):x}"[:8]


def here(**changes: Any) -> str:
    """A link to this page with some parameters changed; an empty one is left out."""
    parameters = request.args.to_dict() | {"lang": None} | changes
    return "?" + urlencode({name: value for name, value in parameters.items() if value})


def public_url(path: str) -> str:
    """The whole URL of one of our paths, as visitors reach it."""
    host = request.headers.get("X-Forwarded-Host", "").partition(",")[0].strip()
    if not (current_visitor().via_known_proxy and host_is_trusted(host)):
        host = request.host
    return f"{request.scheme}://{host}{request.script_root}{path}"


def site_name() -> str:
    return current_look().name or str(gettext("Zhusou"))


def shown_url(url: str) -> str:
    return mask(readable(url))


def crumbs(url: str) -> Sequence[str]:
    """A URL as its host and the steps of its path."""
    _, host, path, query, _ = urlsplit(shown_url(url))
    return [host, *filter(None, (path + ("?" + query if query else "")).split("/"))]


@lru_cache(4096)
def _day(day: date, language: str) -> str:
    return format_date(day, "long", language)


def moment(when: datetime | None) -> str:
    """A time on the server's clock."""
    return f"{when.astimezone():%Y-%m-%d %H:%M}" if when else "—"
