"""Login forms as old and new sites write them."""

import pytest

from crawler.responses.login_form import find_login_form
from indexer.extract.model.document import RawPage

FIELDS = "<input name=u><input type=PASSWORD name=p>"


def form_in(html):
    content = f"<meta charset=gb2312>{html}".encode("gbk")
    return find_login_form(RawPage("http://a.example/in/?next=1", content, "text/html"))


@pytest.mark.parametrize(
    ("html", "action", "others"),
    [
        (f"<form>{FIELDS}<input type=image name=b></form>", "/in/?next=1", "b.x=1&b.y=1&"),
        (f"<div><form action='do;jsessionid=1'></div>{FIELDS}</form>", "/in/do;jsessionid=1", ""),
        (
            f"<base href=/b/><form action=join>{FIELDS}<input type=password name=again></form>"
            f"<form action=go>{FIELDS}<input type=checkbox name=r>"
            "<select name=as><option value=1>教师</select></form>",
            "/b/go",
            "as=1&",
        ),
    ],
)
def test_a_form_is_sent_as_a_browser_sends_it(html, action, others):
    form = form_in(html)
    assert form.action == f"http://a.example{action}"
    assert form.filled("王", "a&b").decode() == f"{others}u=%CD%F5&p=a%26b"


@pytest.mark.parametrize(
    "html", [f"<form><input name=q></form>{FIELDS}", f"<form action='http://[x'>{FIELDS}</form>"]
)
def test_a_password_is_given_to_no_other_form(html):
    assert form_in(html) is None
