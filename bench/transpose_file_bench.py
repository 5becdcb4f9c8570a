"""`phi-kernels transpose` on a cached 4 GiB file, under a 256 MiB cap, beside `cp`.

It needs 8 GiB in the temporary folder, and as much free memory.
"""

import math
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from bench.race import Case, Job

SHAPE = (32768, 32768)


def on_a_file(*command: str) -> Job:
    folder = tempfile.TemporaryDirectory()  # It goes when the job does.
    source, target = Path(folder.name, "in.npy"), Path(folder.name, "out.npy")
    np.save(source, np.broadcast_to(np.arange(SHAPE[1], dtype="f4"), SHAPE))
    subprocess.run(["sync", source], check=True)

    def job(_alive: object = folder) -> None:
        subprocess.run([*command, source, target], check=True, capture_output=True)
        target.unlink()

    return job


def cases() -> Iterator[Case]:
    contestants = {
        "phi": partial(on_a_file, "phi-kernels", "transpose", "--max-memory=256M"),
        "copy": partial(on_a_file, "cp", "--reflink=never"),
    }
    yield Case("file/matrix_4g_in_256m", 4 * math.prod(SHAPE), contestants)
