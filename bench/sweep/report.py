"""Prints the sweep's cases, worst first, and their means by kind."""

import statistics
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from bench.race import LIMIT, Row
from bench.sweep.trial import CALL_BOUND, Trial

SIZES = {"under 64 KiB": CALL_BOUND, "to 1 MiB": 1 << 20, "to 16 MiB": 16 << 20, "larger": 1 << 62}


class Outcome(NamedTuple):
    trial: Trial
    row: Row

    def speed_up(self) -> float:
        return self.row.speed_up(self.row.fastest_peer) or 0

    def of_copy(self) -> float:
        """0 where there is no copy, or where the call or the plan is the cost."""
        comparable = self.row.nbytes >= CALL_BOUND and "once" not in self.trial.conditions
        return (comparable and self.row.speed_up(LIMIT)) or 0


def print_worst(
    title: str, outcomes: list[Outcome], key: Callable[[Outcome], float], top: int
) -> None:
    print(f"\n{title}\n{'case':>5}{Row.HEADING}")
    for trial, row in sorted(filter(key, outcomes), key=key)[:top]:
        print(f"{trial.index:5}{row}  {trial}")


def print_means(outcomes: list[Outcome]) -> None:
    groups = defaultdict(list)
    for outcome in outcomes:
        trial = outcome.trial
        kinds = {
            "feature": [trial.problem.feature],
            "interface": [trial.interface],
            "condition": trial.conditions or ["none"],
            "size": [next(name for name, end in SIZES.items() if trial.nbytes < end)],
            "total": ["all"],
        }
        for aspect, names in kinds.items():
            for name in names:
                groups[aspect, name].append(outcome)

    def mean(group: list[Outcome], key: Callable[[Outcome], float]) -> float:
        ratios = [ratio for ratio in map(key, group) if ratio]
        return statistics.geometric_mean(ratios) if ratios else 0

    print(f"\n{'Geometric means':24} cases  speed-up   worst  under 1x  of copy")
    for aspect, name in sorted(groups):
        group = groups[aspect, name]
        ratios, of_copy = list(map(Outcome.speed_up, group)), mean(group, Outcome.of_copy)
        line = f"{aspect:11}{name:13}{len(group):6}{mean(group, Outcome.speed_up):9.2f}x"
        line += f"{min(ratios):7.2f}x{sum(ratio < 1 for ratio in ratios):10}"
        print(line + (f"{of_copy:9.0%}" if of_copy else f"{'-':>9}"))


def report(outcomes: list[Outcome], top: int) -> None:
    print_worst("Worst against the fastest peer", outcomes, Outcome.speed_up, top)
    if any(map(Outcome.of_copy, outcomes)):
        print_worst("Furthest from a copy", outcomes, Outcome.of_copy, top)
    print_means(outcomes)
