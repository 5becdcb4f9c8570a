"""Usage: python -m tools.bundle PREFIX ENVIRONMENT...

Makes an installed tree self-contained: copies in the libraries that it takes from the conda
environments, with their licences. Each copy gets a file name and symbol names of its own, because
PaddlePaddle and PyTorch load other versions of oneDNN, glog, Protobuf and the C++ library into the
same process, some of them globally.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from tools.environment import environment, toolchain_program

SUFFIX = "phi_kernels"
# A process must have one unwinder. The system's is linked first and its symbols keep their names,
# so our copy supplies only the arithmetic helpers that an older one lacks.
UNWINDER = "libgcc_s.so.1"
COMPILED_IN = {"eigen", "cli11", "dlpack", "indicators"}


def _output(*command: str | Path) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def _patchelf(*arguments: str | Path) -> str:
    return _output(environment("packaging") / "bin/patchelf", *arguments)


def _needed(binary: Path) -> list[str]:
    return _patchelf("--print-needed", binary).split()


def _defined_symbols(library: Path) -> set[str]:
    listing = _output(toolchain_program("nm"), "-DP", "--defined-only", library)
    rows = (line.split() for line in listing.splitlines())
    return {row[0].partition("@")[0] for row in rows if row[1] != "A"}  # A names a version.


def _dependencies(binaries: Iterable[Path], environments: Sequence[Path]) -> dict[str, Path]:
    """What the environments do not hold is ours, or the system's: glibc or a GPU runtime."""
    found: dict[str, Path] = {}
    pending = list(binaries)
    while pending:
        for name in _needed(pending.pop()):
            paths = [path for prefix in environments if (path := prefix / "lib" / name).exists()]
            if paths and name not in found:
                found[name] = paths[0]
                pending.append(paths[0])
    return found


def _copy_licences(libraries: Iterable[Path], environments: Sequence[Path], target: Path) -> None:
    files = {library.resolve() for library in libraries}
    summary = set()
    for prefix in environments:
        for record in prefix.glob("conda-meta/*.json"):
            package = json.loads(record.read_text())
            contents = {prefix.resolve() / name for name in package["files"]}
            if package["name"] not in COMPILED_IN and files.isdisjoint(contents):
                continue
            summary.add(f"{package['name']} {package['version']}: {package['license']}\n")
            folder = target / package["name"]
            texts = Path(package.get("extracted_package_dir") or prefix, "info/licenses")
            for source in (texts, prefix / "share/licenses" / package["name"]):
                if source.is_dir():
                    shutil.copytree(source, folder, dirs_exist_ok=True)
    target.mkdir(parents=True, exist_ok=True)
    (target / "BUNDLED.txt").write_text("".join(sorted(summary)))


def bundle(prefix: Path, environments: Sequence[Path]) -> None:
    ours = [*prefix.glob("*.so"), *prefix.glob("lib/*.so"), *prefix.glob("bin/*")]
    sources = _dependencies(ours, environments)
    renamed = {name: name.replace(".so", f"-{SUFFIX}.so", 1) for name in sources}
    copies, symbols = [], set()
    for name, source in sources.items():
        copies.append(Path(shutil.copy(source, prefix / "lib" / renamed[name])))
        _patchelf("--set-soname", renamed[name], copies[-1])
        symbols |= set() if name == UNWINDER else _defined_symbols(source)

    with tempfile.NamedTemporaryFile("w") as table:
        table.writelines(f"{symbol} {symbol}.{SUFFIX}\n" for symbol in sorted(symbols))
        table.flush()
        for binary in ours + copies:
            needed = _needed(binary)
            _patchelf("--rename-dynamic-symbols", table.name, binary)
            pairs = [
                ("--replace-needed", name, renamed[name]) for name in needed if name in renamed
            ]
            _patchelf(*(word for pair in pairs for word in pair), "--add-needed", UNWINDER, binary)
            libraries = os.path.relpath(prefix / "lib", binary.parent)
            _patchelf("--force-rpath", "--set-rpath", f"$ORIGIN/{libraries}", binary)
    _copy_licences(sources.values(), environments, prefix / "licenses")


if __name__ == "__main__":
    bundle(Path(sys.argv[1]), [Path(path) for path in sys.argv[2:]])
