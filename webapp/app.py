"""The application factory."""

from flask import Flask, Response, request
from werkzeug.routing import IntegerConverter

from indexer.store.database import Database
from webapp import console
from webapp.core import auditing
from webapp.core.parameters import refuse_nul
from webapp.core.proxy import Gateway
from webapp.core.services import Services
from webapp.ui import error_pages, i18n, templating
from webapp.views import api, clicks, look, monitoring, push, search, site_owners, widget
from webapp.views.cached_page import pages as snapshot_pages

MAX_PUBLIC_BODY_BYTES = 64 * 1024

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; object-src 'none';"
        " frame-ancestors 'self'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "strict-origin-when-cross-origin",  # sites never learn the query
    "Cache-Control": "private, no-cache",  # a page depends on who asks
}


class _RowId(IntegerConverter):
    regex = r"[0-9]{1,9}"  # fits a PostgreSQL integer


def create_app(database: Database, processes: int = 1) -> Flask:
    """Make the application for one of `processes` workers. Call it after any fork."""
    app = Flask(__name__)
    app.config.update(
        MAX_CONTENT_LENGTH=MAX_PUBLIC_BODY_BYTES,
        MAX_FORM_MEMORY_SIZE=None,
        SEND_FILE_MAX_AGE_DEFAULT=365 * 24 * 3600,
    )
    app.url_map.converters["id"] = _RowId
    services = app.extensions["zhusou"] = Services(database, processes)
    for part in (i18n, templating, error_pages, auditing, console):
        part.init_app(app)
    for blueprint in (
        api.pages,
        push.pages,
        search.pages,
        snapshot_pages,
        clicks.pages,
        site_owners.pages,
        look.pages,
        widget.pages,
        monitoring.pages,
    ):
        app.register_blueprint(blueprint)
    app.before_request(lambda: refuse_nul(request.args.values()))
    app.after_request(_add_headers)
    shortcuts = dict.fromkeys(api.SEARCH_PATHS, api.SearchApi(services))
    app.wsgi_app = Gateway(app.wsgi_app, shortcuts)  # type: ignore[method-assign]
    return app


def _add_headers(response: Response) -> Response:
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    return response
