"""Fixtures for the tests that reach outside the build."""

import os
import sys

import pytest


@pytest.fixture(scope="session")
def frameworks():
    """Makes PaddlePaddle, Dask and Zarr importable, here and in child processes."""
    from tools.environment import pip_packages

    folder = str(pip_packages("frameworks"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "path", [*sys.path, folder])
        patch.setenv("PYTHONPATH", os.pathsep.join([os.environ["PYTHONPATH"], folder]))
        yield folder
