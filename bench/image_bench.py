"""uint8 BGR images in NHWC to normalised RGB in NCHW, beside NumPy, PyTorch and OpenCV."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import phi_kernels

from bench.arrays import for_library
from bench.race import Case, Job, alone, library_of

MEAN = np.array([123.675, 116.28, 103.53], np.float32)
ALPHA = 1 / np.array([58.395, 57.12, 57.375], np.float32)
SHIFT = -MEAN * ALPHA
SIZES = [(1, 224, 224), (1, 640, 640), (32, 224, 224), (1, 1080, 1920), (8, 1080, 1920)]


def ours(x: Any, out: Any) -> Job:
    alpha, shift = ALPHA.tolist(), SHIFT.tolist()
    return lambda: phi_kernels.transform(
        x, "NHWC", "NCHW", alpha=alpha, shift=shift, channel_order=(2, 1, 0), out=out
    )


def numpy_arithmetic(x: Any, out: Any) -> Job:
    wide = out if out.dtype == np.float32 else np.empty(out.shape, np.float32)
    planes = x.transpose(0, 3, 1, 2)[:, ::-1]

    def job() -> None:
        np.multiply(planes, ALPHA[:, None, None], out=wide)
        np.add(wide, SHIFT[:, None, None], out=out)

    return job


def numpy_table(x: Any, out: Any) -> Job:
    tables = (np.arange(256) * ALPHA[:, None] + SHIFT[:, None]).astype(out.dtype)

    def job() -> None:
        for image, planes in zip(x, out, strict=True):
            for channel in range(3):
                tables[channel].take(image[..., 2 - channel], out=planes[channel], mode="clip")

    return job


def pytorch(x: Any, out: Any) -> Job:
    import torch

    pairs = [(out[:, channel], x[..., 2 - channel]) for channel in range(3)]
    alpha, shift = (torch.tensor(v, dtype=out.dtype)[:, None, None] for v in (ALPHA, SHIFT))

    def job() -> None:
        for plane, channel in pairs:
            plane.copy_(channel)
        out.mul_(alpha).add_(shift)

    return job


def opencv(x: Any, out: Any) -> Job:
    import cv2

    cv2.setNumThreads(phi_kernels.get_num_threads())
    images = list(x)
    options = cv2.dnn.Image2BlobParams()
    options.scalefactor, options.mean = tuple(ALPHA.tolist()), tuple(MEAN.tolist())
    options.swapRB = True
    if out.dtype == np.float32:
        return lambda: cv2.dnn.blobFromImagesWithParams(images, out, options)

    # A blob cannot be float16, so OpenCV converts it afterwards.
    wide = np.empty(out.shape, np.float32)
    rows, halves = (array.reshape(-1, out.shape[3]) for array in (wide, out))

    def job() -> None:
        cv2.dnn.blobFromImagesWithParams(images, wide, options)
        cv2.add(rows, 0.0, halves, dtype=cv2.CV_16F)

    return job


PEERS = {"numpy": numpy_arithmetic, "numpy:table": numpy_table, "torch": pytorch, "opencv": opencv}


def checked(who: str, size: tuple[int, int, int], dtype: str) -> Job:
    x = np.random.default_rng(0).integers(0, 256, (*size, 3), np.uint8)
    out = np.zeros((size[0], 3, *size[1:]), dtype)
    job = PEERS.get(who, ours)(*for_library(library_of(who), x, out))
    job()
    expected = (x[-1, -8:, :, ::-1] * ALPHA + SHIFT).transpose(2, 0, 1)
    np.testing.assert_allclose(out[-1, :, -8:], expected, atol=0.01)
    return job


def cases() -> Iterator[Case]:
    for dtype in ("float32", "float16"):
        for size in SIZES:
            contestants = {who: partial(checked, who, size, dtype) for who in ("phi", *PEERS)}
            yield Case(
                f"image/{'x'.join(map(str, size))}_to_{dtype}",
                3 * size[0] * size[1] * size[2] * np.dtype(dtype).itemsize,
                {**contestants, "torch:1": partial(alone, contestants["torch"])},
            )
