"""Draws a case: a problem, the interface that it goes through, and the conditions around it."""

from dataclasses import dataclass
from random import Random

from bench.draw import log_uniform
from bench.race import LIMIT, OURS, library_of
from bench.sweep.moves import InPlace, Rearrange, Transpose
from bench.sweep.networks import Convolution, Network, PreparedConvolution
from bench.sweep.problem import Problem, joined
from bench.sweep.transforms import Image, Transform

SHARES: dict[type[Problem], int] = {
    Transpose: 7,
    Rearrange: 2,
    InPlace: 2,
    Transform: 4,
    Image: 1,
    Convolution: 1,
    PreparedConvolution: 2,
    Network: 1,
}
CONDITION_CHANCE = 0.2
SMALLEST = 100
# A peer can take seconds on more than this, so only one case in so many is larger.
HUGE, HUGE_EVERY = 64 << 20, 50
# Below this the call is the cost, so it is set against calls from the same language.
CALL_BOUND = 64 << 10
# Below this, PyTorch's own work would hide the call.
LEAST_INTERLEAVED = 256 << 10
CXX_PEERS = ("eigen", "onednn")
NOT_OFFERED = {
    "C": {"allocate"},
    "torch": {"flipped"},
    "command": {"allocate", "offset", "sliced", "flipped", "once", "interleaved"},
}


@dataclass(frozen=True)
class Trial:
    index: int
    problem: Problem
    interface: str
    conditions: tuple[str, ...]

    def __str__(self) -> str:
        problem, how = self.problem, joined((self.interface, *self.conditions))
        return f"{problem.feature} [{how}] {problem.dtype} {joined(problem.shape, 'x')} {problem}"

    @property
    def nbytes(self) -> int:
        """Of the copy that reads and writes as much."""
        return sum(self.problem.sizes) // 2

    def contestants(self) -> list[str]:
        peers = list(self.problem.peers())
        if self.interface not in ("C++", "C"):
            call_bound = self.nbytes < CALL_BOUND
            if call_bound or "allocate" in self.conditions or self.interface == "command":
                peers = [peer for peer in peers if peer not in CXX_PEERS]
            if call_bound and self.interface == "torch" and "torch" in peers:
                peers = ["torch"]
        if "flipped" in self.conditions:  # No tensor of PyTorch's is such a view.
            peers = [peer for peer in peers if library_of(peer) != "torch"]
        return [OURS, *peers, *([LIMIT] if self.problem.is_move else [])]

    def environment(self, contestant: str) -> dict[str, str]:
        """On moves, the peers keep all their instructions. Arithmetic would only show the ratio of
        the vector widths, so there they run as on a machine with AVX2.
        """
        if "avx2" not in self.conditions or (contestant != OURS and self.problem.is_move):
            return {}
        if contestant == OURS:
            return {"PHI_MAX_ISA": "avx2"}
        return {"ONEDNN_MAX_CPU_ISA": "AVX2", "ATEN_CPU_CAPABILITY": "avx2"}


def draw(seed: int, index: int, largest: int) -> Trial:
    """Each case has random numbers of its own, so that it can be repeated alone."""
    random = Random(f"{seed}/{index}")
    huge = largest > HUGE and index % HUGE_EVERY == HUGE_EVERY - 1
    kinds = [kind for kind in SHARES if kind.is_move or not huge]
    (kind,) = random.choices(kinds, [SHARES[kind] for kind in kinds])
    sizes = (HUGE, largest) if huge else (SMALLEST, min(HUGE, largest))
    problem = kind.draw(random, log_uniform(random, *sizes))
    while max(problem.sizes) > largest:
        problem = kind.draw(random, log_uniform(random, *sizes))

    fits_npy = "bfloat16" not in (problem.dtype, problem.out_dtype)
    interface = random.choice([name for name in kind.interfaces if fits_npy or name != "command"])
    excluded = set(NOT_OFFERED.get(interface, ()))
    if max(problem.sizes) < LEAST_INTERLEAVED:
        excluded.add("interleaved")
    conditions = [
        name
        for name in kind.conditions
        if random.random() < CONDITION_CHANCE and name not in excluded
    ]
    if "once" in conditions and "interleaved" in conditions:
        conditions.remove("interleaved")
    return Trial(index, problem, interface, tuple(conditions))
