"""Time queries one by one, and compare engines on the queries that both answered."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean, median
from typing import NamedTuple, TypeVar

from benchmarks.queries import Query
from benchmarks.tables import Table, ratio

SPREAD = ("Mean", "Median", "p99", "Max")
_RATIOS = ("Ratio of means", "Of medians")
Item = TypeVar("Item")
Step = tuple[str, list[float]]  # a name, and milliseconds


class Pass(NamedTuple):
    """One element for each query that the engine had time for, in the order of the mix."""

    milliseconds: list[float]
    totals: list[int]


def time_each(
    work: Callable[[Item], object], items: Iterable[Item], seconds: float = math.inf
) -> list[float]:
    """Return the milliseconds that each item took, stopping after so many seconds in all."""
    taken, deadline = [], time.perf_counter() + seconds
    for item in items:
        started = time.perf_counter()
        work(item)
        ended = time.perf_counter()
        taken.append(1000 * (ended - started))
        if ended > deadline:
            break
    return taken


def time_pass(
    ask: Callable[[Item], bytes | int],
    items: Sequence[Item],
    total_of: Callable[[bytes], int] = int,
    seconds: float = math.inf,
) -> Pass:
    """Ask everything once. An answer is a count of matches, or bytes that hold one."""
    answers: list[bytes | int] = []
    taken = time_each(lambda item: answers.append(ask(item)), items, seconds)
    return Pass(taken, [total_of(one) if isinstance(one, bytes) else one for one in answers])


def spread(times: Sequence[float]) -> tuple[float, float, float, float]:
    p99 = sorted(times)[math.ceil(0.99 * len(times)) - 1]
    return fmean(times), median(times), p99, max(times)


def compare(label: str, queries: Sequence[Query], engines: dict[str, Pass]) -> None:
    """Print all queries together, then each kind. Zhusou is the first of the engines."""
    ours = next(iter(engines.values()))
    table = Table(f"{label}, in ms:", "Kind", "Engine", "Queries", "Matches", *SPREAD, *_RATIOS)
    for kind in ("all", *dict.fromkeys(query.kind for query in queries)):
        for name, one in engines.items():
            shared = range(min(len(one.totals), len(ours.totals)))
            if rows := [n for n in shared if kind in ("all", queries[n].kind)]:
                times, our_times = ([each.milliseconds[n] for n in rows] for each in (one, ours))
                ratios = [ratio(middle(times), middle(our_times)) for middle in (fmean, median)]
                matches = round(fmean(one.totals[n] for n in rows))
                table.row(
                    kind,
                    name,
                    len(rows),
                    matches,
                    *spread(times),
                    *(["", ""] if one is ours else ratios),
                )

    slowest = sorted(zip(ours.milliseconds, queries, strict=False), reverse=True)[:3]
    named = ", ".join(f"`{query.text}` {taken:.1f} ms" for taken, query in slowest)
    print(f"\nZhusou's slowest: {named}.", flush=True)
