"""Usage: rattler_create.py PREFIX SPEC...  Stands in for `conda create` where there is none."""

from __future__ import annotations

import asyncio
import os
import sys

from rattler import VirtualPackage, install, solve


async def create(prefix: str, specs: list[str]) -> None:
    subdir = os.environ.get("CONDA_SUBDIR")
    records = await solve(
        ["conda-forge"],
        specs,
        platforms=[subdir, "noarch"] if subdir else None,
        virtual_packages=VirtualPackage.detect(),
    )
    await install(records, target_prefix=prefix)


if __name__ == "__main__":
    asyncio.run(create(sys.argv[1], sys.argv[2:]))
    # py-rattler's threads can crash the interpreter while it shuts down.
    os._exit(0)
