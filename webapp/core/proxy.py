"""The outermost layer: gives a request its proxy's prefix, UTF-8 parameters and a time limit."""

import re
from collections.abc import Iterable, Mapping
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from webapp.core.parameters import in_utf8
from webapp.core.time_limits import VISITOR_SECONDS, statement_seconds

_PREFIX = re.compile(r"(/[\w~-][\w.~-]*)+", re.ASCII)


class Gateway:
    """Believes any proxy's prefix and scheme, which only shape links in the asker's own reply."""

    def __init__(self, app: WSGIApplication, shortcuts: Mapping[str, WSGIApplication]) -> None:
        """`shortcuts` are the paths that are answered without the application."""
        self._app = app
        self._shortcuts = shortcuts

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        prefix = environ.get("HTTP_X_FORWARDED_PREFIX", "").rstrip("/")
        if prefix and _PREFIX.fullmatch(prefix):
            environ["SCRIPT_NAME"] = prefix
            # Some proxies take the prefix off, and some leave it on.
            if environ["PATH_INFO"].startswith(prefix + "/"):
                environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix)
        if environ.get("HTTP_X_FORWARDED_PROTO", "").startswith("https"):
            environ["wsgi.url_scheme"] = "https"
        environ["QUERY_STRING"] = in_utf8(environ.get("QUERY_STRING", ""))
        # A sibling site's cookie may be in GBK, which Werkzeug fails on. Ours are all ASCII.
        if not (cookies := environ.get("HTTP_COOKIE", "")).isascii():
            environ["HTTP_COOKIE"] = cookies.encode("ascii", "replace").decode()
        app = self._shortcuts.get(environ["PATH_INFO"], self._app)
        outside = statement_seconds.set(VISITOR_SECONDS)
        try:
            return app(environ, start_response)
        finally:
            statement_seconds.reset(outside)
