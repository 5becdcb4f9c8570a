"""The formatters, linters and the type checker."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from tools.build import clang_flags, configure, with_path
from tools.environment import environment
from tools.layers import backward_includes
from tools.shell import ROOT, run

CXX_SUFFIXES = {".h", ".cc", ".hip"}
CXX_FOLDERS = ["phi", "python", "cli", "test", "bench", "examples", "integrations"]


def cxx_files() -> list[Path]:
    found = (path for folder in CXX_FOLDERS for path in (ROOT / folder).rglob("*"))
    return sorted(path for path in found if path.suffix in CXX_SUFFIXES)


def reformat() -> None:
    tools = environment("lint") / "bin"
    run([tools / "clang-format", "-i", *cxx_files()])
    run([tools / "ruff", "check", "--quiet", "--fix-only"])
    run([tools / "ruff", "format", "--quiet"])


def lint(only: Sequence[Path]) -> None:
    """`only` limits clang-tidy, the slow one, to some files or folders."""
    tools = environment("lint") / "bin"
    run([tools / "clang-format", "--dry-run", "--Werror", *cxx_files()])
    if faults := list(backward_includes(cxx_files())):
        sys.exit("\n".join(faults))
    run([tools / "ruff", "check"])
    run([tools / "ruff", "format", "--check"])
    run([environment("python") / "bin/mypy"])
    _clang_tidy(tools, [path.resolve() for path in only] or [ROOT / name for name in CXX_FOLDERS])


def _clang_tidy(tools: Path, roots: Sequence[Path]) -> None:
    folder = configure("release")
    subprocess.run(
        [environment("toolchain") / "bin/ninja", "-C", folder, "build.ninja"], check=True
    )
    commands = json.loads((folder / "compile_commands.json").read_text())
    compiled = {Path(command["file"]) for command in commands}
    files = sorted(path for path in compiled if any(path.is_relative_to(root) for root in roots))
    flags = [
        *clang_flags(),
        "-Wno-unknown-warning-option",
        "-Wno-ignored-optimization-argument",
        # One vector target shows every line; the others would only repeat the work.
        "-DHWY_COMPILE_ONLY_STATIC",
    ]
    python = environment("python") / "bin/python"
    command: list[str | Path] = [python, tools / "run-clang-tidy", "-quiet", "-p", folder]
    run([*command, *(f"-extra-arg={flag}" for flag in flags), *files], with_path(tools))
