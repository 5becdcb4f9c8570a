"""How a Python benchmark is declared and timed.

A feature's benchmark is one file, NAME_bench.py, whose `cases()` yields a Case for each row.
"""

import multiprocessing
import statistics
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

import phi_kernels

Job = Callable[[], object]
Contestants = dict[str, Callable[[], Job | None]]
T = TypeVar("T")

OURS, LIMIT = "phi", "copy"
# On less than this a peer may do better on one thread, so it is timed that way too.
TRY_ALONE_BYTES = 1 << 20
# A call this long is its own average.
LONG_CALL_SECONDS = 0.25


@dataclass(frozen=True)
class Case:
    """`contestants` maps each name to a function that sets up and returns the call to time, or
    None where it cannot run the case. "phi" is ours, "copy" is the limit, and the rest are peers;
    "torch:1" is a variant of "torch". Each runs in a process of its own, so that no one's idle
    threads spin on another's cores: import a peer inside its function. Each may use
    `phi_kernels.get_num_threads()` threads.
    """

    name: str  # "feature/case"
    nbytes: int
    contestants: Mapping[str, Callable[[], Job | None]]


@dataclass
class Row:
    """One case's times."""

    nbytes: int = 0
    seconds: dict[str, float] = field(default_factory=dict)

    def record(self, contestant: str, nbytes: int, seconds: float) -> None:
        """Keeps the best of a contestant's variants and rounds."""
        name = library_of(contestant)
        self.nbytes = nbytes
        self.seconds[name] = min(seconds, self.seconds.get(name, seconds))

    @property
    def fastest_peer(self) -> str | None:
        return min(self.seconds.keys() - {OURS, LIMIT}, key=self.seconds.__getitem__, default=None)

    def speed_up(self, over: str | None) -> float | None:
        return self.seconds[over] / self.seconds[OURS] if over in self.seconds else None

    HEADING = f"{'KiB':>8}{'us':>12}{'GB/s':>7}{'of copy':>9}  {'fastest peer':13}speed-up"

    def __str__(self) -> str:
        ours, peer, of_copy = self.seconds[OURS], self.fastest_peer, self.speed_up(LIMIT)
        line = f"{self.nbytes >> 10:8}{ours * 1e6:12.3f}{self.nbytes / ours / 1e9:7.1f}"
        line += f"{of_copy:9.0%}" if of_copy else f"{'-':>9}"
        return line + (f"  {peer:13}{self.speed_up(peer):7.2f}x" if peer else "")


def library_of(contestant: str) -> str:
    return contestant.partition(":")[0]


def alone(set_up: Callable[[], T]) -> T:
    """Sets a contestant up on one thread, which the rest of its process then keeps to."""
    phi_kernels.set_num_threads(1)
    return set_up()


def in_new_process(function: Callable[..., T], *arguments: Any) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def seconds_per_call(job: Job) -> float:
    """The median of several samples of a few milliseconds each. A job that is not written in
    Python may have a `repeat(calls)` that loops for itself.
    """

    def loop(calls: int) -> None:
        for _ in range(calls):
            job()

    repeat = getattr(job, "repeat", loop)

    def sample(calls: int) -> float:
        start = time.perf_counter()
        repeat(calls)
        return (time.perf_counter() - start) / calls

    job()
    once = sample(1)
    if once > LONG_CALL_SECONDS:
        return once
    calls = 1 + int(0.004 / once)
    return statistics.median(sample(calls) for _ in range(3 if once > 0.02 else 7))
