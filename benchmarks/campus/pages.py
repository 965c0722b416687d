"""The campus as a crawl would fetch it: home pages, paged lists, articles and attachments."""

from collections.abc import Iterable, Iterator
from datetime import date
from html import escape
from itertools import groupby
from urllib.parse import quote

from benchmarks.campus.articles import Article, Site, read_campus
from benchmarks.campus.cms import CMS
from benchmarks.campus.office import CONTENT_TYPES, WRITERS
from indexer.extract.model.document import RawPage

_ROWS_IN_LIST = 15
_ROWS_AT_HOME = 6
_TITLE_CHARS_AT_HOME = 22


def _link(url: str, text: str) -> str:
    return f'<a href="{escape(url)}">{escape(text)}</a>'


def _markup(text: str) -> str:
    html = ""
    for is_table, lines in groupby(escape(text).splitlines(), lambda line: "|" in line):
        if is_table:
            rows = (f"<tr><td>{line.replace('|', '</td><td>')}</td></tr>" for line in lines)
            html += f"<table>{''.join(rows)}</table>"
        else:  # editors make a heading by pressing Bold
            html += "".join(
                f"<p><strong>{line[2:]}</strong></p>" if line.startswith("# ") else f"<p>{line}</p>"
                for line in lines
            )
    return html


def _extension(file: Article) -> str:
    return file.title.rpartition(".")[2]


