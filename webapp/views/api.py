"""The JSON API.

Searches and suggestions are plain WSGI. Flask's request cycle was measured at 85 µs for an empty
view with no hooks, which is over a quarter of the 0.3 ms that a whole answer takes. The rest of the
API is in blueprints.
"""

import logging
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus
from wsgiref.types import StartResponse, WSGIEnvironment

import orjson
from flask import Blueprint, Response

from indexer.search.types import MAX_QUERY_BYTES, BadQuery, SearchRequest
from webapp.core.failures import DATABASE_FAILURES, RETRY_AFTER, UNAVAILABLE, log_failure
from webapp.core.parameters import Parameters
from webapp.core.services import Services
from webapp.core.visitors import Visitor
from webapp.views.cors import Origins
from webapp.views.search_form import SearchForm

Headers = list[tuple[str, str]]

SEARCH_PATHS = ("/api/search", "/api/suggest")

_METHODS = "GET, HEAD, OPTIONS"
_STATUS_LINES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}
_HEADERS = [
    ("Content-Type", "application/json"),
    ("Cache-Control", "private, no-cache"),  # the answer depends on who asks
    ("X-Content-Type-Options", "nosniff"),
    ("Vary", "Origin"),
]

logger = logging.getLogger(__name__)
pages = Blueprint("api", __name__, url_prefix="/api")


@pages.get("/openapi.json")
def describe() -> Response:
    description = Path(__file__).with_name("openapi.json").read_bytes()
    headers = {"Access-Control-Allow-Origin": "*"}
    return Response(description, mimetype="application/json", headers=headers)


class SearchApi:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._origins = Origins(services)
        self._routes = dict(zip(SEARCH_PATHS, (self._search, self._suggest), strict=True))

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        headers = _HEADERS.copy()
        try:
            status, payload = self._answer(environ, headers)
        except BadQuery as error:
            status, payload = 400, {"error": str(error)}
        except DATABASE_FAILURES as error:
            log_failure(error)
            status, payload = 503, {"error": UNAVAILABLE}
            headers.append(RETRY_AFTER)
        except Exception:
            logger.exception("Error on %s", environ["PATH_INFO"])
            status, payload = 500, {"error": "The server failed; its log has the cause."}
        body = orjson.dumps(payload, option=orjson.OPT_SERIALIZE_NUMPY)
        headers.append(("Content-Length", str(len(body))))
        start_response(_STATUS_LINES[status], headers)
        return [] if environ["REQUEST_METHOD"] == "HEAD" else [body]

    def _answer(self, environ: WSGIEnvironment, headers: Headers) -> tuple[int, Any]:
        visitor = self._services.identify(environ)
        if origin := environ.get("HTTP_ORIGIN"):
            visitor, permission = self._origins.admit(visitor, origin)
            headers += permission
        if (method := environ["REQUEST_METHOD"]) not in ("GET", "HEAD"):
            headers.append(("Allow", _METHODS))
            return (200, {}) if method == "OPTIONS" else (405, {"error": "Use GET."})
        return 200, self._routes[environ["PATH_INFO"]](Parameters(environ), visitor)

    def _search(self, given: Parameters, visitor: Visitor) -> Any:
        query = given.get("q", "")
        if not query.strip():
            raise BadQuery("Give a query in the parameter q.")
        asked = SearchRequest(
            query,
            page=given.number("page", 1),
            size=given.number("size", 10),
            sort=given.get("sort") or "relevance",
            explain=given.flag("explain"),
            insider=visitor.insider,
            facets=given.flag("facets"),
        )
        return self._services.search(asked, query, visitor).as_json()

    def _suggest(self, given: Parameters, visitor: Visitor) -> Any:
        prefix = given.get("q", "")
        if len(quote_plus(prefix)) > MAX_QUERY_BYTES:
            raise BadQuery(
                "A query may be %(limit)s bytes once URL-encoded.", limit=MAX_QUERY_BYTES
            )
        filters = SearchForm(given).operators()
        offers = self._services.searcher.suggest(filters + prefix, visitor.insider)
        found = [offer.removeprefix(filters) for offer in offers]
        return [prefix, found] if given.flag("opensearch") else {"suggestions": found}
