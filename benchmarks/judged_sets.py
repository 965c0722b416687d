"""Sets of pages with judged queries, and their indexes in a work folder."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, NamedTuple
from unittest.mock import patch

from benchmarks.campus.articles import fill_years, read_table
from benchmarks.campus.pages import Campus
from indexer.admin.page_files.rows import Page
from indexer.admin.page_files.warc import write_warc
from indexer.store.database import Database, open_database

_BEIR_SITE = "https://judged.example/"


class Question(NamedTuple):
    text: str
    grades: Mapping[str, int]  # by URL
    passages: tuple[tuple[str, str], ...] = ()  # the URL and text of each that answers it
    kind: str = ""
    held_out: bool = False


def _lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


class BeirSet(NamedTuple):
    """A folder in BEIR layout. Half of its queries are held out, by a hash of their ids."""

    folder: Path

    def pages_file(self, work: Path, _day: date) -> Path:
        pages = _lines(self.folder / "corpus.jsonl")
        lines = (json.dumps({"url": _BEIR_SITE + page["_id"], **page}) for page in pages)
        path = work / "pages.jsonl"
        path.write_text("\n".join(lines), encoding="utf-8")
        return path

    def questions(self, _day: date) -> list[Question]:
        grades: dict[str, dict[str, int]] = {}
        for row in (self.folder / "qrels.tsv").read_text(encoding="utf-8").splitlines()[1:]:
            query, page, grade = row.split("\t")
            grades.setdefault(query, {})[_BEIR_SITE + page] = int(grade)
        return [
            Question(row["text"], grades[row["_id"]])
            for row in _lines(self.folder / "queries.jsonl")
        ]


class SiteSet(NamedTuple):
    """A folder with a whole site in `pages.jsonl.xz`, and its `questions.jsonl`."""

    folder: Path

    def pages_file(self, _work: Path, _day: date) -> Path:
        return self.folder / "pages.jsonl.xz"

    def questions(self, _day: date) -> list[Question]:
        return [
            Question(
                row["q"],
                {answer["url"]: 1 for answer in row["answers"]},
                tuple((each["url"], each["text"]) for each in row["answers"] if "text" in each),
            )
            for row in _lines(self.folder / "questions.jsonl")
        ]


class CampusSet:
    """The made-up university, as it stands on the day of its import."""

    def pages_file(self, work: Path, day: date) -> Path:
        path, now = work / "pages.warc", datetime.now(UTC)
        with path.open("wb") as stream:
            write_warc(stream, (Page(body, now) for body in Campus(day).pages()), gzip=False)
        return path

    def questions(self, day: date) -> list[Question]:
        campus = Campus(day)
        return [
            Question(
                fill_years(row["query"], day.year),
                {url: 1 for label in row["pages"].split(",") for url in campus.urls(label)},
                kind=row["kind"],
                held_out=held_out,
            )
            for name, held_out in (("queries.tsv", False), ("held_out.tsv", True))
            for row in read_table(name)
        ]


JudgedSet = BeirSet | SiteSet | CampusSet


def find_sets(data: Path) -> dict[str, JudgedSet]:
    beir = sorted(path.parent for path in data.glob("relevance/*/qrels.tsv"))
    sites = sorted(path.parent for path in data.glob("sites/*/questions.jsonl"))
    return {
        **{folder.name: BeirSet(folder) for folder in beir},
        **{folder.name: SiteSet(folder) for folder in sites},
        "campus": CampusSet(),
    }


def _zhusou(*arguments: str | Path) -> None:
    command = [sys.executable, "-m", "zhusou", *arguments]
    subprocess.run(command, stdout=sys.__stderr__, check=True)


@contextmanager
def open_set(
    judged: JudgedSet, work: Path, *, reindex: bool = False
) -> Iterator[tuple[Database, list[Question]]]:
    """Open the set's database in `work`, and import its pages unless an earlier run has."""
    work.mkdir(parents=True, exist_ok=True)
    imported_on = work / "imported-on"
    environment = patch.dict(os.environ, ZHUSOU_DATA=str(work / "data"), ZHUSOU_DATABASE_URL="")
    with environment, open_database() as database:
        if not imported_on.exists():
            today = datetime.now(UTC).date()
            _zhusou("import", judged.pages_file(work, today))
            imported_on.write_text(today.isoformat())
        elif reindex:
            _zhusou("reindex")
        yield database, judged.questions(date.fromisoformat(imported_on.read_text()))
