"""Runs the commands of ./dev."""

from __future__ import annotations

import fcntl
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def say(message: str) -> None:
    print(f"dev: {message}", file=sys.stderr, flush=True)


def run(
    command: Sequence[str | Path], env: Mapping[str, str] | None = None, *, aside: bool = False
) -> None:
    """Runs from the project's root, and exits if it fails.

    Set-up work goes `aside`: it prints to standard error and leaves standard input alone.
    """
    status = subprocess.run(
        [str(word) for word in command],
        cwd=ROOT,
        env=env,
        stdin=subprocess.DEVNULL if aside else None,
        stdout=sys.stderr if aside else None,
        check=False,
    ).returncode
    if status != 0:
        say(f"{Path(command[0]).name} failed with status {status}")
        sys.exit(1)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps a second ./dev out of `folder` meanwhile."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
