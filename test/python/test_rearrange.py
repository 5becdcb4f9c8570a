import random

import einops
import numpy as np
import phi_kernels as pk
import pytest
import torch
from arrays import DTYPES, assert_same, random_array


@pytest.mark.parametrize(
    ("shape", "pattern", "extents"),
    [
        ((2, 6, 5), "b (h p) w -> b h (w p)", {"p": 2}),
        ((2, 3, 8, 12), "b c (h p) (w q) -> b (h w) (p q c)", {"p": 4, "q": 3}),
        ((2, 3, 4, 5), "b ... c -> c ... b", {}),
        ((2, 3, 4, 5), "b ... -> (...) b", {}),
        ((2, 3, 4, 5), "... c -> (c ...)", {"c": 5}),
        ((2, 3), "a b ... -> b (...) a", {}),
        ((2, 1, 3, 1), "a 1 b () -> () b 1 (a 1)", {}),
        ((6, 4), "(x y) pattern->(y)(pattern)x", {"x": 2, "pattern": 4}),
        ((4, 3), "höhe 幅 -> 幅 höhe", {}),
        ((0, 6), "a (b c) -> c (a b)", {"b": 2}),
        ((), " -> 1 ()", {}),
    ],
)
def test_agrees_with_einops(shape, pattern, extents):
    x = random_array(shape)
    if "pattern" in extents:  # Here it is the name of an axis, and for einops an argument's.
        expected = einops.rearrange(x, pattern, x=2)
    else:
        expected = einops.rearrange(x, pattern, **extents)
    assert_same(pk.rearrange(x, pattern, **extents), expected)


def random_side(names, rng):
    groups = [[]]
    for name in names:
        while rng.random() < 0.5:
            groups.append([])
        groups[-1].append(name)
    return groups, " ".join(f"({' '.join(group)})" for group in groups)


def test_agrees_with_einops_on_random_patterns_and_views():
    rng = random.Random(0)
    for _ in range(300):
        extents = {name: rng.randint(1, 5) for name in "abcdef"[: rng.randint(1, 6)]}
        groups, left = random_side(extents, rng)
        _, right = random_side(rng.sample(list(extents), len(extents)), rng)
        shape = [int(np.prod([extents[name] for name in group])) for group in groups]
        x = np.flip(random_array(shape[::-1], "i2").T, rng.randrange(len(shape)))
        given = {name: extents[name] for group in groups for name in group[1:]}
        pattern = f"{left} -> {right}"
        assert_same(pk.rearrange(x, pattern, **given), einops.rearrange(x, pattern, **given))


def test_accepts_and_refuses_the_same_token_strings_as_einops():
    rng = random.Random(1)
    tokens = ["a", "b", "a", "b", "(", ")", "...", "1", "()", "2", "_"]
    x = random_array((2, 3))
    accepted = 0
    for _ in range(6000):
        pattern = " -> ".join(" ".join(rng.choices(tokens, k=rng.randint(1, 3))) for _ in "lr")
        try:
            expected = einops.rearrange(x, pattern)
        except einops.EinopsError:
            with pytest.raises(ValueError, match="column"):
                pk.rearrange(x, pattern)
        else:
            accepted += 1
            assert_same(pk.rearrange(x, pattern), expected)
    assert accepted > 5


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_moves_every_dtype(dtype):
    x = random_array((4, 3), dtype)
    assert_same(pk.rearrange(x, "(a b) c -> b c a", a=2), x.reshape(2, 2, 3).transpose(1, 2, 0))


def test_copies_even_where_a_view_would_do():
    x = random_array((2, 3))
    assert not np.shares_memory(pk.rearrange(x=x, pattern="a b -> (a b)"), x)


def test_writes_into_a_view_of_a_tensor():
    x = torch.arange(6).reshape(2, 3)
    whole = torch.zeros(12, dtype=x.dtype)
    out = whole[::2]
    assert pk.rearrange(x, "a b -> (b a)", out=out) is out
    assert whole.tolist() == [0, 0, 3, 0, 1, 0, 4, 0, 2, 0, 5, 0]


@pytest.mark.parametrize(
    ("arguments", "keywords", "error", "cause"),
    [
        (["a (b c) -> a b c"], {"c": 4}, ValueError, "column 3: .* 6, which 4 does not divide"),
        (["ä b -> ä c"], {}, ValueError, "column 3: 'b' is only on the left"),
        (["a b -> b a"], {"out": np.empty((2, 6), "f4")}, ValueError, "out has shape"),
        (["a b -> b a"], {"a": 2.0}, TypeError, "a takes integers"),
        ([b"a b -> b a"], {}, TypeError, "pattern must be a str"),
        ([], {}, TypeError, "x and pattern"),
        (["a b -> b a", None], {}, TypeError, "by keyword"),
    ],
)
def test_names_the_cause(arguments, keywords, error, cause):
    with pytest.raises(error, match=cause):
        pk.rearrange(random_array((2, 6)), *arguments, **keywords)
