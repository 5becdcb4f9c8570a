"""What phi_kernels.transpose and phi_kernels.transform do with a Dask array."""

from typing import Any

import dask.array as da
import numpy as np

from phi_kernels import _core
from phi_kernels._typing import BackendName


# Plain functions, which Dask can name and send to its workers.
def _transpose_block(block: Any, perm: list[int], backend: BackendName | None) -> Any:
    return _core.transpose(block, perm, backend=backend)


def _transform_block(block: Any, src: str, dst: str, options: Any) -> Any:
    return _core.transform(block, src, dst, **options)


def _refuse(out: object) -> None:
    if out is not None:
        raise TypeError("a Dask array's result is lazy, so it takes no out: use its store method")


def transpose(
    x: Any, perm: Any = None, *, out: None = None, backend: BackendName | None = None
) -> Any:
    """A lazy array whose blocks are those of `x`, each transposed and dense."""
    _refuse(out)
    # A block with no elements raises now what every real block would raise later.
    meta = _core.transpose(da.utils.meta_from_array(x), perm, backend=backend)
    axes = list(range(x.ndim))
    order = axes[::-1] if perm is None else [axes[axis] for axis in perm]
    return da.blockwise(_transpose_block, order, x, axes, meta=meta, perm=order, backend=backend)


def transform(x: Any, src: str, dst: str, *, out: None = None, **options: Any) -> Any:
    """A lazy array. Chunks are kept, but joined along an axis that is blocked or mixed."""
    _refuse(out)
    before, after = _core._axis_letters(src), _core._axis_letters(dst)
    if len(before) != x.ndim:
        raise ValueError(f"the layout {src} has {len(before)} axes, but x has {x.ndim}")
    whole = {letter.upper() for letter in options.get("extents") or ()}
    per_channel = any(np.ndim(options.get(name, 0)) > 0 for name in ("alpha", "shift"))
    if per_channel or options.get("channel_order") is not None:
        whole.add("C")
    kept = {letter for letter in before if before.count(letter) == after.count(letter) == 1} - whole

    # The smallest block checks the options now, and gives the extents of the other axes.
    shape = [
        1 if letter in kept else extent for letter, extent in zip(before, x.shape, strict=True)
    ]
    sample = _core.transform(np.zeros_like(x._meta, shape=shape), src, dst, **options)
    inputs = [letter if letter in kept else f"in{i}" for i, letter in enumerate(before)]
    outputs = [letter if letter in kept else f"out{i}" for i, letter in enumerate(after)]
    new_axes = {name: n for name, n in zip(outputs, sample.shape, strict=True) if name not in kept}
    return da.blockwise(
        _transform_block,
        outputs,
        x.rechunk({i: -1 for i, letter in enumerate(before) if letter not in kept}),
        inputs,
        new_axes=new_axes,
        concatenate=True,
        meta=da.utils.meta_from_array(sample),
        src=src,
        dst=dst,
        options=options,
    )
