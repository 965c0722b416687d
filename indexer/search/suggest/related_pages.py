"""Pages like a page, by the cosine of their TF-IDF vectors."""

import math
from collections import Counter
from itertools import compress

import numpy as np

from indexer.analysis.fields import Field
from indexer.analysis.keys import PLACE_BITS, word_key
from indexer.search.kernels.collector import top_k
from indexer.search.rank.static_rank import NO_PRIORS
from indexer.search.reader.view import View
from indexer.search.results.hits import page_links
from indexer.search.suggest.dictionary import word_list
from indexer.search.types import PageLink
from indexer.store.sql import run

MAX_RELATED = 5

_KEYWORDS = 16
_CHARACTERS_READ = 20_000
_IS_CONTENT = bytes(byte & PLACE_BITS < Field.DOUBTFUL for byte in range(256))


def _weights(view: View, slot: int) -> dict[str, float]:
    """Return the TF-IDF weights of the words of a page's content that another page has too."""
    rows = run(
        view.conn(),
        """SELECT substr(words, 1, %(length)s), substr(places, 1, %(length)s) FROM page_words
           WHERE url_id = %(id)s""",
        id=view.index.page_ids.item(slot),
        length=_CHARACTERS_READ,
    )
    words, size, weights = word_list(view), view.index.size, {}
    for text, places in rows:
        counts = Counter(compress(text.split(" "), bytes(places).translate(_IS_CONTENT)))
        for term, count in counts.items():
            number = words.number_of_term.get(term) if len(term) > 1 else None
            if number is not None and (pages := min(words.page_counts[number], size)) > 1:
                rarity = math.log(1 + (size - pages + 0.5) / (pages + 0.5))
                weights[term] = (1 + math.log(count)) * rarity
    return weights


def related_pages(view: View, slot: int, insider: bool) -> list[PageLink]:
    index = view.index
    strongest = Counter(_weights(view, slot)).most_common(_KEYWORDS)
    weight_by_key = {word_key(term): weight for term, weight in strongest}
    lists = index.pages_with(view.conn(), np.array(sorted(weight_by_key), np.int64))
    weights = np.array([weight_by_key[key] for key in lists.keys.tolist()]).repeat(lists.counts)
    products = weights * (1 + np.log(lists.marks.clip(1), dtype=float)) * (lists.marks > 0)
    cosines = np.bincount(lists.values, products, index.size) / index.norms
    cosines[slot] = 0
    if cluster := view.clusters.numbers[slot]:
        cosines[view.clusters.numbers == cluster] = 0
    if (visible := view.visible(insider)) is not None:
        cosines *= visible
    alike = cosines.nonzero()[0]
    found = alike.astype(np.int32), cosines[alike].astype(np.float32)
    return page_links(view, top_k(view.mapped.record, *found, *NO_PRIORS, MAX_RELATED)[0].tolist())
