"""Choosing the best of many scored pages."""

import numpy as np

from indexer.base.arrays import Array
from indexer.index.local.compiled import Record, array_at, inlined, kernel
from indexer.index.local.format import F4, I4

_ENTRY = np.dtype([("score", "<f4"), ("slot", "<i4")])


@inlined
def _is_worse(score: float, slot: int, other: Record, page_ids: Array) -> bool:
    """Equal scores go by page id, which is the same in every process and generation."""
    if score != other.score:
        return bool(score < other.score)
    return bool(page_ids[slot] > page_ids[other.slot])


@inlined
def _replace_worst(heap: Array, size: int, score: float, slot: int, page_ids: Array) -> None:
    parent = 0
    while 2 * parent + 1 < size:
        child = 2 * parent + 1
        if child + 1 < size:
            child += _is_worse(heap[child + 1].score, heap[child + 1].slot, heap[child], page_ids)
        if _is_worse(score, slot, heap[child], page_ids):
            break
        heap[parent], parent = heap[child], child
    heap[parent].score, heap[parent].slot = score, slot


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
            if score >= floor and not _is_worse(score, slot, heap[0], page_ids):
                _replace_worst(heap, count, score, slot, page_ids)
                floor = heap[0].score
    best, totals = np.empty(count, np.int32), np.empty(count, np.float32)
    for size in range(count - 1, -1, -1):
        best[size], totals[size] = heap[0].slot, heap[0].score
        _replace_worst(heap, size, heap[size].score, heap[size].slot, page_ids)
    return best, totals
