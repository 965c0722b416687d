"""The push API, through which a site's CMS adds, changes and removes pages."""

from collections.abc import Sequence
from datetime import timedelta

import orjson
from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import RequestEntityTooLarge, TooManyRequests, Unauthorized

from indexer.admin.pushing import PushResult, PushStatus, push, remove_page
from indexer.base.audit import Source
from indexer.base.messages import byte_size
from webapp.auth.keys import ApiKey, use_key
from webapp.core.auditing import audit_request
from webapp.core.rate_limit import RateLimit, too_many_attempts
from webapp.core.services import transaction
from webapp.core.time_limits import STAFF_SECONDS, statement_seconds

MAX_BODY_BYTES = 16 << 20
MAX_ITEMS = 1000
REQUESTS = RateLimit("push", 600, timedelta(minutes=1))

_FAILURES = {
    PushStatus.INVALID: 400,
    PushStatus.FORBIDDEN: 403,
    PushStatus.NOT_FOUND: 404,
    PushStatus.REFUSED: 409,
}
_URLS_AUDITED = 5

pages = Blueprint("push", __name__, url_prefix="/api")


@pages.post("/pages")
def add() -> ResponseReturnValue:
    key = _admit()
    items = _items()
    _audit(key, items)
    with transaction() as conn:
        results = push(conn, items, key.site_id)
    return _answer(results)


@pages.delete("/pages")
def remove() -> ResponseReturnValue:
    key = _admit()
    if not (url := request.args.get("url")):
        abort(400, "Give the page's URL in the parameter url.")
    _audit(key, [url])
    with transaction() as conn:
        result = remove_page(conn, url, key.site_id)
    return _answer([result])


def _admit() -> ApiKey:
    """Return the request's key, if it is one and is within its rate."""
    given = request.authorization
    secret = given.token if given and given.type == "bearer" else None
    with transaction() as conn:
        if not secret or (key := use_key(conn, secret)) is None:
            raise Unauthorized(
                "Send a key as `Authorization: Bearer KEY`; `zhusou key add` makes one.",
                www_authenticate=WWWAuthenticate("bearer"),
            )
        wait_seconds = REQUESTS.spend(conn, key.id)
    if wait_seconds:
        raise TooManyRequests(too_many_attempts(wait_seconds), retry_after=wait_seconds)
    statement_seconds.set(STAFF_SECONDS)  # it may have to wait for a crawl's turn to write
    return key


def _items() -> Sequence[object]:
    request.max_content_length = MAX_BODY_BYTES
    try:
        text = request.get_data().decode("utf-8-sig")
        if request.mimetype == "text/plain":
            body = [line for line in text.splitlines() if line.strip()]
        else:
            body = orjson.loads(text)
    except RequestEntityTooLarge:
        abort(413, f"A request may have {byte_size(MAX_BODY_BYTES)} at most.")
    except UnicodeDecodeError:
        abort(400, "The body is not UTF-8.")
    except orjson.JSONDecodeError as error:
        abort(400, f"The body is not JSON ({error}); send a list of URLs as text/plain.")
    items = body if isinstance(body, list) else [body]
    if len(items) > MAX_ITEMS:
        abort(413, f"A request may have {MAX_ITEMS:,} pages at most.")
    return items


def _audit(key: ApiKey, items: Sequence[object]) -> None:
    urls = [item.get("url") if isinstance(item, dict) else item for item in items[:_URLS_AUDITED]]
    named = " ".join(url for url in urls if isinstance(url, str))
    details = {"pages": str(len(items)), "urls": named}
    audit_request(key.name, Source.KEY, f"{request.method} /api/pages", details)


def _answer(results: Sequence[PushResult]) -> ResponseReturnValue:
    """The request as a whole fails only if every item does, and then as the first did."""
    failed = [result for result in results if result.status in _FAILURES]
    body = {"results": [result._asdict() for result in results], "failed": len(failed)}
    if not failed or len(failed) < len(results):
        return body
    return {"error": failed[0].detail, **body}, _FAILURES[failed[0].status]
