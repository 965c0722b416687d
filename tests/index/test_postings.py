import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from indexer.index.postings import Postings, interleave

LISTS = st.dictionaries(
    st.integers(0, 2**62 - 1),
    st.tuples(st.integers(1, 3) | st.just(900), st.integers(0, 2**32 - 1000)),
    max_size=40,
).map(lambda sizes: {key: list(range(at, at + n)) for key, (n, at) in sorted(sizes.items())})


def postings_of(lists):
    keys = np.array([key for key, values in lists.items() for _ in values], np.int64)
    values = np.array([value for values in lists.values() for value in values], np.int64)
    return Postings.of_sorted(keys, values, values.astype(np.uint8))


def lists_of(postings):
    assert (postings.marks == postings.values.astype(np.uint8)).all()
    values = np.split(postings.values, postings.counts.cumsum())
    return {int(key): some.tolist() for key, some in zip(postings.keys, values, strict=False)}


@given(LISTS)
def test_blocks_give_back_what_went_in(lists):
    blocks = [block[1:] for block in postings_of(lists).blocks()]
    assert lists_of(Postings.from_blocks(blocks)) == lists


@given(LISTS, LISTS)
def test_interleaving_joins_the_lists_of_equal_keys(first, second):
    second = dict(sorted((second | dict(list(first.items())[::2])).items()))
    joined = lists_of(interleave([postings_of(first), postings_of(second)]))
    assert joined == {key: first.get(key, []) + second.get(key, []) for key in first | second}
    assert list(joined) == sorted(joined)
