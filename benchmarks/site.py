"""Articles dressed as a portal, with real pages among them, and nginx to serve it on loopback."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from html import escape
from pathlib import Path
from random import Random

from benchmarks.corpus import Record
from benchmarks.processes import free_port, serving
from benchmarks.saved_pages import SavedPage, adapted

_SECTIONS = [
    subject + genre
    for subject in ("系统", "网络", "数据", "开发", "安全", "驱动")
    for genre in ("新闻", "教程", "参考", "问答", "公告")
]
_LISTED = 30  # articles on a list page
_Link = tuple[str, str]  # path and text

_PAGE = """<!DOCTYPE html>
<html lang="zh-CN"><head><meta charset="utf-8"><title>{title} - 示例技术网</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>body{{margin:0;font:16px/1.6 sans-serif}}.wrap{{display:flex}}.side{{width:20em}}</style>
<script>window.stats = window.stats || []; stats.push(["view", location.pathname]);</script>
</head><body><header><a class="logo" href="/">示例技术网</a>
<form action="/search"><input name="q" placeholder="站内搜索"><button>搜索</button></form>
<nav class="menu">{menu}</nav></header>
<div class="wrap"><div class="main">
<div class="crumbs">当前位置：<a href="/">首页</a> &gt; 正文</div>
<h1>{title}</h1>{body}</div>
<div class="side"><h3>热门文章</h3>{popular}<h3>推荐阅读</h3>{suggested}</div></div>
<footer>{footer}<p>版权所有 示例技术网 地址：示例市学院路 1 号 电话：010-55550100</p></footer>
</body></html>"""

_NGINX = """daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off; sendfile on; keepalive_requests 1000000; charset utf-8;
  types {{ text/html html; text/css css; image/png png; image/svg+xml svg; }}
  client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
  uwsgi_temp_path temp; scgi_temp_path temp;
  server {{ listen 127.0.0.1:{port}; root "{root}"; log_not_found off; }}
}}"""


def _list(links: Iterable[_Link]) -> str:
    items = "".join(f'<li><a href="{path}">{escape(text)}</a></li>' for path, text in links)
    return f"<ul>{items}</ul>"


def site_pages(
    records: Sequence[Record], seed: int, saved: Iterator[SavedPage]
) -> Iterator[tuple[str, str]]:
    """Yield each page's path and HTML: home, lists, and then articles and saved pages in turn."""
    random = Random(seed)
    links = [(f"/s{n % len(_SECTIONS)}/{n}.html", one.title) for n, one in enumerate(records)]
    sections = _SECTIONS[: len(links)]

    def some(count: int) -> str:
        return _list(random.sample(links, min(count, len(links))))

    menu = _list((f"/s{n}/list-1.html", name) for n, name in enumerate(sections))
    template = {"menu": menu, "popular": some(20), "footer": some(25)}

    def page(title: str, body: str) -> str:
        return _PAGE.format(title=escape(title), body=body, suggested=some(20), **template)

    yield "/index.html", page("首页", some(_LISTED))
    for n, name in enumerate(sections):
        members = links[n :: len(_SECTIONS)]
        last = -(-len(members) // _LISTED)
        for number in range(1, last + 1):
            near = range(max(number - 5, 1), min(number + 5, last) + 1)
            pager = _list((f"/s{n}/list-{other}.html", str(other)) for other in near)
            listed = _list(members[(number - 1) * _LISTED : number * _LISTED])
            body = f'{listed}<div class="pager">{pager}</div>'
            yield f"/s{n}/list-{number}.html", page(f"{name} 第 {number} 页", body)
    paths = [path for path, _ in links]
    for n, (record, path) in enumerate(zip(records, paths, strict=True)):
        if n % 2:
            yield path, adapted(next(saved), record, paths)
            continue
        text = "".join(f"<p>{escape(line)}</p>\n" for line in record.text.splitlines())
        date = f"{2015 + n % 10}-{1 + n % 12:02}-{1 + n % 28:02}"
        neighbours = _list([links[n - 1], links[(n + 1) % len(links)]])
        body = f'<div class="info">发布时间：{date}</div><div class="content">{text}</div>'
        yield path, page(record.title, f'{body}<div class="next">{neighbours}</div>')


def write_site(
    folder: Path, records: Sequence[Record], seed: int, saved: Iterator[SavedPage]
) -> None:
    for path, html in site_pages(records, seed, saved):
        file = folder / path.lstrip("/")
        file.parent.mkdir(exist_ok=True)
        file.write_text(html, encoding="utf-8", errors="replace")


@contextmanager
def nginx(root: Path, scratch: Path) -> Iterator[str]:
    """Serve a folder, and yield its address."""
    port, config = free_port(), scratch / "nginx.conf"
    config.write_text(_NGINX.format(port=port, root=root))
    with serving(["nginx", "-p", scratch, "-e", "stderr", "-c", config], port, "/"):
        yield f"http://127.0.0.1:{port}/"
