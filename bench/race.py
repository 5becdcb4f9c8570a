"""How a Python benchmark is declared and timed.

A feature's benchmark is one file, NAME_bench.py, whose `cases()` yields a Case for each row.
"""

import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass

Job = Callable[[], object]


@dataclass(frozen=True)
class Case:
    """`contestants` maps each name to a function that sets up and returns the call to time, or
    None where it cannot run the case. "phi" is ours, "copy" is the limit, and the rest are peers;
    "torch:1" is a variant of "torch". Each runs in a process of its own, so that no one's idle
    threads spin on another's cores: import a peer inside its function.
    """

    name: str  # "feature/case"
    nbytes: int
    contestants: Mapping[str, Callable[[], Job | None]]


def seconds_per_call(job: Job) -> float:
    """The median of several samples of a few milliseconds each."""

    def sample(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            job()
        return (time.perf_counter() - start) / calls

    job()
    once = sample(1)
    calls = 1 + int(0.004 / once)
    return statistics.median(sample(calls) for _ in range(3 if once > 0.05 else 7))
