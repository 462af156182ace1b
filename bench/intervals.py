"""The median of a few paired differences, with an interval for it."""

import math
import statistics
from typing import NamedTuple


class Estimate(NamedTuple):
    median: float
    low: float
    high: float


def estimate(values: list[float]) -> Estimate:
    """From five values on, the true median is inside at least 9 times in 10."""
    ordered, count = sorted(values), len(values)
    outside = 0
    while sum(math.comb(count, k) for k in range(outside + 2)) <= 0.05 * 2**count:
        outside += 1
    return Estimate(statistics.median(ordered), ordered[outside], ordered[-1 - outside])


def print_pairs(case: str, times: dict[str, list[float]], peer: str) -> None:
    """The first variant is the plain program. Equal places in the lists are pairs."""
    plain = next(iter(times.values()))
    base = statistics.median(plain)
    added = {
        name: [own - other for own, other in zip(ns, plain)]
        for name, ns in times.items()
    }
    theirs = estimate(added[peer]) if peer in added else None
    print(f"{case}: {base:.4g} plain, in {len(plain)} pairs")
    for name, differences in list(added.items())[1:]:
        median, low, high = estimate(differences)
        line = f"  {name:10}{median:+10.4g}{median / base:+9.2%}"
        line += f" ({low / base:+.2%} to {high / base:+.2%})"
        if theirs and theirs.low > 0 and name != peer:
            pairs = zip(differences, added[peer])
            median, low, high = estimate([a / max(b, theirs.low) for a, b in pairs])
            line += f"  {median:.2f} of {peer} ({low:.2f} to {high:.2f})"
        print(line, flush=True)
