"""phi_kernels.transpose_inplace beside NumPy's copy into a second buffer that exists already."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import phi_kernels

from bench.race import Case, Contestants, Job
from bench.transpose_bench import Problem, peer, problems


def ours(problem: Problem) -> Job:
    (x, expected), perm = problem.arrays(), problem.perm
    phi_kernels.transpose(x, perm, out=expected)
    assert np.array_equal(phi_kernels.transpose_inplace(x, perm), expected)
    return lambda: phi_kernels.transpose_inplace(x, perm)


def cases() -> Iterator[Case]:
    primes = {
        "matrix": Problem("float32", (5003, 7001), (1, 0)),
        "volume": Problem("int16", (307, 401, 503), (2, 1, 0)),
        "pixels": Problem("uint8", (16000057, 3), (1, 0)),
    }
    for feature, named in (("inplace", problems()), ("inplace_primes", primes.items())):
        for name, problem in named:
            contestants: Contestants = {
                "phi": partial(ours, problem),
                "numpy": partial(peer, "numpy", problem),
            }
            yield Case(f"{feature}/{name}", problem.nbytes, contestants)
