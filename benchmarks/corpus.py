"""Articles, and passages cut from them, as files of JSON Lines."""

import lzma
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import orjson

from benchmarks.bench import Bench

ARTICLES = 50_000
PASSAGES = 1_000_000
_FILE = "records.jsonl"


class Record(NamedTuple):
    url: str
    title: str
    text: str

    @property
    def host(self) -> str:
        return self.url.split("/")[2]


class Corpus(NamedTuple):
    name: str  # of its folder, and part of the names of its indexes
    label: str
    size: int
    path: Path


def read_records(path: Path) -> Iterator[Record]:
    with path.open("rb") as lines:
        yield from (Record(**orjson.loads(line)) for line in lines)


def write_records(path: Path, records: Iterable[Record]) -> Path:
    with path.open("wb") as lines:
        lines.writelines(orjson.dumps(record._asdict()) + b"\n" for record in records)
    return path


def revised(records: Iterable[Record], revision: int) -> Iterator[Record]:
    return (one._replace(text=f"{one.text}\n第 {revision} 次修订。") for one in records)


def cut_passages(records: Sequence[Record], count: int) -> list[Record]:
    """Return so many runs of whole sentences, spread evenly; fewer if the text is too short."""
    length = max(sum(len(record.text) for record in records) // count, 1)
    while True:
        length = length * 3 // 4  # a passage runs on to the end of its last sentence
        passage = re.compile(rf"\S.{{0,{length}}}[^。！？\n]*[。！？]?", re.DOTALL)
        found = [
            Record(f"{url}?part={n}", title, part)
            for url, title, text in records
            for n, part in enumerate(passage.findall(text))
        ]
        if len(found) >= count:
            return [found[n * len(found) // count] for n in range(count)]
        if not length:
            return found


def _unpack(data: Path, folder: Path) -> None:
    if not (parts := sorted(data.glob("articles/*.jsonl.xz"))):
        raise FileNotFoundError(f"no articles/*.jsonl.xz in {data}")
    (folder / _FILE).write_bytes(b"".join(lzma.decompress(part.read_bytes()) for part in parts))


def _corpus(bench: Bench, unit: str, full: int, make: Callable[[int], list[Record]]) -> Corpus:
    size = bench.scaled(full, 20)
    # A corpus that holds every article is the same for all seeds, which then share its indexes.
    name = f"{unit}-{size}" + ("" if size == full >= ARTICLES else f"-seed{bench.seed}")
    folder = bench.cached(name, lambda folder: write_records(folder / _FILE, make(size)))
    return Corpus(name, f"{size:,} {unit}", size, folder / _FILE)


def articles(bench: Bench, full: int = ARTICLES) -> Corpus:
    def pick(size: int) -> list[Record]:
        source = bench.cached("source", lambda folder: _unpack(bench.data, folder))
        every = list(read_records(source / _FILE))
        return [every[n] for n in sorted(Random(bench.seed).sample(range(len(every)), size))]

    return _corpus(bench, "articles", full, pick)


def passages(bench: Bench, full: int = PASSAGES) -> Corpus:
    def cut(size: int) -> list[Record]:
        return cut_passages(list(read_records(articles(bench).path)), size)

    return _corpus(bench, "passages", full, cut)


def both_sizes(bench: Bench) -> list[Corpus]:
    return [articles(bench), *([] if "passages" in bench.skip else [passages(bench)])]


def all_sizes(bench: Bench) -> list[Corpus]:
    small, *large = both_sizes(bench)
    return [small, *(passages(bench, PASSAGES // 5) for _ in large), *large]
