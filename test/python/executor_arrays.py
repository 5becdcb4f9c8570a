"""A stand-in for CuPy whose "device" is the CPU executor, for tests in a process of their own."""

import ctypes
import sys
import types
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import phi_kernels

EXECUTOR = Path(phi_kernels.__file__).parents[2] / "lib/libphi_gpu_executor.so"
CUDA = 2

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class Array:
    """Shows a NumPy array through DLPack as a GPU's. The executor's memory is the host's."""

    device = nullcontext()

    def __init__(self, host):
        self.host, self.dtype, self.streams = host, host.dtype, []

    def __dlpack_device__(self):
        return CUDA, 0

    def __dlpack__(self, *, stream):
        self.streams.append(stream)
        capsule = self.host.__dlpack__()
        # A DLTensor's device type follows its data pointer.
        ctypes.c_int32.from_address(_capsule_pointer(capsule, b"dltensor") + 8).value = CUDA
        return capsule


class CupyArray(Array):
    __module__ = "cupy"


class Stream:
    """Loads the executor, and becomes the stand-in's current stream."""

    def __init__(self):
        phi_kernels.load_plugin(EXECUTOR)
        self._runtime, self._handle = ctypes.CDLL(str(EXECUTOR)), ctypes.c_void_p()
        assert self._runtime.hipStreamCreateWithFlags(ctypes.byref(self._handle), 1) == 0
        self.ptr = self._handle.value
        sys.modules["cupy"] = types.SimpleNamespace(
            cuda=types.SimpleNamespace(get_current_stream=lambda device: self),
            empty=lambda shape, dtype: CupyArray(np.zeros(shape, dtype)),
        )

    def synchronize(self):
        assert self._runtime.hipStreamSynchronize(self._handle) == 0
