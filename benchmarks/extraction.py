"""Scores main-text extraction on saved pages, beside trafilatura.

Usage: python -m benchmarks.extraction DATA, where DATA/pages/*/pages.jsonl.gz hold the pages.
"""

import gzip
import json
import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from indexer.extract.content.classifier import content_text, label_blocks
from indexer.extract.model.document import RawPage
from indexer.extract.parse import parse

GRAM = 4


class Page(NamedTuple):
    group: str
    body: RawPage
    truth: str


class Score(NamedTuple):
    precision: float
    recall: float


def load(data: Path) -> list[Page]:
    """Return the pages, with the Chinese sets as one group."""
    pages = []
    for path in sorted(data.glob("pages/*/pages.jsonl.gz")):
        group = "Chinese" if path.parent.name.startswith("zh") else path.parent.name
        with gzip.open(path) as lines:
            for row in map(json.loads, lines):
                html = row["html"].encode(errors="replace")
                body = RawPage(
                    row["url"] or "http://example.com/", html, "text/html; charset=utf-8"
                )
                pages.append(Page(group, body, row["text"]))
    return pages


def score(page: Page, text: str) -> Score:
    """Compare multisets of 4-grams: of letters and digits for Chinese, of words otherwise."""
    unit = r"[^\W_]" if page.group == "Chinese" else r"\w+"
    found, wanted = (_grams(re.findall(unit, each)) for each in (text, page.truth))
    shared = (found & wanted).total()
    return Score(shared / max(found.total(), 1), shared / max(wanted.total(), 1))


def _grams(units: list[str]) -> Counter[tuple[str, ...]]:
    return Counter(tuple(units[i : i + GRAM]) for i in range(max(len(units) - GRAM + 1, 1)))


def zhusou_text(body: RawPage) -> str:
    parsed = parse(body)
    return content_text(parsed, label_blocks(parsed))


def run(data: Path) -> None:
    """Print a Markdown table of quality and speed."""
    pages = load(data)
    if not pages:
        sys.exit(f"No pages/*/pages.jsonl.gz in {data}")
    trafilatura = import_module("trafilatura")
    extractors: dict[str, Callable[[RawPage], str]] = {
        "Zhusou": zhusou_text,
        "trafilatura": lambda body: trafilatura.extract(body.content.decode()) or "",
    }
    print("| Set | Pages | Extractor | Precision | Recall | F1 | Losing over half | Pages/CPU-s |")
    print("|---|---|---|---|---|---|---|---|")
    seconds = dict.fromkeys(extractors, 0.0)
    for group in dict.fromkeys(page.group for page in pages):
        members = [page for page in pages if page.group == group]
        for name, extract in extractors.items():
            started = time.process_time()
            texts = [extract(page.body) for page in members]
            spent = time.process_time() - started
            seconds[name] += spent
            scores = list(map(score, members, texts))
            precision, recall = map(fmean, zip(*scores, strict=True))
            f1 = 2 * precision * recall / (precision + recall)
            lost = sum(each.recall < 0.5 for each in scores)
            print(
                f"| {group} | {len(members)} | {name} | {precision:.3f} | {recall:.3f} | {f1:.3f} "
                f"| {lost} | {len(members) / spent:.0f} |"
            )
    print(f"\nZhusou is {seconds['trafilatura'] / seconds['Zhusou']:.1f} times as fast.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    run(Path(sys.argv[1]))
