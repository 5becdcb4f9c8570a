"""Checks that includes point one way only: from each layer to those above it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from tools.shell import ROOT

LAYERS = ["core", "backends", "infermeta", "kernels", "api", "io", "graph", "capi"]
INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)


def _depth(path: str) -> int:
    """Front ends, tests and benchmarks lie below every layer."""
    top, layer, *_ = [*path.split("/"), ""]
    return LAYERS.index(layer) if top == "phi" else len(LAYERS)


def backward_includes(files: Iterable[Path]) -> Iterator[str]:
    for file in files:
        name = file.relative_to(ROOT).as_posix()
        for included in INCLUDE.findall(file.read_text()):
            if _depth(included) > _depth(name):
                yield f"{name} includes {included}, which lies in a lower layer"
