"""Random shapes."""

import math
from random import Random

WIDTHS = {
    "uint8": 1,
    "int8": 1,
    "float16": 2,
    "bfloat16": 2,
    "int32": 4,
    "float32": 4,
    "float64": 8,
}


def log_uniform(random: Random, low: float, high: float) -> float:
    return math.exp(random.uniform(math.log(low), math.log(high)))


def draw_extents(random: Random, count: int, elements: float) -> tuple[int, ...]:
    """Extents of 2 or more whose product is near `elements`, at times all powers of two."""
    # The largest comes last, and makes up for the rounding of the others.
    shares = sorted(random.expovariate(1) for _ in range(count))
    powers_of_two = random.random() < 0.3
    extents = []
    for axis, share in enumerate(shares):
        extent = max(2, round(elements ** (share / sum(shares[axis:]))))
        extents.append(1 << round(math.log2(extent)) if powers_of_two else extent)
        elements /= extents[-1]
    return tuple(random.sample(extents, count))


def draw_transpose(random: Random, nbytes: float) -> tuple[str, tuple[int, ...], tuple[int, ...]]:
    dtype = random.choice(["uint8", "float16", "float32", "float32", "float64"])
    elements = nbytes / WIDTHS[dtype]
    rank = max(2, min(random.choice([2, 2, 3, 3, 3, 4, 4, 4, 5, 6, 8]), int(math.log2(elements))))
    perm = list(range(rank))
    while perm == sorted(perm):
        random.shuffle(perm)
    return dtype, draw_extents(random, rank, elements), tuple(perm)
