import os
import warnings

import numpy as np
import phi_kernels
import pytest
import torch
from arrays import assert_same, random_array, run_python

DTYPES = "bool uint8 int16 uint32 int64 float16 bfloat16 float32 float64 complex64 complex128"
SMALL_FLOATS = "float8_e4m3fn float8_e5m2 float8_e4m3fnuz float8_e8m0fnu"


@pytest.mark.parametrize("name", DTYPES.split() + SMALL_FLOATS.split())
def test_every_dtype_keeps_its_bits(name):
    dtype = getattr(torch, name)
    bits = random_array((5, 6, 7), f"V{dtype.itemsize}")
    x = torch.from_numpy(bits.view("u1")).view(dtype)
    result = phi_kernels.transpose(x[1:, ::2], (2, 0, 1))
    assert type(result) is torch.Tensor and result.dtype == dtype and result.is_contiguous()
    moved = result.view(torch.uint8).numpy().view(bits.dtype)
    assert_same(moved, bits[1:, ::2].transpose(2, 0, 1))


def test_scalars_empty_tensors_and_mixed_kinds():
    assert phi_kernels.transpose(torch.tensor(3.0)).item() == 3
    assert phi_kernels.transpose(torch.empty(0, 5)).shape == (5, 0)
    x, out = torch.randn(3, 4), np.empty((4, 3), "f4")
    assert phi_kernels.transpose(x, out=out) is out
    assert torch.equal(phi_kernels.transpose(out, out=torch.empty(3, 4)), x)


def test_negation_and_conjugation_bits():
    conjugated = torch.randn(3, 3, dtype=torch.complex64).conj()
    for x in (conjugated, conjugated.imag):
        assert x.is_conj() or x.is_neg()
        assert torch.equal(phi_kernels.transpose(x), x.T)
        with pytest.raises(ValueError, match="bit set"):
            phi_kernels.transpose(x.clone(), out=x)


class Tagged(torch.Tensor):
    pass


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda x: torch.quantize_per_tensor(x, 0.1, 0, torch.qint8), "quantized"),
        (lambda x: x.to_sparse(), "sparse_coo"),
        (lambda x: x.to_sparse_csr(), "sparse_csr"),
        (lambda x: x.to("meta"), "meta"),
        (lambda x: x.to_mkldnn(), "mkldnn"),
        (lambda x: torch.nested.nested_tensor([x, x]), "nested"),
        (lambda x: x.as_subclass(Tagged), "Tagged"),
        pytest.param(
            lambda x: x.refine_names("H", "W"),
            "named axes",
            marks=pytest.mark.skipif(
                not hasattr(torch.Tensor, "refine_names"), reason="this PyTorch has no names"
            ),
        ),
    ],
)
def test_what_would_be_lost_is_refused(make, cause):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        x = make(torch.ones(2, 2))
    with pytest.raises((TypeError, ValueError), match=cause):
        phi_kernels.transpose(x)


def test_gradients_are_kept():
    x = torch.randn(2, 3, 4, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(lambda x: phi_kernels.transpose(x, (-1, 0, 1)), x)
    assert torch.autograd.gradgradcheck(phi_kernels.transpose, x)
    with torch.no_grad():
        assert torch.equal(phi_kernels.transpose(torch.nn.Parameter(x)), x.permute(2, 1, 0))


def test_gradients_that_cannot_be_kept_are_refused():
    tracked, plain = torch.ones(2, 2, requires_grad=True), torch.ones(2, 2)
    for x, out in [(tracked, plain), (plain, tracked)]:
        with pytest.raises(ValueError, match="requires grad"):
            phi_kernels.transpose(x, out=out)
    with torch.autograd.forward_ad.dual_level(), pytest.raises(ValueError, match="requires grad"):
        phi_kernels.transpose(torch.autograd.forward_ad.make_dual(plain, plain.clone()))


def test_autograd_sees_that_out_was_overwritten():
    saved = torch.ones(2, 2)
    loss = (torch.ones(2, 2, requires_grad=True) * saved).sum()
    phi_kernels.transpose(torch.zeros(2, 2), out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_the_operator_meets_pytorchs_contract():
    import phi_kernels.torch

    x = torch.randn(2, 3, 4, requires_grad=True)
    torch.library.opcheck(torch.ops.phi_kernels.transpose, (x, [2, 0, -2]))
    batched = torch.vmap(phi_kernels.torch.transpose, in_dims=1)(x)
    assert torch.equal(batched, x.permute(1, 2, 0))


@pytest.mark.parametrize("whole", [True, False])
def test_compile(whole):
    import phi_kernels.torch

    transpose = phi_kernels.torch.transpose if whole else phi_kernels.transpose
    compiled = torch.compile(
        lambda x: transpose(x.sin(), (1, 2, 0)) * 2, backend="aot_eager", fullgraph=whole
    )
    for shape in [(2, 3, 4), (5, 6, 7)]:
        x = torch.randn(shape, requires_grad=True)
        result = compiled(x)
        result.sum().backward()
        assert torch.equal(result, x.sin().permute(1, 2, 0) * 2)
        assert torch.allclose(x.grad, 2 * x.cos())


def test_data_loader_workers_keep_to_pytorchs_thread_count():
    run_python(
        """
        import os, torch, phi_kernels
        x = torch.randn(1000, 1500)
        phi_kernels.transpose(x)

        def load(index):
            before = len(os.listdir("/proc/self/task"))
            result = phi_kernels.transpose(x)
            return result, len(os.listdir("/proc/self/task")) - before

        loader = torch.utils.data.DataLoader(
            range(2), batch_size=None, collate_fn=load, num_workers=2,
            multiprocessing_context="fork",
        )
        for result, started in loader:
            assert torch.equal(result, x.T) and started == 0
        """,
        env={**os.environ, "PHI_NUM_THREADS": "4"},
    )


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_trace_records_the_operator_and_refuses_the_rest():
    x = torch.arange(6.0).reshape(2, 3)
    traced = torch.jit.trace(lambda y: phi_kernels.torch.transpose(y, (1, 0)), torch.zeros(2, 3))
    assert torch.equal(traced(x), x.T)
    with pytest.raises(RuntimeError, match="would not record"):
        torch.jit.trace(lambda y: phi_kernels.transpose(y), x)
