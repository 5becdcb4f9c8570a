"""Each way to install, tried from outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import phi_kernels
import pytest

from tools.build import compiler, toolchain_env
from tools.environment import environment, toolchain_program
from tools.shell import ROOT

pytestmark = pytest.mark.full

TRANSPOSED = "1 4 2 5 3 6"
BARE = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
ON_BOTH_BACK_ENDS = """
import numpy as np, phi_kernels
x = np.random.rand(300, 500).astype("f4")
for backend in ("cpu", "onednn"):
    assert (phi_kernels.transpose(x, backend=backend) == x.T).all()
"""
WITH_THE_PLUGIN = """
import sys, numpy as np, phi_kernels
phi_kernels.load_plugin(sys.argv[1])
assert ("negate", "cpu", "ALL_LAYOUT", "float64") in phi_kernels.kernels()
x = np.arange(24, dtype="i2").reshape(4, 6)[:, ::2]
assert (phi_kernels.transpose(x) == x.T).all()
"""


def run(*command, env=BARE, cwd="/"):
    words = list(map(str, command))
    done = subprocess.run(words, env=env, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def build_example(name, folder, *defines, pinned=True):
    source = shutil.copytree(ROOT / "examples" / name, folder / name)
    env = toolchain_env() if pinned else BARE
    if pinned:
        env["CXX"], env["CC"] = str(compiler()), str(toolchain_program("gcc"))
        env["LDFLAGS"] = f"-Wl,-rpath-link,{environment('toolchain')}/lib"
    cmake = environment("toolchain") / "bin/cmake"
    ninja = f"-DCMAKE_MAKE_PROGRAM={cmake.with_name('ninja')}"
    run(cmake, "-GNinja", ninja, "-S", source, "-B", source / "build", *defines, env=env)
    run(cmake, "--build", source / "build", "-j2", env=env)
    return source / "build"


def check_examples(prefix, folder, python, env, pinned):
    found = f"-DCMAKE_PREFIX_PATH={prefix}"
    plugin = build_example("plugin", folder, found, pinned=pinned) / "libmy_kernels.so"
    for language in ("c", "cpp"):
        program = build_example(language, folder, found, pinned=pinned) / f"transpose_in_{language}"
        assert all(TRANSPOSED in run(program, backend) for backend in ("cpu", "onednn"))
    assert "my_kernels: transposing 6" in run(program, "cpu", plugin)
    assert "my_kernels: transposing 12" in run(python, "-c", WITH_THE_PLUGIN, plugin, env=env)
    listing = run(prefix / "bin/phi-kernels", "kernels", "--plugin", plugin)
    assert "negate" in listing and "int16(override)" in listing


@pytest.mark.integration
def test_cmake_install_and_the_examples(tmp_path):
    build = Path(phi_kernels.__file__).parents[2]
    run("cmake", "--install", build, "--prefix", tmp_path / "prefix", env=toolchain_env())
    installed = {**BARE, "PYTHONPATH": str(tmp_path / "prefix/python")}
    check_examples(tmp_path / "prefix", tmp_path, sys.executable, installed, pinned=True)


def test_fetch_content_with_every_option_off(tmp_path):
    toolchain = environment("toolchain")
    defines = [f"-DPHI_KERNELS_GIT=file://{ROOT}", f"-DCMAKE_PREFIX_PATH={toolchain}"]
    build = build_example("cpp", tmp_path, *defines, "-DPHI_WITH_ONEDNN=OFF")
    assert TRANSPOSED in run(build / "transpose_in_cpp")


def new_environment(folder, requirement):
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/pip", "install", "--no-compile", requirement)
    run(folder / "bin/python", "-c", ON_BOTH_BACK_ENDS)
    assert "onednn" in run(folder / "bin/phi-kernels", "kernels")
    return folder / "bin/python"


def test_pip_install_from_git(tmp_path):
    new_environment(tmp_path / "venv", f"git+file://{ROOT}")


@pytest.fixture(scope="module")
def wheel_python(tmp_path_factory):
    run(sys.executable, ROOT / "dev", "wheel")
    wheel = max(ROOT.glob("dist/*.whl"), key=os.path.getmtime)
    return new_environment(tmp_path_factory.mktemp("wheel"), wheel)


def package_of(python):
    return next(python.parents[1].glob("lib/python3.*/site-packages/phi_kernels"))


@pytest.mark.integration
def test_the_wheel_is_self_contained(wheel_python):
    code = ON_BOTH_BACK_ENDS + "phi_kernels.Model; print(open('/proc/self/maps').read())"
    mapped = run(wheel_python, "-c", code)
    assert "libdnnl-phi_kernels" in mapped
    assert str(environment("toolchain")) not in mapped and "libonnx.so" not in mapped
    assert list(package_of(wheel_python).glob("licenses/onednn/*"))


@pytest.mark.integration
@pytest.mark.skipif(not shutil.which("c++"), reason="the machine has no compiler of its own")
def test_the_examples_build_against_the_wheel(wheel_python, tmp_path):
    check_examples(package_of(wheel_python), tmp_path, wheel_python, BARE, pinned=False)


@pytest.mark.integration
@pytest.mark.parametrize("ours_first", [True, False])
def test_the_wheel_beside_paddle_and_pytorch(wheel_python, frameworks, ours_first):
    folders = [package_of(wheel_python).parent, frameworks]
    env = {**BARE, "PYTHONPATH": os.pathsep.join(map(str, folders))}
    for theirs in (
        "import paddle; paddle.nn.Conv2D(3, 8, 3)(paddle.ones([1, 3, 8, 8]))\n",
        "import torch; torch.nn.Conv2d(3, 8, 3)(torch.ones(2, 3, 64, 64))\n",
    ):
        parts = [ON_BOTH_BACK_ENDS + "phi_kernels.Model\n", theirs]
        code = "".join((parts if ours_first else parts[::-1]) * 2)
        # On exit, PaddlePaddle's OpenMP runtime can deadlock with conda's, with or without us.
        run(sys.executable, "-c", code + "import os; os._exit(0)", env=env)


@pytest.mark.integration
def test_the_wheel_behind_paddles_kernels(wheel_python, frameworks, tmp_path):
    folders = [package_of(wheel_python).parent, frameworks]
    env = {**BARE, "PYTHONPATH": os.pathsep.join(map(str, folders))}
    checks = ROOT / "test/integrations/paddle_checks.py"  # It imports PaddlePaddle first.
    assert "all agree" in run(sys.executable, checks, tmp_path / "model", env=env)
