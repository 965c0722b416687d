"""What the campus has published by a given day, read from its data files.

A site's file has a table `[pages.COLUMN.KEY]` for each page, with its `title`, its `text` and one
of these, which say when its editions came out:

    ago = [400, 1500]    so many days ago, the newest first
    yearly = "12-16"     about that day, in each of the last five years
    every = 60           about every so many days, for five years
    of = "KEY"           with each edition of that page, as an attachment

`by` signs a notice, and `reposts` lists the other columns that carry it. In the text, a line that
starts with `# ` is a heading, and one with `|` in it is a table's row. Braces are filled in:

    {Y} {Y+1}    the year of publication, and the one after
    {+10}        the tenth day after publication
    {#}          a number of two digits
    {@leader}    one of a list in words.toml, the same throughout the page
    {a|b}        a in the newest edition, and b in the earlier ones
"""

import csv
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

FOLDER = Path(__file__).parent
YEARS = 5

_INNERMOST_BRACES = re.compile(r"\{([^{}]*)\}")
_PROFILE = """姓名|{name}
职称|{rank}
所在单位|{college}
电子邮箱|t{number}@example.edu.cn
# 个人简介
{name}，博士，青屿大学{college}{rank}，研究生导师。主持省部级以上科研项目多项。
# 研究方向
{field}
# 主讲课程
《{course}》"""


class Site(NamedTuple):
    key: str
    name: str
    cms: str
    title: str  # the form of its pages' titles
    meta: bool  # whether its pages have ColumnName and PubDate
    columns: dict[str, str]


@dataclass(frozen=True)
class Article:
    key: str  # the same for all editions and reposts
    column: str  # such as "jwc/tzgg"
    title: str
    text: str
    published: date
    files: list["Article"] = field(default_factory=list)
    repost_of: "Article | None" = None


def read_table(name: str) -> list[dict[str, str]]:
    lines = (FOLDER / name).read_text(encoding="utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t"))


def fill_years(text: str, year: int) -> str:
    return re.sub(r"\{Y([+-]\d)?\}", lambda found: str(year + int(found[1] or 0)), text)


def _toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def _edition_dates(key: str, page: Mapping[str, Any], today: date) -> list[date]:
    """Return them newest first."""
    if "yearly" in page:
        days = (
            date.fromisoformat(f"{year}-{page['yearly']}")
            + timedelta(Random(f"{key}{year}").randint(-3, 3))
            for year in range(today.year, today.year - YEARS - 1, -1)
        )
        return [day for day in days if day <= today][:YEARS]
    if every := page.get("every"):
        random = Random(key)
        ages = [start + random.randrange(every) for start in range(0, YEARS * 365, every)]
    else:
        ages = page["ago"]
    return [today - timedelta(age) for age in ages]


def _edition(
    key: str, column: str, page: Mapping[str, Any], day: date, age: int, words: Mapping[str, Any]
) -> Article:
    """Fill in the edition that has `age` newer ones."""
    random = Random(f"{key}{age}")
    chosen = {f"@{name}": random.choice(choices) for name, choices in words.items()}

    def value(found: re.Match[str]) -> str:
        inside = found[1]
        if "|" in inside:
            return inside.split("|")[: age + 1][-1]
        if inside == "#":
            return str(random.randint(10, 49))
        if inside.startswith("+"):
            later = day + timedelta(int(inside))
            return f"{later.month}月{later.day}日"
        return chosen[inside]

    def fill(text: str) -> str:
        return _INNERMOST_BRACES.sub(value, fill_years(text, day.year))

    text = fill(page["text"])
    if "by" in page:
        text += f"\n特此通知。\n{page['by']}\n{day.year}年{day.month}月{day.day}日"
    return Article(key, column, fill(page["title"]), text, day)


def _column_articles(
    column: str, pages: Mapping[str, Any], today: date, words: Mapping[str, Any]
) -> Iterator[Article]:
    for key, page in pages.items():
        if "of" in page:
            continue
        for age, day in enumerate(_edition_dates(key, page, today)):
            article = _edition(key, column, page, day, age, words)
            article.files.extend(
                _edition(name, column, file, day, age, words)
                for name, file in pages.items()
                if file.get("of") == key
            )
            yield article
            for other in page.get("reposts", ()):
                reposted = min(day + timedelta(1), today)
                yield replace(article, column=other, published=reposted, repost_of=article)


def _profiles(today: date) -> Iterator[Article]:
    for number, row in enumerate(read_table("staff.tsv"), 1):
        text = _PROFILE.format(number=2000 + number, **row)
        yield Article(row["name"], row["column"], row["name"], text, today - timedelta(97 * number))


def read_campus(today: date) -> tuple[dict[str, Site], list[Article]]:
    """Return the sites by key, and all their articles, the oldest first."""
    words, sites, articles = _toml(FOLDER / "words.toml"), {}, list(_profiles(today))
    for path in sorted(FOLDER.glob("sites/*.toml")):
        data = _toml(path)
        for column, pages in data.pop("pages").items():
            articles += _column_articles(f"{path.stem}/{column}", pages, today, words)
        sites[path.stem] = Site(path.stem, **data)
    return sites, sorted(articles, key=lambda article: article.published)
