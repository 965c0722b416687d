"""Random operations, from the terminal and the console, against a model of who may see what.

Set POLICY_SEEDS to a number to run that many sequences.
"""

import json
import os
import random
from copy import copy
from dataclasses import dataclass, field

import pytest
from click.testing import CliRunner

from tests.crawler.sites import Site, page, prose
from tests.webapp.support import OUTSIDE, select, wait_for
from zhusou.cli import main

FOLDERS = "/", "/news/", "/staff/", "/staff/open/"
PATHS = [folder + name for folder in FOLDERS for name in ("", "a.html", "draft.html")]
ELSEWHERE = "https://school.example"  # its pages are only ever imported
STEPS = 60
CRAWLS = 3


@dataclass
class Rules:
    internal: bool = True  # as the site is at a private address
    exclude: set[str] = field(default_factory=set)


@dataclass
class Model:
    """Every key and member is a URL, or the start of many."""

    sites: dict[str, Rules] = field(default_factory=dict)
    left_internal: set[str] = field(default_factory=set)
    internal_paths: list[str] = field(default_factory=list)
    taken_down: set[str] = field(default_factory=set)
    stored: set[str] = field(default_factory=set)

    def around(self, url):
        return sorted(start for start in self.sites if url.startswith(start))

    def is_barred(self, url):
        rules = (r for start in self.around(url) if start != url for r in self.sites[start].exclude)
        is_down = any(url == down or (down[-1] == "/" and down in url) for down in self.taken_down)
        return is_down or any(rule in url for rule in rules)

    def is_public(self, url):
        around = self.around(url)
        is_marked = url.startswith((*self.left_internal, *self.internal_paths))
        is_marked |= any(self.sites[start].internal for start in around)
        return not is_marked and (bool(around) or url.startswith(ELSEWHERE))

    def remove(self, start):
        self.stored -= {url for url in self.stored if self.around(url)[-1:] == [start]}
        if self.sites.pop(start).internal:
            for inner in (other for other in self.sites if other.startswith(start)):
                self.sites[inner].internal = True
            if start.count("/") > 3:
                self.left_internal.add(start)


