"""Runs the C++ and Python benchmarks, and prints each as ratios within this run."""

import argparse
import importlib
import json
import re
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import phi_kernels

from bench.race import OURS, Case, Row, in_new_process, seconds_per_call


def time_cxx(pattern: str) -> dict[str, Row]:
    with tempfile.NamedTemporaryFile("r") as results:
        options = {"filter": pattern, "min_time": "0.02s", "repetitions": 3, "out": results.name}
        command = ["phi_bench", *(f"--benchmark_{key}={value}" for key, value in options.items())]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(done.stderr)
        runs = json.loads(results.read() or "{}").get("benchmarks", [])
    rows: dict[str, Row] = defaultdict(Row)
    for run in runs:
        if run.get("aggregate_name") == "median":
            name, _, contestant = run["run_name"].removesuffix("/real_time").rpartition("/")
            rows[name].record(contestant, int(run["bytes"]), run["real_time"] * 1e-9)
    return rows


def selected(module: str, pattern: str) -> list[Case]:
    cases = importlib.import_module(f"bench.{module}").cases()
    return [case for case in cases if re.search(pattern, case.name)]


def time_contestant(module: str, pattern: str, contestant: str) -> dict[str, float]:
    times = {}
    for case in selected(module, pattern):
        if contestant in case.contestants and (job := case.contestants[contestant]()):
            times[case.name] = seconds_per_call(job)
    return times


def time_python(pattern: str) -> dict[str, Row]:
    rows: dict[str, Row] = defaultdict(Row)
    for module in sorted(path.stem for path in Path(__file__).parent.glob("*_bench.py")):
        cases = {case.name: case for case in selected(module, pattern)}
        for contestant in dict.fromkeys(who for case in cases.values() for who in case.contestants):
            print(f"timing {module}: {contestant}", file=sys.stderr)
            times = in_new_process(time_contestant, module, pattern, contestant)
            for name, seconds in times.items():
                rows[name].record(contestant, cases[name].nbytes, seconds)
    return rows


def report(title: str, rows: dict[str, Row]) -> None:
    print(f"\n{title:46}{Row.HEADING}")
    speed_ups = {}
    for name, row in rows.items():
        print(f"{name:46.46}{row}")
        if speed_up := row.speed_up(row.fastest_peer):
            speed_ups[name] = speed_up
    if speed_ups:
        mean = statistics.geometric_mean(speed_ups.values())
        worst = min(speed_ups, key=speed_ups.__getitem__)
        print(f"geometric mean {mean:.2f}x; worst {speed_ups[worst]:.2f}x, on {worst}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default=".")
    pattern = parser.parse_args().filter
    try:
        re.compile(pattern)
    except re.error as error:
        sys.exit(f"the filter {pattern!r} is no regular expression: {error}")
    print(f"Every contestant may use {phi_kernels.get_num_threads()} thread(s).", flush=True)
    found = False
    for language, time_all in (("C++", time_cxx), ("Python", time_python)):
        print(f"timing from {language}", file=sys.stderr)
        rows = {name: row for name, row in time_all(pattern).items() if OURS in row.seconds}
        for feature in dict.fromkeys(name.partition("/")[0] for name in rows):
            own = {name: row for name, row in rows.items() if name.startswith(f"{feature}/")}
            report(f"from {language}", own)
            found = True
    if not found:
        sys.exit(f"no benchmark matches {pattern!r}")


if __name__ == "__main__":
    main()
