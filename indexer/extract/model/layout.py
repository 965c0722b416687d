"""Makes lines of pieces of text that are known only by their places on a page."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

# In ems.
_SAME_LINE = 0.45
_WORD_GAP = 0.2
_WIDE_GAP = 0.9
_COLUMN_GAP = 2.5


class Run(NamedTuple):
    """Characters that are drawn in one stroke. Many programs make a run of each."""

    baseline: float
    left: float
    right: float
    size: float
    text: str


def lines_of(runs: Sequence[Run], *, in_drawing_order: bool) -> list[str]:
    """Join the runs that stand side by side. Lines come from the top down, or as they are drawn."""
    rows: list[list[int]] = []
    for n in sorted(range(len(runs)), key=lambda n: runs[n].baseline):
        if rows and runs[n].baseline - runs[rows[-1][0]].baseline < _SAME_LINE * runs[n].size:
            rows[-1].append(n)
        else:
            rows.append([n])
    lines: list[list[int]] = []
    for row in rows:
        row.sort(key=lambda n: runs[n].left)
        lines.append(row[:1])
        for before, n in pairwise(row):
            if runs[n].left - runs[before].right > _COLUMN_GAP * runs[n].size:
                lines.append([])
            lines[-1].append(n)
    if in_drawing_order:
        lines.sort(key=min)
    return [_joined([runs[n] for n in line]) for line in lines]


def _joined(runs: list[Run]) -> str:
    parts = [runs[0].text]
    for before, run in pairwise(runs):
        if run.text == before.text and run.left - before.left < _WORD_GAP * run.size / 2:
            continue  # drawn twice, to look bold
        gap = (run.left - before.right) / run.size
        is_latin = before.text[-1].isascii() and run.text[0].isascii()
        is_spelt_out = len(before.text) == 1  # so its width is a guess, and spaces are runs too
        is_apart = gap > (_WORD_GAP if is_latin and not is_spelt_out else _WIDE_GAP)
        parts.append(" " * is_apart + run.text)
    return "".join(parts)
