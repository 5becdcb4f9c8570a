import shlex

import numpy as np
import pytest
from arrays import assert_same, command, random_array


@pytest.fixture
def run(tmp_path):
    """Runs a command line on `x`, and returns the result, or with a status the error."""

    def run(line, x, status=0):
        verb, *words = shlex.split(line)
        source, target = tmp_path / "in.npy", tmp_path / "out.npy"
        np.save(source, x)
        target.write_bytes(b"old")
        printed = command(verb, source, target, *words, status=status)
        if status == 0:
            return np.load(target)
        assert target.read_bytes() == b"old"
        return printed

    return run


@pytest.mark.parametrize("dtype", ["u1", ">f4"])
def test_transform_normalises_images(run, dtype):
    x = np.asfortranarray(random_array((2, 5, 7, 3), "u1").astype(dtype))
    result = run(
        "transform --from NHWC --to NCHW --dtype float32 --alpha 0.5 --shift -1,-2,3 "
        "--channel-order 2,1,0",
        x,
    )
    expected = (x[..., ::-1] * 0.5 + [-1, -2, 3]).transpose(0, 3, 1, 2)
    assert_same(result, expected.astype("f4"))


@pytest.mark.parametrize("dtype", ["i1", ">f8", "u2,S3"], ids=str)
def test_transform_blocks_and_crops_any_dtype(run, dtype):
    x = random_array((2, 5, 3, 4), dtype)
    packed = run("transform --from NCHW --to NCHW_VECT_C", x)
    assert packed.shape == (2, 2, 3, 4, 4)
    assert_same(run("transform --from NCHW4c --to NCHW --extent C=5", packed), x)


@pytest.mark.parametrize("dtype", ["f4", "u2,S3"], ids=str)
def test_rearrange(run, dtype):
    x = random_array((2, 6, 5), dtype)
    expected = x.reshape(2, 3, 2, 5).transpose(0, 1, 3, 2).reshape(2, 3, 10)
    assert_same(run("rearrange 'b (h p) w -> b h (w p)' p=2", x), expected)


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("transform --from CW --to HW", 1, "only 'CW' has C"),
        ("transform --from CW --to WC --alpha 2", 1, "needs the result's dtype"),
        ("transform --from CW --to WC --dtype float32 --alpha 1,2", 1, "alpha has 2 values"),
        ("transform --from CW --to WC --alpha two", 2, "'two' is not a number"),
        ("transform --from CW", 2, "--to"),
        ("rearrange '(a b) c -> a b c' a=2", 1, "which 2 does not divide"),
        ("rearrange 'a\nb -> a'", 1, "column 3"),
        ("rearrange 'a b -> b a' a", 2, "not an axis and its extent"),
        ("rearrange 'a b -> b a' a=3 a=3", 2, "given twice"),
    ],
)
def test_a_failure_names_the_cause_and_keeps_the_old_output(run, line, status, cause):
    assert cause in run(line, np.zeros((3, 4), "u1"), status)
