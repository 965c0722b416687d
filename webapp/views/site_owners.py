"""What site owners use: submitting a page, the search box for their site, OpenSearch."""

from flask import Blueprint, Response, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import gettext

from indexer.admin import submissions
from indexer.admin.submissions import SubmissionResult
from indexer.base.errors import ZhusouError
from indexer.base.urls import parse_url
from webapp.core.rate_limit import SUBMIT, too_many_attempts
from webapp.core.services import current_visitor, transaction
from webapp.ui.i18n import translated

pages = Blueprint("owners", __name__)


@pages.route("/submit", methods=["GET", "POST"])
def submit() -> ResponseReturnValue:
    if request.method != "POST":
        return render_template("submit.html")
    try:
        url = parse_url(request.form.get("url", ""))
    except ZhusouError:
        return _refusal(gettext("That is not an http or https address.")), 400
    visitor = current_visitor()
    with transaction() as conn:
        wait = SUBMIT.spend(conn, visitor.number)
    if wait:
        cause = translated(too_many_attempts(wait))
        return _refusal(cause), 429, [("Retry-After", str(wait))]
    with transaction() as conn:
        try:
            receipt = submissions.submit(conn, url, insider=visitor.insider)
        except ZhusouError as error:
            return _refusal(translated(error)), 400
    if receipt.result is SubmissionResult.REFUSED:
        return _refusal(translated(receipt.message)), 403
    return render_template("submit.html", outcome=translated(receipt.message))


@pages.get("/opensearch.xml")
def opensearch() -> Response:
    description = render_template("opensearch.xml")
    return Response(description, mimetype="application/opensearchdescription+xml")


def _refusal(cause: str) -> str:
    return render_template("submit.html", outcome=cause, failed=True)
