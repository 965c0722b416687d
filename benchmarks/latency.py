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


class Passes(NamedTuple):
    """One element for each query that the engine had time for, in the order of the mix."""

    cold: list[float]  # milliseconds, as is `warm`
    warm: list[float]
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


def time_passes(
    ask: Callable[[Item], bytes | int],
    items: Sequence[Item],
    total_of: Callable[[bytes], int] = int,
    seconds: float = math.inf,
) -> Passes:
    """Ask everything twice. An answer is a count of matches, or bytes that hold one."""
    answers: list[bytes | int] = []
    cold = time_each(lambda item: answers.append(ask(item)), items, seconds)
    warm = time_each(ask, items[: len(cold)])
    return Passes(cold, warm, [total_of(one) if isinstance(one, bytes) else one for one in answers])


def spread(times: Sequence[float]) -> tuple[float, float, float, float]:
    p99 = sorted(times)[math.ceil(0.99 * len(times)) - 1]
    return fmean(times), median(times), p99, max(times)


def compare(label: str, queries: Sequence[Query], engines: dict[str, Passes]) -> None:
    """Print all queries together, then each kind. Zhusou is the first of the engines."""
    ours = next(iter(engines.values()))

    def figures(passes: Passes, heat: str, rows: Sequence[int]) -> list[object]:
        times, our_times = ([getattr(one, heat)[n] for n in rows] for one in (passes, ours))
        ratios = [ratio(middle(times), middle(our_times)) for middle in (fmean, median)]
        return [*spread(times), *(["", ""] if passes is ours else ratios)]

    def shared(passes: Passes) -> range:
        return range(min(len(passes.cold), len(ours.cold)))

    table = Table(f"{label}, in ms:", "Pass", "Engine", "Queries", *SPREAD, *_RATIOS)
    for heat in ("cold", "warm"):
        for name, passes in engines.items():
            table.row(heat, name, len(shared(passes)), *figures(passes, heat, shared(passes)))

    header = ["Kind", "Engine", "Mean matches", "Cold mean", "Cold max", "Cold ratio"]
    table = Table("By kind of query; warm unless marked:", *header, *SPREAD, *_RATIOS)
    for kind in dict.fromkeys(query.kind for query in queries):
        for name, passes in engines.items():
            if rows := [n for n in shared(passes) if queries[n].kind == kind]:
                mean, _, _, worst, cold_ratio, _ = figures(passes, "cold", rows)
                matches = round(fmean(passes.totals[n] for n in rows))
                warm = figures(passes, "warm", rows)
                table.row(kind, name, matches, mean, worst, cold_ratio, *warm)

    for heat, times in (("cold", ours.cold), ("warm", ours.warm)):
        slowest = sorted(zip(times, queries, strict=False), reverse=True)[:3]
        named = ", ".join(f"`{query.text}` {taken:.1f} ms" for taken, query in slowest)
        print(f"\nZhusou's slowest, {heat}: {named}.", flush=True)
