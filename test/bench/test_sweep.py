"""The sweep's draws, checks and report, on tiny tensors."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("phi_sweep", reason="`./dev build phi_sweep` builds the sweep's C++ half")

from bench.sweep.check import agree, fingerprint
from bench.sweep.measure import measure_all
from bench.sweep.problem import CONDITIONS
from bench.sweep.trial import SHARES, draw


def sweep(*arguments):
    command = [sys.executable, "-m", "bench.sweep", *arguments]
    return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)


def test_draws_span_the_sizes_and_conditions_and_follow_the_seed():
    trials = [draw(1, index, 1 << 30) for index in range(2000)]
    sizes = [max(trial.problem.sizes) for trial in trials]
    assert min(sizes) <= 128 and 1 << 29 < max(sizes) <= 1 << 30
    assert {name for trial in trials for name in trial.conditions} == set(CONDITIONS)
    assert draw(1, 7, 1 << 30) == trials[7] != draw(2, 7, 1 << 30)


@pytest.mark.parametrize(
    ("kind", "interface"), [(kind, name) for kind in SHARES for name in kind.interfaces]
)
def test_each_interface_agrees_with_the_peers(kind, interface):
    trials = (draw(1, index, 16 << 10) for index in range(10_000))
    trial = next(t for t in trials if type(t.problem) is kind and t.interface == interface)
    ours, *others = measure_all([(trial, who) for who in trial.contestants()])
    peers = [each for each in others if each.contestant != "copy"]
    assert peers and all(agree(trial.problem, ours.fingerprint, p.fingerprint) for p in peers)
    assert (len(peers) < len(others)) == kind.is_move


def test_a_wrong_result_disagrees():
    right = np.arange(100, dtype=np.float32)
    wrong = right[[*range(10), 90, *range(11, 100)]]
    for problem in (draw(1, index, 4096).problem for index in range(40)):
        marks = [fingerprint(problem, result, right) for result in (right, right.copy(), wrong)]
        assert agree(problem, marks[0], marks[1]) and not agree(problem, marks[0], marks[2])


def test_the_report_lists_the_worst_first_and_a_case_can_be_repeated():
    options = "--seed=3", "--largest=4K"
    done = sweep(*options, "--cases=5", "--top=4", r"--match=^inplace \[(C\+\+|numpy)(,offset)?\]")
    assert done.returncode == 0, done.stderr
    listed = re.findall(r"^ *(\d+) .*% +numpy +([\d.]+)x  (inplace .*)$", done.stdout, re.M)
    speed_ups = [float(speed_up) for _, speed_up, _ in listed]
    assert len(listed) == 4 and speed_ups == sorted(speed_ups)
    assert re.search(r"^feature +inplace +5 ", done.stdout, re.M)
    assert "--seed 3 --largest 4K --case N" in done.stdout

    index, _, description = listed[0]
    assert description in sweep(*options, "--case", index).stdout


@pytest.mark.parametrize(
    ("option", "message"),
    [("--largest=12", "no size"), ("--cases=0", "1 or more"), ("--match=(", "regular expression")],
)
def test_bad_options_are_refused(option, message):
    done = sweep(option)
    assert done.returncode == 2 and message in done.stderr
