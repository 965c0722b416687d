"""Sites behind a login: HTTP authentication, a form, and the CAS protocol (3.0)."""

import re
import secrets
from base64 import b64encode
from hashlib import md5
from http.cookies import SimpleCookie
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener, parse_http_list, parse_keqv_list

from tests.crawler.sites import Answer, page, redirect

USER, PASSWORD = "teacher-wang", "芝麻 open&sesame"
PAGES = {"/", *(f"/{number}" for number in range(8))}


def cookie(visit, name):
    found = SimpleCookie(visit.headers.get("Cookie", "")).get(name)
    return found and found.value


def setting(name, value):
    return {"Set-Cookie": f"{name}={value}; Path=/; HttpOnly"}


def login_page(action, **hidden):
    fields = "".join(f'<input type=hidden name={n} value="{v}">' for n, v in hidden.items())
    return (
        "<title>统一认证</title><form action=/search><input name=q></form>"
        f'<p>请使用工号，遇到问题请联系信息中心。</p><form method=post action="{action}">{fields}'
        '<input name=decoy type=password style="display: none"><input name=username>'
        "<input name=password type=password><button name=go value=1>登录</button></form>"
    )


class Portal:
    """Serves `PAGES` to those whom `turn_away` lets in. A session lasts for five pages."""

    def __init__(self, world):
        self.password, self.attempts = PASSWORD, []
        self._sessions = {}
        self.site = world.serve({"*": self.answer})
        self.url = self.login = self.site.url + "/"

    def answer(self, visit):
        path = visit.path.partition("?")[0]
        if path not in PAGES:
            return None
        links = [*sorted(PAGES), "/admin", "/logout.jsp", ("/do?op=9", "安全退出"), "/open/"]
        return self.turn_away(visit) or page(f"{self.site.host}{path}", *links)

    def accepts(self, user, password):
        self.attempts.append(password)
        return (user, password) == (USER, self.password)

    def begin_session(self):
        self._sessions[token := secrets.token_hex(8)] = 5
        return setting("SID", token)

    def has_session(self, visit):
        token = cookie(visit, "SID")
        self._sessions[token] = self._sessions.get(token, 0) - 1
        return self._sessions[token] >= 0


class Basic(Portal):
    def turn_away(self, visit):
        right = "Basic " + b64encode(f"{USER}:{self.password}".encode()).decode()
        if given := visit.headers["Authorization"]:
            self.attempts.append(given)
        if given != right:
            return Answer("", 401, {"WWW-Authenticate": 'Basic realm="staff", charset="UTF-8"'})
        return None


class Digest(Portal):
    def turn_away(self, visit):
        def digest(*parts):
            return md5(":".join(parts).encode()).hexdigest()

        if given := visit.headers["Authorization"]:
            self.attempts.append(given)
            sent = parse_keqv_list(parse_http_list(given.removeprefix("Digest ")))
            secret, target = digest(USER, "staff", self.password), digest("GET", visit.path)
            if sent["response"] == digest(secret, "n1", sent["nc"], sent["cnonce"], "auth", target):
                return None
        return Answer("", 401, {"WWW-Authenticate": 'Digest realm="staff", nonce="n1", qop="auth"'})


class Form(Portal):
    """`/admin` is for another account, and `/open/` for anyone."""

    action = "/gate?sent=1"

    def __init__(self, world):
        super().__init__(world)
        self.login = self.url + "gate"
        self.site.routes |= {
            "/gate": self.gate,
            "/admin": redirect("/gate"),
            "/open/": page("开放"),
        }

    def turn_away(self, visit):
        return None if self.has_session(visit) else redirect(f"/gate?next={visit.path}")

    def gate(self, visit):
        form = visit.form or {}
        is_whole = form.get("go") and form["csrf"] == cookie(visit, "CSRF") and "decoy" not in form
        if form and self.accepts(form["username"], form["password"]) and is_whole:
            return redirect("/", **self.begin_session())
        token = secrets.token_hex(8)
        return Answer(login_page(self.action, csrf=token), headers=setting("CSRF", token))


class FormInPlace(Form):
    def turn_away(self, visit):
        return None if self.has_session(visit) else self.gate(visit)


class CasServer(Portal):
    """A ticket-granting cookie gives two service tickets, and then runs out."""

    def __init__(self, world):
        super().__init__(world)
        self._login_tickets, self._granting, self._tickets = set(), {}, {}
        self.login = self.url + "cas/login"
        self.site.routes = {
            "/robots.txt": "User-agent: *\nDisallow: /",
            "/cas/login": self.gate,
            "/cas/p3/serviceValidate": self.validate,
        }

    def gate(self, visit):
        service, granting, headers = visit.query.get("service"), cookie(visit, "TGC"), {}
        if form := visit.form:
            is_fresh = form["lt"] in self._login_tickets
            self._login_tickets.discard(form["lt"])
            if self.accepts(form["username"], form["password"]) and is_fresh:
                self._granting[granting := f"TGT-{secrets.token_hex(8)}"] = 2
                headers = setting("TGC", granting)
        if not self._granting.get(granting):
            self._login_tickets.add(ticket := f"LT-{secrets.token_hex(8)}")
            return Answer(login_page("", lt=ticket), 401 if form else 200)
        if not service:
            return Answer("<title>登录成功</title>", headers=headers)
        self._granting[granting] -= 1
        self._tickets[ticket := f"ST-{secrets.token_hex(16)}"] = service
        return redirect(f"{service}?ticket={ticket}", **headers)

    def validate(self, visit):
        is_valid = self._tickets.pop(visit.query["ticket"], None) == visit.query["service"]
        success = (
            f"<cas:authenticationSuccess><cas:user>{USER}</cas:user></cas:authenticationSuccess>"
        )
        verdict = success if is_valid else '<cas:authenticationFailure code="INVALID_TICKET"/>'
        namespace = 'xmlns:cas="http://www.yale.edu/tp/cas"'
        return f"<cas:serviceResponse {namespace}>{verdict}</cas:serviceResponse>"


class CasClient(Portal):
    def __init__(self, world):
        super().__init__(world)
        self.server = CasServer(world)
        self.attempts = self.server.attempts

    def turn_away(self, visit):
        service = self.site.url + visit.path.partition("?")[0]
        if ticket := visit.query.get("ticket"):
            query = urlencode({"service": service, "ticket": ticket})
            opener = build_opener(ProxyHandler({}))
            with opener.open(f"{self.server.url}cas/p3/serviceValidate?{query}") as answer:
                if re.search(f"<cas:user>{USER}<", answer.read().decode()):
                    return redirect(service, **self.begin_session())
        if self.has_session(visit):
            return None
        return redirect(f"{self.server.login}?{urlencode({'service': service})}")
