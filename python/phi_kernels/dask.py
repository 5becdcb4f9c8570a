"""What phi_kernels.transpose does with a Dask array."""

from typing import Any

import dask.array as da

from phi_kernels import _core


def _transpose_block(block: Any, perm: list[int], backend: str | None) -> Any:
    return _core.transpose(block, perm, backend=backend)


def transpose(x: Any, perm: Any = None, *, out: None = None, backend: str | None = None) -> Any:
    """A lazy array whose blocks are those of `x`, each transposed and dense."""
    if out is not None:
        raise TypeError("a Dask array's result is lazy, so it takes no out: use its store method")
    # A block with no elements raises now what every real block would raise later.
    meta = _core.transpose(da.utils.meta_from_array(x), perm, backend=backend)
    axes = list(range(x.ndim))
    order = axes[::-1] if perm is None else [axes[axis] for axis in perm]
    return da.blockwise(_transpose_block, order, x, axes, meta=meta, perm=order, backend=backend)
