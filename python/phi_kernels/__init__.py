"""Fast tensor transposes and layout changes, for NumPy arrays and anything with DLPack."""

import copyreg as _copyreg
from importlib import import_module as _import_module
from importlib.util import find_spec as _find_spec
from operator import attrgetter as _attrgetter
from typing import TYPE_CHECKING as _TYPE_CHECKING
from typing import Any as _Any

from phi_kernels._core import *  # noqa: F403
from phi_kernels._core import __version__ as __version__
from phi_kernels._core import transpose as _any_function

if _TYPE_CHECKING:
    from phi_kernels._graph import *  # noqa: F403

# By name, as Python's own functions are, so that they can be sent to worker processes.
_copyreg.pickle(type(_any_function), _attrgetter("__name__"))


def __getattr__(name: str) -> _Any:
    """Imports a framework's integration, or the graph module, when it is first named."""
    missing = f"module {__name__!r} has no attribute {name!r}"
    if name.startswith("_") or not name.isidentifier():
        raise AttributeError(missing)
    if _find_spec(f"{__name__}.{name}"):
        return _import_module(f"{__name__}.{name}")
    if not _find_spec(f"{__name__}._graph"):
        raise AttributeError(f"{missing}; this build has no ONNX support")
    graph = _import_module(f"{__name__}._graph")
    if not hasattr(graph, name):
        raise AttributeError(missing)
    globals()[name] = getattr(graph, name)
    return globals()[name]
