"""The index against a slow, obvious searcher."""

import html
import os
import random
import re

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from indexer.admin.check import check_index
from indexer.analysis.tokenizer import Segmenter
from indexer.index import merger
from indexer.index.local.folder import copies_folder
from indexer.indexing.deletes import drop_pages
from indexer.search.query.parser import Parser
from indexer.search.types import BadQuery
from indexer.store.locks import lock_writers
from tests.corpus import Corpus, name_of
from tests.search import reference

WORDS = "软件 软件包 管理 管理员 内核 和服 服装 化妆 的 和 上传 到 文本 编辑器 学 生 國際".split()  # noqa: SIM905
LATIN = ["linux", "kernel", "apt", "42"]
SIMPLIFIED = str.maketrans("國際", "国际")


def text_of(chance, length):
    choices = WORDS * 3 + [f" {word} " for word in LATIN] + ["，", "。", "\n\n"]
    return "".join(chance.choices(choices, k=length))


def query_of(chance):
    words = chance.sample(WORDS + LATIN, chance.randint(1, 3))
    phrase = "".join(chance.sample(WORDS, 2))[chance.randint(0, 1) :].translate(SIMPLIFIED)
    return words, chance.choice(["", "", phrase]), chance.choice(["", "", *WORDS[:6]])


def change(corpus, chance, step, pages, make_page, most):
    """Add and replace pages, and now and then delete some, or lose or damage the local copies."""
    numbers = chance.sample(range(100, 100 + most), chance.randint(1, 8))
    corpus.add(arriving := {f"p{number}": make_page(number) for number in numbers})
    pages |= arriving
    if step % 3 == 2:
        leaving = chance.sample(sorted(pages), min(3, len(pages) - 1))
        ids = [corpus.id_of(name) for name in leaving]
        with corpus.database.engine.begin() as conn:
            lock_writers(conn)
            drop_pages(conn, ids)
        corpus.sql("DELETE FROM urls WHERE id = ANY(%(ids)s)", ids=ids)
        for name in leaving:
            del pages[name]
    if step % 4 == 3:
        for path in copies_folder(corpus.database).iterdir():
            path.unlink() if chance.random() < 0.5 else os.truncate(path, 100)
        corpus.refresh()


@pytest.fixture
def small_segments(monkeypatch):
    monkeypatch.setattr(merger, "FAN_IN", 3)
    monkeypatch.setattr(merger, "_POSTINGS_AT_ONCE", 200)
    monkeypatch.setattr("indexer.index.postings.BLOCK_BYTES", 150)
    monkeypatch.setattr("indexer.index.local.writer._POSITIONS_AT_ONCE", 300)


@pytest.mark.usefixtures("small_segments")
@pytest.mark.parametrize("long_word_lists", [False, True])
def test_matches_equal_the_reference_through_every_change(corpus, monkeypatch, long_word_lists):
    if long_word_lists:
        monkeypatch.setattr("indexer.index.local.long_words.LEAST_OCCURRENCES", 1)
    corpus.set("words.vocabulary", "off").set("words.abbreviations", "off")
    chance, pages = random.Random(long_word_lists), {}

    def make_page(number):
        return {"title": f"第{number}篇", "text": text_of(chance, chance.randint(1, 25))}

    for step in range(12):
        change(corpus, chance, step, pages, make_page, 40)
        texts = {name: page["text"].translate(SIMPLIFIED) for name, page in pages.items()}
        for words, phrase, excluded in (query_of(chance) for _ in range(25)):
            query = " ".join(words) + (phrase and f' "{phrase}"') + (excluded and f" -{excluded}")
            words = [word.translate(SIMPLIFIED) for word in words]
            expected = reference.matches(texts, words, phrase, excluded)
            assert corpus.found(query) == expected, query
            assert corpus.search(query).total == len(expected)
    assert corpus.sql("SELECT count(*) FROM segments")[0][0] < 7
    assert check_index(corpus.database).faults == []


