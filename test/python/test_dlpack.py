"""Arrays that the library knows only through DLPack."""

import ctypes
import sys
import types

import numpy as np
import phi_kernels
import pytest
from arrays import assert_same, random_array

CUDA, ROCM = 2, 10


class Producer:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class OldProducer(Producer):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


class DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_size_t),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.c_size_t),
        ("strides", ctypes.c_size_t),
        ("byte_offset", ctypes.c_uint64),
    )


class Edited(Producer):
    """Changes fields of NumPy's DLTensor."""

    def __init__(self, array, **fields):
        self.array, self.fields, self.streams = array, fields, []

    def __dlpack__(self, stream=None):
        self.streams.append(stream)
        capsule = self.array.__dlpack__()
        signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        address = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor")
        for name, value in self.fields.items():
            setattr(DLTensor.from_address(address), name, value)
        return capsule

    def __dlpack_device__(self):
        return self.fields.get("device_type", 1), self.fields.get("device_id", 0)


@pytest.mark.parametrize("producer", [Producer, OldProducer])
def test_any_producer_in_and_out(producer):
    x, out = random_array((6, 7))[:, ::-1], np.empty((7, 6), "f4")
    before = sys.getrefcount(x)
    assert_same(phi_kernels.transpose(producer(x)), x.T)
    target = producer(out)
    assert phi_kernels.transpose(producer(x), out=target) is target
    assert_same(out, x.T)
    assert sys.getrefcount(x) == before


def test_the_result_is_of_the_inputs_framework():
    class Own(Producer):
        def __array_namespace__(self):
            return types.SimpleNamespace(from_dlpack=lambda other: Own(np.from_dlpack(other)))

    x = random_array((3, 5))
    assert_same(phi_kernels.transpose(Own(x)).array, x.T)


def test_byte_offset_and_absent_strides():
    x = random_array((4, 6))
    edited = Edited(x[1:], data=x.ctypes.data, byte_offset=24, strides=0)
    assert_same(phi_kernels.transpose(edited), x[1:].T)


def test_the_read_only_flag():
    x = random_array((3, 3))
    x.flags.writeable = False
    assert_same(phi_kernels.transpose(Producer(x)), x.T)
    with pytest.raises(ValueError, match="read-only"):
        phi_kernels.transpose(x, out=Producer(x))


def test_vector_lanes_move_whole():
    x, out = random_array((3, 5), "u4"), np.empty((5, 3), "u4")
    phi_kernels.transpose(Edited(x, bits=8, lanes=4), out=Edited(out, bits=8, lanes=4))
    assert_same(out, x.T)


def test_what_cannot_be_moved_is_refused():
    x = random_array((3, 5), "u1")
    with pytest.raises(TypeError, match="4 bits"):
        phi_kernels.transpose(Edited(x, bits=4))
    with pytest.raises(RuntimeError, match="device type 8"):
        phi_kernels.transpose(Edited(x, device_type=8))


@pytest.mark.parametrize(
    ("package", "device_type", "current", "asked"),
    [("cupy", CUDA, 0x7700, 0x7700), ("cupy", CUDA, 0, 1), ("cupy", ROCM, 0, 0), ("x", CUDA, 9, 1)],
)
def test_gpu_arrays_are_asked_for_on_the_current_stream(
    monkeypatch, package, device_type, current, asked
):
    streams = {63: types.SimpleNamespace(ptr=current)}
    cupy = types.SimpleNamespace(cuda=types.SimpleNamespace(get_current_stream=streams.get))
    monkeypatch.setitem(sys.modules, "cupy", cupy)
    kind = type("ndarray", (Edited,), {"__module__": package})
    x = kind(random_array((3, 5)), device_type=device_type, device_id=63)
    with pytest.raises(RuntimeError, match=r"(?i)gpu"):  # No machine has that device.
        phi_kernels.transpose(x)
    assert x.streams == [asked]


def test_a_numpy_scalar_is_refused_with_the_remedy():
    with pytest.raises(TypeError, match=r"float32 scalar: pass numpy\.asarray\(x\)"):
        phi_kernels.transpose(np.float32(1))
