"""`transpose` as the PyTorch operator `torch.ops.phi_kernels.transpose`, with its gradient."""

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex, cast

import torch

from phi_kernels import _core


@torch.library.custom_op("phi_kernels::transpose", mutates_args=())
def _transpose(x: torch.Tensor, perm: Sequence[int], backend: str | None = None) -> torch.Tensor:
    result: torch.Tensor = _core.transpose(x.detach(), perm, backend=cast(Any, backend))
    return result


@_transpose.register_fake
def _infer(x: torch.Tensor, perm: Sequence[int], backend: str | None = None) -> torch.Tensor:
    return x.new_empty(x.permute(list(perm)).shape)


def _save(ctx: Any, inputs: tuple[torch.Tensor, Sequence[int], str | None], output: object) -> None:
    _, perm, ctx.backend = inputs
    ctx.inverse = sorted(range(len(perm)), key=lambda position: perm[position] % len(perm))


def _backward(ctx: Any, grad: torch.Tensor) -> tuple[torch.Tensor, None, None]:
    return _transpose(grad, ctx.inverse, ctx.backend), None, None


_transpose.register_autograd(_backward, setup_context=_save)


@_transpose.register_vmap
def _batched(
    info: object, batch: tuple[Any, ...], x: torch.Tensor, perm: Sequence[int], *rest: str | None
) -> tuple[torch.Tensor, int]:
    axes = [axis for axis in range(x.dim()) if axis != batch[0]]
    return _transpose(x, [batch[0], *(axes[axis] for axis in perm)], *rest), 0


def transpose(
    x: torch.Tensor, perm: Sequence[SupportsIndex] | None = None, *, backend: str | None = None
) -> torch.Tensor:
    """phi_kernels.transpose for autograd, torch.vmap and torch.compile(fullgraph=True)."""
    axes = range(x.dim() - 1, -1, -1) if perm is None else perm
    result: torch.Tensor = _transpose(x, [operator.index(axis) for axis in axes], backend)
    return result
