"""Finding a page's login form, and filling it in as a browser would."""

from itertools import takewhile
from typing import NamedTuple
from urllib.parse import urlencode, urljoin

from lxml import etree, html
from w3lib.encoding import html_to_unicode

from indexer.base.urls import resolve
from indexer.extract.model.document import RawPage

_TYPED = ("text", "email", "tel", "number")
_INVISIBLE = "ancestor-or-self::*[@hidden or contains(translate(@style, ' ', ''), 'display:none')]"


class LoginForm(NamedTuple):
    title: str  # of its page
    action: str
    encoding: str
    user_field: str | None
    password_field: str
    values: list[tuple[str, str]]  # what it would send untouched

    def filled(self, user: str, password: str) -> bytes:
        typed = [(self.user_field, user), (self.password_field, password)]
        values = [pair for pair in self.values if pair[0] not in dict(typed)]
        values += [(name, value) for name, value in typed if name]
        return urlencode(values, encoding=self.encoding, errors="xmlcharrefreplace").encode()


def find_login_form(page: RawPage) -> LoginForm | None:
    """Return the form that asks for one password; one that asks for two makes an account."""
    encoding, text = html_to_unicode(page.content_type, page.content, url=page.url)
    try:
        root = html.document_fromstring(text.encode(), html.HTMLParser(encoding="utf-8"))
    except etree.ParserError:
        return None
    _adopt_strays(root)
    for form in sorted(root.forms, key=_is_invisible):
        inputs = [each for each in form.iter("input") if each.name and not _is_disabled(each)]
        inputs = [each for each in inputs if not _is_invisible(each)] or inputs
        passwords = [each for each in inputs if each.type == "password"]
        if len(passwords) != 1:
            continue
        users = [each for each in inputs[: inputs.index(passwords[0])] if each.type in _TYPED]
        base = resolve(page.url, root.xpath("string(//base/@href)")) or page.url
        action = form.get("action", "").strip()
        try:
            action = urljoin(base, action) if action else page.url
        except ValueError:
            continue
        return LoginForm(
            root.xpath("string(//title)"),
            action,
            "utf-8" if encoding.startswith("utf") else encoding,
            users[-1].name if users else None,
            passwords[0].name,
            [(name, value or "") for name, value in form.form_values()] + _button(form),
        )
    return None


def _adopt_strays(root: html.HtmlElement) -> None:
    """A stray end tag closes a form before its fields, which browsers still give to it."""
    for form in root.xpath("//form[not(.//input[not(@type = 'hidden')])]"):
        controls = form.xpath("following::*[self::form or self::input or self::select]")
        form.extend(list(takewhile(lambda each: each.tag != "form", controls)))


def _button(form: html.FormElement) -> list[tuple[str, str]]:
    """Enter presses a form's first button, and some servers look for its name."""
    for each in form.iter("input", "button"):
        kind = each.get("type", "submit" if each.tag == "button" else "text").lower()
        name = each.get("name")
        if kind == "submit":
            return [(name, each.get("value", ""))] if name else []
        if kind == "image":
            return [(f"{name}.{axis}", "1") for axis in "xy"] if name else []
    return []


def _is_invisible(element: html.HtmlElement) -> bool:
    return bool(element.xpath(_INVISIBLE))


def _is_disabled(element: html.HtmlElement) -> bool:
    return "disabled" in element.attrib