class Campus:
    def __init__(self, today: date) -> None:
        self.today = today
        self._sites, self._articles = read_campus(today)
        self._columns = {
            f"{site.key}/{slug}": name
            for site in self._sites.values()
            for slug, name in site.columns.items()
        }
        self._files = [file for each in self._articles if not each.repost_of for file in each.files]
        self._column_numbers = {column: n for n, column in enumerate(self._columns, 1011)}
        self._numbers = {id(each): n for n, each in enumerate(self._articles + self._files, 1090)}

    def pages(self) -> Iterator[RawPage]:
        yield from map(self._home, self._sites.values())
        for column in self._columns:
            listed = self._newest_first(column)
            yield from self._lists(column, listed)
            for place, article in enumerate(listed):
                yield self._article(article, listed[:place][-1:], listed[place + 1 :][:1])
        yield from map(self._file, self._files)

    def urls(self, label: str) -> list[str]:
        """Return the URLs of a site's home, a column's list, or an edition with its reposts.

        A page's key stands for its current edition, and `KEY@-2` for that of two years ago.
        """
        if label in self._sites:
            return [self._url(label, "/")]
        if label in self._columns:
            return [self._list_url(label)]
        key, _, years = label.partition("@")
        editions = [each for each in self._articles + self._files if each.key == key]
        if years:
            year = self.today.year + int(years)
            editions = [each for each in editions if each.published.year == year]
        newest = max(each.published for each in editions if not each.repost_of)
        return [
            self._article_url(each)
            for each in editions
            if (each.repost_of or each).published == newest
        ]

    def _site(self, column: str) -> Site:
        return self._sites[column.partition("/")[0]]

    def _newest_first(self, column: str) -> list[Article]:
        return [each for each in reversed(self._articles) if each.column == column]

    def _url(self, column: str, path: str, **fields: object) -> str:
        site, _, slug = column.partition("/")
        path = path.format(column=self._column_numbers.get(column), slug=slug, **fields)
        return f"https://{site}.example.edu.cn{path}"

    def _list_url(self, column: str, page: int = 1) -> str:
        cms = CMS[self._site(column).cms]
        path = cms.first_list_path if page == 1 else cms.later_list_path
        return self._url(column, path, page=page)

    def _article_url(self, article: Article) -> str:
        cms, extension = CMS[self._site(article.column).cms], _extension(article)
        return self._url(
            article.column,
            cms.file_path if extension in WRITERS else cms.article_path,
            number=self._numbers[id(article)],
            day=article.published,
            extension=extension,
        )

    def _rows(self, articles: Iterable[Article], chars: int | None = None) -> str:
        def row(article: Article) -> str:
            shown = article.title[:chars]
            link = _link(self._article_url(article), shown + "..." * (shown != article.title))
            return f"<li>{link}<span>{article.published}</span></li>"

        return f'<ul class="news_list">{"".join(map(row, articles))}</ul>'

    def _page(self, url: str, column: str, title: str, main: str, **meta: object) -> RawPage:
        """Put the site's frame around `main`. A home page has its site's key for a column."""
        site = self._site(column)
        trail = [_link("/", "首页")]
        menu = trail + [
            _link(self._list_url(f"{site.key}/{slug}"), name) for slug, name in site.columns.items()
        ]
        if column in self._columns:
            meta["ColumnName"] = self._columns[column]
            trail.append(_link(self._list_url(column), self._columns[column]))
        others = (_link(self._url(key, "/"), other.name) for key, other in self._sites.items())
        body = CMS[site.cms].frame.format(
            site=site.name,
            menu="".join(f"<li>{link}</li>" for link in menu),
            trail=" &gt; ".join(trail),
            main=main,
            foot=f"<p>友情链接：{' '.join(others)}</p>"
            f"<p>版权所有 © {self.today.year} {site.name} 地址：青屿市松湖区学府路168号</p>",
        )
        tags = "".join(
            f'<meta name="{name}" content="{escape(str(value))}">'
            for name, value in ({"SiteName": site.name} | meta).items()
            if site.meta
        )
        html = (
            f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>{escape(title)}</title>'
            f"{tags}</head><body>{body}</body></html>"
        )
        return RawPage(url, html.encode(), "text/html")

    def _home(self, site: Site) -> RawPage:
        main = ""
        for slug, name in site.columns.items():
            column = f"{site.key}/{slug}"
            rows = self._rows(self._newest_first(column)[:_ROWS_AT_HOME], _TITLE_CHARS_AT_HOME)
            main += f"<div><h3>{name}</h3>{_link(self._list_url(column), '更多>>')}{rows}</div>"
        return self._page(self._url(site.key, "/"), site.key, site.name, main)

    def _lists(self, column: str, listed: list[Article]) -> Iterator[RawPage]:
        name = self._columns[column]
        title = self._site(column).title.format(page=name)
        starts = dict(enumerate(range(0, len(listed), _ROWS_IN_LIST), 1))
        pager = " ".join(_link(self._list_url(column, page), str(page)) for page in starts)
        for page, start in starts.items():
            main = (
                f"<h2>{name}</h2>{self._rows(listed[start : start + _ROWS_IN_LIST])}"
                f'<div class="pages">共{len(listed)}条 {page}/{len(starts)} {pager}</div>'
            )
            yield self._page(self._list_url(column, page), column, title, main)

    def _article(self, article: Article, *neighbours: list[Article]) -> RawPage:
        site = self._site(article.column)
        cms, text = CMS[site.cms], _markup(article.text)
        source = self._site((article.repost_of or article).column).name
        if article.repost_of:
            text += f"<p>（转自{source}网站）</p>"
        main = cms.article.format(
            title=escape(article.title),
            day=article.published,
            source=source,
            number=self._numbers[id(article)],
            text=text,
            files="".join(
                f"<li>附件【{_link(self._article_url(file), file.title)}】</li>"
                for file in article.files
            ),
            neighbours="".join(
                f"<p>{label}：{_link(self._article_url(neighbour), neighbour.title)}</p>"
                for label, one_or_none in zip(cms.neighbours, neighbours, strict=False)
                for neighbour in one_or_none
            ),
        )
        return self._page(
            self._article_url(article),
            article.column,
            site.title.format(page=article.title),
            main,
            ArticleTitle=article.title,
            PubDate=f"{article.published} 09:30",
        )

    def _file(self, file: Article) -> RawPage:
        extension = _extension(file)
        return RawPage(
            self._article_url(file),
            WRITERS[extension](file.text),
            CONTENT_TYPES[extension],
            disposition=f"attachment; filename*=UTF-8''{quote(file.title)}",
            anchor=file.title,
        )
