"""Turn labelled drafts into postings and entries. This is the costly part, and it takes no lock."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from indexer.analysis.analyzer import analyse
from indexer.analysis.token_table import Vocabulary
from indexer.base.arrays import Array
from indexer.index import inverter
from indexer.index.postings import Postings, concatenate
from indexer.index.segments import ENTRY, Kind
from indexer.indexing.batch.pending import Draft
from indexer.indexing.dedup.minhash import Sketch, likeness_postings, sketch


class Build(NamedTuple):
    """A segment in the making. All but `postings` and `terms` have an element for each draft."""

    postings: Postings
    terms: Array  # those that occur, by their number in the vocabulary
    entries: Array
    summaries: list[inverter.Summary]
    sketches: list[Sketch]


def build(drafts: Sequence[Draft], entry_ids: Array, vocabulary: Vocabulary) -> Build:
    analysis = analyse([draft.labelled.passages for draft in drafts], vocabulary)
    counts = inverter.count_words(analysis, vocabulary)
    summaries = inverter.summarise(analysis, counts, vocabulary)
    sketches = sketch(analysis, [summary.fingerprint for summary in summaries])
    postings = [
        inverter.position_postings(analysis),
        inverter.word_postings(counts, vocabulary, entry_ids),
        likeness_postings(sketches, entry_ids),
    ]

    entries = np.zeros(len(drafts), ENTRY)
    entries["entry"] = entry_ids
    entries["kind"] = Kind.PAGE
    entries["span"] = np.diff(analysis.starts)
    entries["length"], title_lengths = inverter.unit_counts(analysis)
    entries["title_length"] = title_lengths.clip(0, 0xFFFF)
    entries["norm"] = inverter.vector_norms(counts, len(drafts))
    entries["url_id"] = [draft.url_id for draft in drafts]
    entries["site_id"] = [draft.site_id for draft in drafts]
    entries["digest"] = [draft.digest for draft in drafts]
    entries["file_type"] = [draft.reading.file_type for draft in drafts]
    dates = (draft.reading.published for draft in drafts)
    entries["published"] = [day.toordinal() if day else 0 for day in dates]
    terms = np.bincount(counts.terms, minlength=1).nonzero()[0]
    return Build(concatenate(postings), terms, entries, summaries, sketches)
