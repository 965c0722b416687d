"""Choosing the best of many scored pages."""

import numpy as np

from indexer.base.arrays import Array
from indexer.index.local.compiled import Record, array_at, compiled, kernel
from indexer.index.local.format import F4, I4

_ENTRY = np.dtype([("score", "<f4"), ("page_id", "<i4"), ("slot", "<i4")])


@compiled
def _is_worse(score: float, page_id: int, other: Record) -> bool:
    """Equal scores go by page id, which is the same in every process and generation."""
    return bool(score < other.score or (score == other.score and page_id > other.page_id))


@compiled
def _replace_worst(heap: Array, size: int, score: float, page_id: int, slot: int) -> None:
    parent = 0
    while 2 * parent + 1 < size:
        child = 2 * parent + 1
        if child + 1 < size:
            child += _is_worse(heap[child + 1].score, heap[child + 1].page_id, heap[child])
        if _is_worse(score, page_id, heap[child]):
            break
        heap[parent], parent = heap[child], child
    heap[parent].score, heap[parent].page_id, heap[parent].slot = score, page_id, slot


@kernel
def top_k(
    indexes: Array, slots: Array, scores: Array, priors: Array, highest_prior: float, count: int
) -> tuple[Array, Array]:
    """Return the slots and the scores of the best pages, best first.

    If there are priors, a page's score is that given, times its fullness, plus its prior.
    """
    page_ids, fullness = array_at(indexes[0].page_ids, I4), array_at(indexes[0].fullness, F4)
    count = min(count, len(slots))
    heap: Array = np.zeros(count, _ENTRY)
    for entry in heap:
        entry.score = -np.inf
    floor, ceiling = np.float32(-np.inf), np.float32(highest_prior)
    for at in range(len(slots) * (count > 0)):
        if scores[at] + ceiling >= floor:
            slot = slots[at]
            score = scores[at] * fullness[slot] + priors[slot] if len(priors) else scores[at]
            if score >= floor and not _is_worse(score, page_ids[slot], heap[0]):
                _replace_worst(heap, count, score, page_ids[slot], slot)
                floor = heap[0].score
    best, totals = np.empty(count, np.int32), np.empty(count, np.float32)
    for size in range(count - 1, -1, -1):
        best[size], totals[size] = heap[0].slot, heap[0].score
        _replace_worst(heap, size, heap[size].score, heap[size].page_id, heap[size].slot)
    return best, totals
