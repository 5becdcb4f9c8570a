import numpy as np
import phi_kernels
import pytest
from arrays import assert_same

pytestmark = [pytest.mark.full, pytest.mark.integration]

IMAGES = np.random.default_rng(0).integers(0, 256, (5, 9, 7, 3), np.uint8)


@pytest.fixture
def da(frameworks):
    import dask.array

    return dask.array


def test_transpose_is_lazy_and_keeps_chunks(da):
    result = phi_kernels.transpose(da.from_array(IMAGES, (2, 4, 7, 1)), (-1, 0, 2, 1))
    assert result.chunks == ((1, 1, 1), (2, 2, 1), (7,), (4, 4, 1))
    assert result.blocks[0, 0, 0, 0].compute().flags.c_contiguous
    assert_same(result.compute(), IMAGES.transpose(3, 0, 2, 1))


@pytest.mark.parametrize(
    ("src", "dst", "options"),
    [
        ("NHWC", "NCHW", {}),
        ("nhwc", "NCHW4c", {}),
        ("NHWC", "NCHW", {"alpha": [1, 2, 3], "channel_order": (2, 1, 0), "dtype": "float32"}),
        ("NCH3c", "NHC", {"extents": {"C": 25}}),
    ],
)
def test_transform_matches_the_eager_call(da, src, dst, options):
    result = phi_kernels.transform(da.from_array(IMAGES, 2), src, dst, **options)
    expected = phi_kernels.transform(IMAGES, src, dst, **options)
    assert (result.shape, result.dtype, result.chunks[0]) == (
        expected.shape,
        expected.dtype,
        (2, 2, 1),
    )
    assert_same(result.compute(), expected)


def test_errors_come_before_any_work(da):
    x = da.from_array(IMAGES, 2)
    with pytest.raises(ValueError, match="repeated"):
        phi_kernels.transpose(x, (0, 0, 1, 2))
    with pytest.raises(ValueError, match="3 axes"):
        phi_kernels.transform(x, "HWC", "CHW")
    with pytest.raises(TypeError, match="no out"):
        phi_kernels.transpose(x, out=IMAGES)
    with pytest.raises(TypeError, match="MaskedArray"):
        phi_kernels.transpose(da.ma.masked_equal(x, 3))


def test_zarr_to_zarr_on_worker_processes(da, tmp_path):
    from distributed import Client

    source, target = str(tmp_path / "in.zarr"), str(tmp_path / "out.zarr")
    da.from_array(IMAGES, (1, 3, 7, 3)).to_zarr(source)
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None):
        planes = phi_kernels.transform(da.from_zarr(source), "NHWC", "NCHW")
        phi_kernels.transpose(planes, (0, 1, 3, 2)).to_zarr(target)
    assert_same(da.from_zarr(target).compute(), IMAGES.transpose(0, 3, 2, 1))
