"""Times random cases of every feature, through every interface, and lists the worst first."""

import argparse
import itertools
import os
import random
import re
import sys
from collections import defaultdict
from unittest.mock import patch

from bench.race import LIMIT, OURS, Row, in_new_process, library_of
from bench.sweep.check import agree
from bench.sweep.measure import measure_all
from bench.sweep.report import Outcome, report
from bench.sweep.trial import HUGE, Trial, draw

LEAST_LARGEST = 4 << 10  # Every feature has a case this small.
MOST_DRAWS = 100_000


def race(outcomes: list[Outcome]) -> None:
    """Records a round of times, each library in a process of its own. Exits if results differ."""
    processes = defaultdict(list)
    for trial, _ in outcomes:
        for who in trial.contestants():
            processes[library_of(who), tuple(trial.environment(who).items())].append((trial, who))
    by_index = {outcome.trial.index: outcome for outcome in outcomes}
    fingerprints: dict[int, dict[str, object]] = defaultdict(dict)
    for (library, environment), entries in processes.items():
        print(f"timing {len(entries)} cases: {library}", *dict(environment), file=sys.stderr)
        with patch.dict(os.environ, environment):
            measurements = in_new_process(measure_all, entries)
        for index, who, seconds, fingerprint in measurements:
            trial, row = by_index[index]
            row.record(who, trial.nbytes, seconds)
            fingerprints[index][who] = fingerprint
    faults = [
        f"{OURS} and {who} differ on case {trial.index}: {trial}"
        for trial, _ in outcomes
        for who, theirs in fingerprints[trial.index].items()
        if who != LIMIT and not agree(trial.problem, fingerprints[trial.index][OURS], theirs)
    ]
    if faults:
        sys.exit("\n".join(faults))


def size(text: str) -> int:
    found = re.fullmatch(r"(\d+)([KMG]?)", text)
    nbytes = int(found[1]) << 10 * ["", *"KMG"].index(found[2]) if found else 0
    if nbytes < LEAST_LARGEST:
        raise argparse.ArgumentTypeError(f"{text!r} is no size of 4K or more, such as 64M")
    return nbytes


def size_text(nbytes: int) -> str:
    units = {"G": 1 << 30, "M": 1 << 20, "K": 1 << 10, "": 1}
    return next(f"{nbytes // unit}{name}" for name, unit in units.items() if nbytes % unit == 0)


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be 1 or more")
    return int(text)


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text!r} is no regular expression: {error}") from error


def chosen(args: argparse.Namespace) -> list[Trial]:
    indices = dict.fromkeys(args.case) if args.case else range(MOST_DRAWS)
    trials = (draw(args.seed, index, args.largest) for index in indices)
    return list(itertools.islice((t for t in trials if args.match.search(str(t))), args.cases))


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench sweep", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=random.randrange(10_000), help="a new one if left out")
    add("--cases", type=count, default=300, help="how many to draw (300)")
    add("--largest", type=size, default="1G", metavar="SIZE", help="of a tensor (1G)")
    add("--match", type=pattern, default="", metavar="REGEX", help="for a case's description")
    add("--case", type=int, nargs="+", metavar="N", help="only these cases of the seed")
    add("--top", type=count, default=25, help="how many of the worst to time again and list (25)")
    args = parser.parse_args()

    outcomes = [Outcome(trial, Row()) for trial in chosen(args)]
    if not outcomes:
        sys.exit(f"no case matches {args.match.pattern!r}")
    again = f"{parser.prog} --seed {args.seed} --largest {size_text(args.largest)} --case N"
    print(f"{len(outcomes)} cases. To repeat one: {again}", flush=True)
    race(outcomes)
    # A second round keeps a disturbed timing off the list.
    worst = sorted(outcomes, key=Outcome.speed_up)[: args.top]
    race([outcome for outcome in worst if outcome.trial.nbytes <= HUGE])
    report(outcomes, args.top)
    print("\nEvery result agrees with every peer's.")


if __name__ == "__main__":
    main()