@pytest.mark.usefixtures("small_segments")
def test_scores_equal_the_reference_through_every_change(corpus):
    corpus.set("words.vocabulary", "off").set("words.abbreviations", "off")
    chance, pages = random.Random(3), {}
    words = "软件 软件包 管理 内核 服装 化妆 文本 天气 操场 课文 linux apt".split()  # noqa: SIM905

    def make_page(_):
        def passage(least):
            text = chance.choice(common := chance.sample(words, 5))
            while len(text) < least:
                text += "，" + chance.choice(common)
            return text

        passages = [passage(chance.randint(110, 180)) for _ in range(chance.randint(0, 5))]
        text = "\n\n".join([*passages, passage(chance.randint(2, 90))])
        return {"title": "，".join(chance.sample(words, chance.randint(1, 3))), "text": text}

    compared = 0
    for step in range(8):
        change(corpus, chance, step, pages, make_page, 20)
        merger.Merger(corpus.database.engine).merge_due(purge=True)  # dead pages count in rarities
        for _ in range(12):
            query = chance.sample(
                [word for word in words if word != "软件包"], chance.randint(1, 3)
            )
            for hit in corpus.refresh().search(" ".join(query), explain=True).results:
                expected = reference.term_weight(pages, name_of(hit), query)
                assert hit.explain["term"] == pytest.approx(0.75 * expected, abs=1e-3), query
                compared += 1
    assert compared > 200


@pytest.fixture(scope="module")
def prose(make_database):
    chance = random.Random(7)
    characters = "".join(WORDS) + "乾坤著名覆盖臺灣裡後髮之乎者也𠮷"
    texts = {
        f"p{n}": "".join(
            "".join(chance.choices(characters, k=chance.randint(1, 30)))
            + chance.choice(["，", "。", " <b>&amp; ", " apt-get ", "\n"])
            for _ in range(20)
        ).strip()
        for n in range(30)
    }
    with make_database() as database:
        yield Corpus(database).add(texts), texts


@given(st.data())
@settings(max_examples=150)
def test_any_run_of_han_characters_finds_its_page_and_marks_alter_nothing(prose, data):
    corpus, texts = prose
    name = data.draw(st.sampled_from(sorted(texts)))
    run = data.draw(st.sampled_from(re.findall(r"[^\0-\x7f，。]+", texts[name])))
    start = data.draw(st.integers(0, len(run) - 1))
    typed = run[start : data.draw(st.integers(start + 1, len(run)))]
    for query in (typed, f'"{typed}"'):
        [result] = [r for r in corpus.search(query).results if r.url.endswith(f"/{name}")]
        plain = re.sub("</?mark>", "", result.snippet)
        assert "<mark>" in result.snippet
        assert "<" not in plain
        assert html.unescape(plain) in texts[name]


SYNTAX = [
    *'"“”-:： \0\ud800\u200b软件的.+#/%\\',
    " OR ",
    "site:",
    "intitle:",
    "inurl:",
    "after:",
    "2026",
    *"第二十万〇年月,^$",
]
ODD_QUERIES = st.lists(st.sampled_from(SYNTAX) | st.text(max_size=3), max_size=14).map("".join)


def parsed(typed):
    try:
        return Parser(Segmenter()).parse(typed)
    except BadQuery:
        reject()


@given(ODD_QUERIES)
@settings(max_examples=400)
def test_any_query_parses_to_terms_that_are_not_empty(typed):
    query = parsed(typed)
    assert all(all(wanted.term.patterns) for wanted in query.wanted + query.excluded)
    assert all(one.value for one in query.filters)


@given(ODD_QUERIES)
@settings(max_examples=200)
def test_any_query_is_answered(prose, typed):
    corpus, texts = prose
    parsed(typed)
    assert 0 <= corpus.search(typed, explain=True, facets=True, size=5).total <= len(texts)
    assert len(corpus.searcher.suggest(typed, insider=False)) <= 8
    assert len(corpus.searcher.related_searches(typed, insider=False)) <= 8


@pytest.mark.parametrize(
    "options", [{"query": "软" * 445}, {"size": 101}, {"size": 0}, {"page": 0}, {"sort": "size"}]
)
def test_a_request_past_a_limit_is_refused(prose, options):
    with pytest.raises(BadQuery):
        prose[0].search(**{"query": "软件", **options})


def test_the_longest_query_is_answered(prose):
    corpus, texts = prose
    query = re.sub(r"[\0-\x7f𠮷]", "", "".join(texts.values()))[:444]
    assert corpus.search(query).partial
