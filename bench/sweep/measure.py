"""Times one contestant on one case, under the case's conditions."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
import phi_kernels

from bench.arrays import as_tensor, filled
from bench.race import (
    LIMIT,
    LONG_CALL_SECONDS,
    OURS,
    TRY_ALONE_BYTES,
    Job,
    library_of,
    seconds_per_call,
)
from bench.sweep.check import fingerprint, flattened
from bench.sweep.problem import Contestant, native
from bench.sweep.trial import CXX_PEERS, Trial

REHEARSAL_BYTES = 1 << 20
TORCH_WORK_SHAPE = (1 << 18,)  # Enough for PyTorch to use its threads.


class Measurement(NamedTuple):
    trial: int
    contestant: str
    seconds: float
    fingerprint: Any


def input_of(trial: Trial, offset: int) -> Any:
    """A slice is cropped on one axis, or takes every second index of it."""
    shape, random = trial.problem.shape, Random(trial.index)
    whole, index = list(shape), [slice(None)] * len(shape)
    if "sliced" in trial.conditions:
        axis = random.randrange(len(shape))
        crop, steps = (shape[axis] + 2, slice(1, -1)), (2 * shape[axis], slice(None, None, 2))
        whole[axis], index[axis] = random.choice([crop, crop, steps])
    x = filled(tuple(whole), trial.problem.dtype, offset)[tuple(index)]
    return np.flip(x, random.randrange(len(shape))) if "flipped" in trial.conditions else x


def array_maker(trial: Trial, contestant: str) -> Callable[[Any], Any]:
    kind = trial.interface if contestant == OURS else library_of(contestant)
    if kind in ("C++", "C", LIMIT, *CXX_PEERS):
        return native.borrow  # type: ignore[no-any-return]
    return as_tensor if kind == "torch" else np.asarray


def on_files(trial: Trial, contestant: str, x: Any, out: Any, folder: Path) -> Job:
    """A peer is charged the start of a bare Python, but not its imports."""
    problem, source, target = trial.problem, folder / "x.npy", folder / "y.npy"
    np.save(source, x)
    env = {**os.environ, "PHI_NUM_THREADS": str(phi_kernels.get_num_threads())}
    commands: dict[str, list[str | Path]] = {
        OURS: ["phi-kernels", *problem.command(source, target)],
        LIMIT: ["cp", "--reflink=never", source, target],
    }
    command = commands.get(contestant, [sys.executable, "-ISc", ""])
    own = array_maker(trial, contestant)

    def job() -> Path:
        target.unlink(missing_ok=True)
        subprocess.run(command, env=env, check=True, stdout=subprocess.DEVNULL)
        if contestant not in commands:
            array = np.load(source)
            if call := problem.peers()[contestant](own(array), own(out)):
                np.save(target, flattened(call(), out))
            else:
                raise RuntimeError(f"{contestant} cannot run {trial}")
        return target

    return job


def set_up(trial: Trial, contestant: str, held: ExitStack) -> tuple[Callable[[], Job | None], Any]:
    """Makes the inputs. Returns what plans the call, and the array that it may write to."""
    problem, own = trial.problem, array_maker(trial, contestant)
    folder = Path(held.enter_context(tempfile.TemporaryDirectory()))
    offset = 16 if "offset" in trial.conditions else 0
    if contestant == LIMIT and trial.interface != "command":
        x, out = (filled((trial.nbytes,), "uint8", offset) for _ in range(2))
    else:
        x, out = input_of(trial, offset), filled(problem.out_shape, problem.out_dtype, offset)
        problem.stage(folder, own)
    held.callback(id, x)  # C++ only borrows it.
    if trial.interface == "command":
        job = on_files(trial, contestant, x, out, folder)
        return lambda: job, out

    ours = {"C++": problem.from_cxx, "C": problem.from_c}.get(trial.interface, problem.from_python)
    plans: dict[str, Contestant] = {OURS: ours, LIMIT: partial(native.copy, [0]), **problem.peers()}
    can_allocate = contestant == OURS or (
        problem.peers_allocate and contestant not in (LIMIT, *CXX_PEERS)
    )
    target = None if can_allocate and "allocate" in trial.conditions else own(out)
    return partial(plans[contestant], own(x), target), out


def rehearse(trial: Trial, contestant: str, held: ExitStack) -> None:
    """Another shape pays for the imports and the threads, so that only the shape is new."""
    other = trial.problem.draw(Random(0), min(REHEARSAL_BYTES, 2 * trial.nbytes))
    plan, _ = set_up(replace(trial, problem=other), contestant, held)
    if job := plan():
        job()


def between_torch_calls(job: Job) -> Job:
    """Both are timed, since either one's idle threads can hold the other up."""
    tensor = as_tensor(filled(TORCH_WORK_SHAPE, "float32"))
    return lambda: (tensor.add_(1), job())


def measure(trial: Trial, contestant: str) -> Measurement | None:
    once = "once" in trial.conditions and contestant != LIMIT
    with ExitStack() as held:
        plan, out = set_up(trial, contestant, held)
        if once:
            rehearse(trial, contestant, held)
        start = time.perf_counter()
        job = plan()
        if job is None:
            return None
        planned = time.perf_counter()
        result = job()
        end = time.perf_counter()
        result = result if contestant == OURS else trial.problem.in_our_order(result)
        mark = None if contestant == LIMIT else fingerprint(trial.problem, result, out)
        del result

        if once:
            seconds = end - start
        elif end - planned > LONG_CALL_SECONDS:
            start = time.perf_counter()
            job()
            seconds = min(end - planned, time.perf_counter() - start)
        else:
            interleaved = "interleaved" in trial.conditions
            seconds = seconds_per_call(between_torch_calls(job) if interleaved else job)
    return Measurement(trial.index, contestant, seconds, mark)


def measure_all(entries: list[tuple[Trial, str]]) -> list[Measurement]:
    """The work of one process, which is one library's."""
    most = phi_kernels.get_num_threads()
    measurements = []
    # PyTorch's threads spin once it has worked, so those cases come last.
    for trial, contestant in sorted(entries, key=lambda each: "interleaved" in each[0].conditions):
        counts = {1 if "1thread" in trial.conditions else most}
        threaded_peer = library_of(contestant) not in (OURS, "numpy")
        if (
            threaded_peer
            and trial.nbytes < TRY_ALONE_BYTES
            and "interleaved" not in trial.conditions
        ):
            counts.add(1)
        for threads in counts:
            phi_kernels.set_num_threads(threads)
            try:
                # What a problem stages goes with its copy.
                measurements.append(
                    measure(replace(trial, problem=copy(trial.problem)), contestant)
                )
            except Exception as error:
                raise RuntimeError(f"{contestant} failed on case {trial.index}: {trial}") from error
    phi_kernels.set_num_threads(most)
    return [measurement for measurement in measurements if measurement]
