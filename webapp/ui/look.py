"""How the visitors' pages look: the `look.*` settings and the logo, made ready to show."""

from base64 import b64encode
from hashlib import sha256

from flask import current_app, g, url_for

from indexer.store.settings import SETTINGS, Settings
from webapp.core.failures import DATABASE_FAILURES
from webapp.core.logo import Logo, load_logo
from webapp.core.services import services, transaction
from webapp.ui.colours import DARK, LIGHT, Colour, Scheme, palette

ICP_REGISTER = "https://beian.miit.gov.cn/"  # to which a site in China must link its number


class Look:
    def __init__(self, settings: Settings, logo: Logo | None) -> None:
        self.settings, self.logo = settings, logo
        self.name: str = settings["web.name"]
        self.explains: bool = settings["look.explain"] == "on"
        self.icp_register: str = settings["look.icp_register"] or ICP_REGISTER
        self.colours = _colour_rules(settings["look.colour"])
        self.stylesheet: str = self.colours + settings["look.css"]
        content = self.stylesheet.encode() + (logo.content if logo else b"")
        self.version = sha256(content).hexdigest()[:8]

    def stylesheet_url(self) -> str:
        return url_for("look.stylesheet", v=self.version)

    def logo_url(self) -> str:
        return url_for("look.logo", v=self.version)


class DraftLook(Look):
    """One that is not saved, so its URLs carry their own content."""

    def stylesheet_url(self) -> str:
        return _data_url("text/css;charset=utf-8", self.stylesheet.encode())

    def logo_url(self) -> str:
        assert self.logo
        return _data_url(self.logo.content_type, self.logo.content)


def current_look() -> Look:
    if "look" not in g:
        g.look = _saved_look()
    look: Look = g.look
    return look


def _saved_look() -> Look:
    """It is read again when the searcher's settings are, which a new logo brings about too."""
    look: Look | None = current_app.extensions.get("look")
    try:
        settings = services().searcher.settings
        if look is None or look.settings is not settings:
            with transaction() as conn:
                look = current_app.extensions["look"] = Look(settings, load_logo(conn))
    except DATABASE_FAILURES:  # the page that says so needs a look too
        return look or Look({name: each.default for name, each in SETTINGS.items()}, None)
    return look


def _colour_rules(code: str) -> str:
    def variables(scheme: Scheme) -> str:
        shades = palette(Colour.of(code), scheme)
        return " ".join(f"--{name}: {shade};" for name, shade in shades.items())

    if not code:
        return ""
    return (
        f":root, :host > .zhusou {{ {variables(LIGHT)} }}\n"
        f"@media (prefers-color-scheme: dark) {{ :root {{ {variables(DARK)} }} }}\n"
    )


def _data_url(content_type: str, content: bytes) -> str:
    return f"data:{content_type};base64,{b64encode(content).decode()}"
