"""The operator's style sheet and logo."""

from flask import Blueprint, Response, abort, request

from webapp.ui.look import current_look

_PICTURE_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"

pages = Blueprint("look", __name__)


@pages.get("/look.css")
def stylesheet() -> Response:
    return Response(current_look().stylesheet, mimetype="text/css")


@pages.get("/logo")
def logo() -> Response:
    if (found := current_look().logo) is None:
        abort(404)
    headers = {"Content-Security-Policy": _PICTURE_POLICY}  # an SVG file may hold a script
    return Response(found.content, content_type=found.content_type, headers=headers)


@pages.after_request
def _keep_for_good(response: Response) -> Response:
    if request.args.get("v") == current_look().version:
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
    return response