class Operator:
    """Does each operation to the installation and to the model."""

    def __init__(self, console, zhusou, origin, seed, folder):
        self.model, self.random = Model(), random.Random(seed)
        self.console, self.zhusou, self.folder = console, zhusou, folder
        self.starts = [origin + folder for folder in FOLDERS]
        self.urls = [origin + path for path in PATHS] + [ELSEWHERE + path for path in PATHS[5:8]]
        self.words = {url: f"zq{chr(97 + n)}word" for n, url in enumerate(self.urls)}

    def text(self, url):
        return f"common {self.words[url]} {prose(url)}"

    def markup(self, url):
        """A page links to all others, and to one of them by a word of its own."""
        following = self.urls[(self.urls.index(url) + 5) % len(PATHS)]
        links = [(following, f"link{self.words[url]}"), *self.urls[: len(PATHS)]]
        return page(self.words[url], *links, text=self.text(url))

    def run(self, *arguments):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    def post(self, path, **form):
        response = self.console.post_form(path, form | {"confirmed": len(self.urls)})
        assert response.status_code in (200, 303)

    def either(self):
        return self.random.random() < 0.5

    def add_site(self):
        start, flag = (
            self.random.choice(self.starts),
            self.random.choice([None, True, False, False]),
        )
        self.run("site", "add", start, *{True: ["--internal"], False: ["--public"]}.get(flag, []))
        rules = self.model.sites.setdefault(start, Rules())
        rules.internal = rules.internal if flag is None else flag
        self.model.left_internal.discard(start)

    def edit_site(self):
        if sites := json.loads(self.run("site", "list", "--json")):
            site, internal = self.random.choice(sites), self.random.random() < 0.3
            exclude = self.random.sample(["draft", "/open/", "/news/a"], self.random.randrange(2))
            form = {"internal": "yes" if internal else "no", "exclude": "\n".join(exclude)}
            self.post(f"/admin/sites/{site['id']}", action="save", **form)
            self.model.sites[site["url"]] = Rules(internal, set(exclude))

    def remove_site(self):
        if self.model.sites and self.either():
            start = self.random.choice(sorted(self.model.sites))
            self.run("site", "remove", start, "--yes")
            self.model.remove(start)

    def set_paths(self):
        paths = self.random.sample(self.urls[1:], self.random.randrange(3))
        if self.either():
            self.run("config", "privacy.internal_paths", "\n".join(paths))
        else:
            self.post(
                "/admin/settings", action="save", **{"privacy.internal_paths": " ".join(paths)}
            )
        self.model.internal_paths = paths

    def take_down_or_lift(self):
        if self.model.taken_down and self.either():
            self.run("remove", "--undo", url := min(self.model.taken_down))
            self.model.taken_down.remove(url)
            return
        url = self.random.choice(self.urls[1:])
        if self.either():
            self.run("remove", url)
        else:
            self.post("/admin/privacy", action="take_down", url=url + "*" * url.endswith("/"))
        self.model.taken_down.add(url)

    def import_pages(self):
        urls, file = self.random.sample(self.urls, 7), self.folder / "pages.jsonl"
        rows = ({"url": url, "title": self.words[url], "text": self.text(url)} for url in urls)
        file.write_text("\n".join(map(json.dumps, rows)))
        self.run("import", str(file))
        self.model.stored.update(urls)

    def crawl(self):
        urls = [
            url for url in self.urls if self.model.around(url) and not self.model.is_barred(url)
        ]
        self.zhusou("crawl", *urls, check=True)
        self.model.stored.update(urls)

    def steps(self):
        """Yield the name of each operation, once it is done."""
        others = [self.add_site, self.edit_site, self.remove_site, self.set_paths]
        others += [self.take_down_or_lift, self.import_pages]
        for step in range(1, STEPS + 1):
            is_due = step % (STEPS // CRAWLS) == 8
            operation = self.crawl if is_due else self.random.choice(others)
            operation()
            self.model.stored -= set(filter(self.model.is_barred, self.model.stored))
            yield f"step {step}: {operation.__name__}"


def check(web, operator, ids, step):
    """Nothing hidden shows from the first request on; a new page may take a moment to."""
    model, words = operator.model, operator.words
    public = set(filter(model.is_public, model.stored))

    def found(query, address=OUTSIDE):
        answer = web.get(f"/api/search?size=100&facets=1&q={query}", address=address).json
        hits = [hit for result in answer["results"] for hit in (result, *result["similar"])]
        ids.update({hit["url"]: hit["id"] for hit in hits})
        return answer, {hit["url"] for hit in hits}

    assert found("common")[1] <= public, step
    hidden = [words[url] for url in words.keys() - public]
    assert found(" OR ".join([*hidden, *(f"link{word}" for word in hidden), "zz"]))[1] == set(), (
        step
    )

    wait_for(lambda: found("common", "127.0.0.1")[1] == model.stored, seconds=10)
    answer, urls = found("common")
    assert (urls, answer["total"]) == (public, len(public)), step
    assert sum(answer["facets"]["site"].values()) == len(public), step
    suggested = web.get("/api/suggest?q=zq", address=OUTSIDE).text
    assert not [word for word in hidden if word in suggested], step
    for url, page_id in ids.items():
        status = web.get(f"/cache/{page_id}", address=OUTSIDE).status_code
        assert status == (200 if url in public else 404), (step, url)
    for url in sorted(public)[:1]:
        related = web.get(f"/related/{ids[url]}", address=OUTSIDE)
        assert related.status_code == 200
        assert {a.attributes["href"] for a in select(related, "a")} & words.keys() <= public, step


@pytest.mark.parametrize("seed", range(int(os.environ.get("POLICY_SEEDS", "1"))))
def test_the_public_sees_what_the_model_says(make_web, zhusou, monkeypatch, tmp_path, seed):
    console = make_web()
    visitor = copy(console)
    visitor.client = console.app.test_client()
    console.sign_in()
    monkeypatch.setenv("ZHUSOU_DATABASE_URL", console.database.url)
    site, ids = Site(), {}
    operator = Operator(console, zhusou, site.url, seed, tmp_path)
    site.routes = {path: operator.markup(site.url + path) for path in PATHS}
    try:
        for step in operator.steps():
            check(visitor, operator, ids, step)
    finally:
        site.stop()
