"""Our transpose behind PaddlePaddle's own, in its static graphs and its inference predictor."""

import ctypes
import hashlib
import os
import shlex
import subprocess
import tempfile
import threading
from pathlib import Path

import paddle

from phi_kernels import _core

# The bridge uses PaddlePaddle's C++ classes, which any release may change.
TESTED_VERSIONS = ("3.3.1",)

_lock = threading.Lock()
_bridge: ctypes.CDLL | None = None


def enable() -> None:
    """Takes over transpose, transpose_grad and fused_transpose on the CPU and oneDNN.

    An executor or predictor copies its kernels when it first runs a program, so call this before.
    The first call on a machine compiles a small bridge, with the C++ compiler $CXX or c++.
    """
    global _bridge
    if paddle.__version__ not in TESTED_VERSIONS or paddle.device.is_compiled_with_cuda():
        raise RuntimeError(
            f"phi_kernels.paddle is tested with the CPU wheel of PaddlePaddle "
            f"{', '.join(TESTED_VERSIONS)}, and refuses this build of {paddle.__version__}"
        )
    with _lock:
        if _bridge is None:
            ours = ctypes.CDLL(_core.__file__)
            bridge = ctypes.CDLL(str(_compiled_bridge()))
            bridge.phi_paddle_calls.restype = ctypes.c_int64
            bridge.phi_paddle_enable(ours.phi_transpose, ours.phi_last_error)
            _bridge = bridge


def call_count() -> int:
    """How many of PaddlePaddle's calls our kernel has served."""
    return int(_bridge.phi_paddle_calls()) if _bridge else 0


def _compiled_bridge() -> Path:
    sources, theirs = Path(_core.__file__).with_name("_paddle"), Path(paddle.__file__).parent
    command = [
        *shlex.split(os.environ.get("CXX", "c++")),
        *("-std=c++17", "-O1", "-w", "-shared", "-fPIC", "-fvisibility=hidden"),
        *("-DPADDLE_WITH_DNNL", "-DPADDLE_NO_PYTHON", "-DNDEBUG"),
        f"-I{theirs}/include",
        f"-I{theirs}/include/third_party/install/onednn/include",
        *(
            str(theirs / "libs" / name)
            for name in ("libphi_core.so", "libcommon.so", "libdnnl.so.3")
        ),
    ]
    source = sources / "bridge.cc"
    key = hashlib.sha256(repr((command, paddle.__version__, source.read_bytes())).encode())
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "phi-kernels"
    bridge = cache / f"paddle-bridge-{_core.__version__}-{key.hexdigest()[:16]}.so"
    if bridge.exists():
        return bridge

    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as folder:
        built = Path(folder, bridge.name)
        command[-3:-3] = [f"-I{sources}", str(source), "-o", str(built)]
        try:
            subprocess.run(command, capture_output=True, text=True, check=True)
        except OSError as error:
            raise RuntimeError(f"the PaddlePaddle bridge needs a C++ compiler: {error}") from error
        except subprocess.CalledProcessError as error:
            raise RuntimeError(
                f"cannot compile the PaddlePaddle bridge:\n{error.stderr}"
            ) from error
        built.replace(bridge)
    return bridge
