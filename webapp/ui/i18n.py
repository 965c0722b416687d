"""Chinese or English: the visitor's choice, or else the browser's language."""

from functools import cache
from io import BytesIO
from pathlib import Path

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.support import NullTranslations, Translations
from flask import Flask, Response, g, request
from flask_babel import Babel, Domain, gettext

from indexer.base.messages import Message, as_text

LANGUAGES = {"zh": "zh-CN", "en": "en"}  # each with its tag for HTML
CATALOGUE = Path(__file__).parents[1] / "translations" / "zh.po"
_COOKIE = "zhusou_language"
_COOKIE_SECONDS = 365 * 24 * 3600


def language() -> str:
    try:
        chosen: str = g.language
    except AttributeError:
        chosen = g.language = _choose()
    return chosen


def translated(value: object) -> str:
    """A message, or an error that holds one, in the reader's language. Other text is unchanged."""
    text = as_text(value)
    return text.translate_with(gettext) if isinstance(text, Message) else text


def _choose() -> str:
    for chosen in (request.args.get("lang"), request.cookies.get(_COOKIE)):
        if chosen in LANGUAGES:
            return chosen
    accepted = [tag[:2].lower() for tag in request.accept_languages.values() if tag != "*"]
    return next((tag for tag in accepted if tag in LANGUAGES), "en" if accepted else "zh")


def init_app(app: Flask) -> None:
    _SourceBabel(app, locale_selector=language)
    # Flask-Babel's own take several times as long, and a page of results makes a hundred calls.
    app.jinja_env.install_gettext_callables(  # type: ignore[attr-defined]
        lambda message: _translations(language()).gettext(message),
        lambda one, many, count: _translations(language()).ngettext(one, many, count),
        newstyle=True,
    )
    app.after_request(_remember_choice)


class _SourceDomain(Domain):  # type: ignore[misc]
    """Compiles the catalogue in memory, so that no build step stands between it and the page."""

    def get_translations(self) -> NullTranslations:
        return _translations(language())


class _SourceBabel(Babel):  # type: ignore[misc]
    domain_instance = _SourceDomain()


@cache
def _translations(code: str) -> NullTranslations:
    if code == "en":
        return NullTranslations()
    compiled = BytesIO()
    write_mo(compiled, read_po(BytesIO(CATALOGUE.read_bytes())))
    compiled.seek(0)
    return Translations(compiled)


def _remember_choice(response: Response) -> Response:
    if (chosen := request.args.get("lang")) in LANGUAGES:
        path = request.script_root or "/"
        response.set_cookie(_COOKIE, chosen, _COOKIE_SECONDS, path=path, samesite="Lax")
    return response
