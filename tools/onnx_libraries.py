"""Installs libonnx so that it can share a process with another version of Protobuf.

GCC marks the static data of inline functions STB_GNU_UNIQUE, and the loader then keeps one
definition of each name for the whole process, even across RTLD_LOCAL. Protobuf's parser tables are
such data, so a second version, such as the one behind Python's onnx or torch, crashes whichever
loads last. As weak symbols, they resolve among each library's own dependencies.
"""

from __future__ import annotations

import shutil
import struct
from pathlib import Path

from tools.environment import environment
from tools.shell import locked

SHT_DYNSYM = 11
STB_WEAK = 2
STB_GNU_UNIQUE = 10


def onnx_prefix() -> Path:
    prefix = environment("onnx")
    finished = prefix / ".weakened"
    with locked(prefix):
        if not finished.exists():
            for library in [*prefix.glob("lib/libonnx*.so*"), *prefix.glob("lib/libprotobuf*.so*")]:
                if not library.is_symlink():
                    _weaken_unique_symbols(library)
            finished.touch()
    return prefix


def _weaken_unique_symbols(library: Path) -> None:
    """For 64-bit little-endian ELF."""
    data = bytearray(library.read_bytes())
    (sections,) = struct.unpack_from("<Q", data, 0x28)
    header_size, count = struct.unpack_from("<HH", data, 0x3A)
    for header in range(sections, sections + count * header_size, header_size):
        kind, start, size, entry_size = struct.unpack_from("<4xI16xQQ16xQ", data, header)
        if kind != SHT_DYNSYM:
            continue
        for info in range(start + 4, start + size, entry_size):
            if data[info] >> 4 == STB_GNU_UNIQUE:
                data[info] = STB_WEAK << 4 | data[info] & 0xF
    # A new file, because the old one is a hard link into the package manager's cache.
    copy = library.with_name("weakened.tmp")
    copy.write_bytes(data)
    shutil.copymode(library, copy)
    copy.replace(library)
