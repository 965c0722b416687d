"""The outermost layer: places a request under its proxy's prefix, and sends it to API or pages."""

import re
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

_PREFIX = re.compile(r"(/[\w~-][\w.~-]*)+", re.ASCII)


class Gateway:
    """Believes any proxy's prefix and scheme, which only shape links in the asker's own reply."""

    def __init__(self, api: WSGIApplication, pages: WSGIApplication) -> None:
        self._api = api
        self._pages = pages

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        prefix = environ.get("HTTP_X_FORWARDED_PREFIX", "").rstrip("/")
        if prefix and _PREFIX.fullmatch(prefix):
            environ["SCRIPT_NAME"] = prefix
            # Some proxies take the prefix off, and some leave it on.
            if environ["PATH_INFO"].startswith(prefix + "/"):
                environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix)
        if environ["PATH_INFO"].startswith("/api/"):
            return self._api(environ, start_response)
        if environ.get("HTTP_X_FORWARDED_PROTO", "").startswith("https"):
            environ["wsgi.url_scheme"] = "https"
        return self._pages(environ, start_response)
