"""From the start of a crawl until its pages are searchable, and what a recrawl costs."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.bench import Bench
from benchmarks.corpus import Corpus, articles, read_records
from benchmarks.processes import Cost, Failed, measure, module
from benchmarks.product import Zhusou, compile_searcher
from benchmarks.saved_pages import saved_pages
from benchmarks.site import nginx, write_site
from benchmarks.tables import Table, ratio

SIZES = (3000, 30_000)
HANDBOOK = Path("/usr/share/doc/debian-handbook/html/zh-CN")
HASTE = ("-s", "CONCURRENT_REQUESTS_PER_DOMAIN=16", "-s", "AUTOTHROTTLE_ENABLED=False")
_NEWS = "quokkafication"
_CHANGES = {"text": f"<p>{_NEWS}</p>", "links": f'<p><a href="/">{_NEWS}</a></p>'}


class Outcome(NamedTuple):
    name: str
    pages: int
    seconds: float
    megabytes: float


def crawled_name(site: str) -> str:
    return f"zhusou-site-{site}"


def portal(bench: Bench, corpus: Corpus) -> tuple[str, str, Path]:
    def build(folder: Path) -> None:
        records = list(read_records(corpus.path))
        write_site(folder, records, bench.seed, saved_pages(bench.data, bench.seed))

    label = f"{corpus.size:,} pages, half of them real"
    return label, corpus.name, bench.cached(f"mixed-site-{corpus.name}", build)


def _sites(bench: Bench) -> Iterator[tuple[str, str, Path]]:
    """Yield each site's label, name and folder."""
    if HANDBOOK.exists():
        root = bench.cached(
            "handbook", lambda to: shutil.copytree(HANDBOOK, to, dirs_exist_ok=True)
        )
        yield "Debian handbook", "handbook", root
    yield from (portal(bench, articles(bench, size)) for size in SIZES)


def _crawlspider(bench: Bench, url: str, pages: int) -> Outcome:
    name = "CrawlSpider + Resiliparse + jieba + tantivy"
    cost = measure(module("benchmarks.peers.spider", url, bench.fresh("peer"), bench.patience))
    done, crawling, reason = cost.output.split()
    if reason == "finished":
        return Outcome(name, int(done), cost.seconds, cost.megabytes)
    seconds = cost.seconds + float(crawling) * max(pages / int(done) - 1, 0)
    return Outcome(f"{name} (projected to {pages:,} pages)", int(done), seconds, cost.megabytes)


def _pagefind(bench: Bench, url: str, _pages: int) -> Outcome:
    mirror = bench.fresh("peer")
    options = "--quiet --no-proxy --recursive --level=inf --no-parent --follow-tags=a"
    # wget ends with 8 when a link is broken, having fetched the rest.
    fetch = measure(["sh", "-c", f'wget {options} -P "$0" "$1" || [ $? = 8 ]', mirror, url])
    pages = len(list(mirror.rglob("*.html")))
    index = measure(module("pagefind", "--site", mirror, "--force-language", "zh"))
    peak = max(fetch.megabytes, index.megabytes)
    name = f"wget ({fetch.seconds:.1f} s) + Pagefind"
    return Outcome(name, pages, fetch.seconds + index.seconds, peak)


def _recrawl_changed(zhusou: Zhusou, root: Path, markup: str) -> Cost:
    """Add markup that holds a new word to one page."""
    page = max(
        root.rglob("*.html"), key=lambda path: (path.parent.name == "s0", path.stem.isdigit(), path)
    )
    before = page.read_bytes()
    try:
        page.write_bytes(before.replace(b"</body>", f"{markup}</body>".encode()))
        cost = zhusou("crawl", "--recrawl", *HASTE)
    finally:
        page.write_bytes(before)
    if not json.loads(zhusou("search", _NEWS, "--json").output)["total"]:
        raise Failed(f"a recrawl missed the change to {page}")
    return cost


def run(bench: Bench) -> None:
    compile_searcher(bench)
    caption = "Start to searchable, from nginx. Memory includes PostgreSQL's."
    table = Table(caption, "Site", "Work", "Pages", "Seconds", "Peak MB", "Ratio", "Memory ratio")
    for label, name, root in _sites(bench):
        zhusou = Zhusou(bench.fresh(crawled_name(name)))
        table.row(label, "Zhusou's first start, on an empty folder", "", *zhusou.initialise()[:2])
        with nginx(root, bench.fresh("nginx")) as url:
            zhusou("site", "add", url, "--public")  # as it would be at a public address
            os.sync()
            ours, copying = zhusou.until_searchable("crawl", url, *HASTE)
            work = f"Zhusou (local copies {copying:.1f} s)"
            table.row(label, work, zhusou.page_count(), *ours[:2])
            if "recrawl" not in bench.skip:
                unchanged = zhusou("crawl", "--recrawl", *HASTE)
                table.row(label, "Zhusou again, nothing changed", "", *unchanged[:2])
                for what, markup in _CHANGES.items():
                    changed = _recrawl_changed(zhusou, root, markup)
                    table.row(label, f"Zhusou again, one page's {what} changed", "", *changed[:2])
            bench.keep(crawled_name(name))
            for peer, crawl in {"crawlspider": _crawlspider, "pagefind": _pagefind}.items():
                if peer in bench.skip:
                    continue
                try:
                    theirs = crawl(bench, url, len(list(root.rglob("*.html"))))
                except Failed as failure:  # Pagefind holds a whole site in memory
                    print(failure, file=sys.stderr)
                    table.row(label, f"{peer} failed")
                else:
                    table.row(label, *theirs, *map(ratio, theirs[2:], ours[:2]))
