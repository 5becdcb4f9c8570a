"""The NEON build, cross-compiled and run under qemu."""

import subprocess
from pathlib import Path

import pytest

from tools.build import toolchain_env
from tools.environment import environment, foreign_environment
from tools.shell import ROOT

GOOGLETEST = Path("/usr/src/googletest")


def cross_build(source, folder, prefixes, target, *defines):
    toolchain, bin_ = environment("toolchain"), environment("arm-tools") / "bin"
    settings = {
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_SYSTEM_PROCESSOR": "aarch64",
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_C_COMPILER": bin_ / "aarch64-conda-linux-gnu-gcc",
        "CMAKE_CXX_COMPILER": bin_ / "aarch64-conda-linux-gnu-g++",
        "CMAKE_CXX_COMPILER_LAUNCHER": toolchain / "bin/ccache",
        "CMAKE_CXX_FLAGS_RELEASE": "-O1",
        "CMAKE_EXE_LINKER_FLAGS": f"-Wl,-rpath-link,{prefixes[0]}/lib",
        "CMAKE_PREFIX_PATH": ";".join(map(str, [*prefixes, bin_.parent])),
    }
    defines += tuple(f"-D{name}={value}" for name, value in settings.items())
    for arguments in (
        ["-GNinja", "-S", source, "-B", folder, *defines],
        ["--build", folder, "-j2", "--target", target],
    ):
        subprocess.run(["cmake", *arguments], env=toolchain_env(), check=True)


@pytest.mark.full
@pytest.mark.skipif(not GOOGLETEST.exists(), reason="needs the sources in Debian's googletest")
def test_the_cpu_moves_on_arm():
    folder = ROOT / "build/arm"
    prefixes = [foreign_environment("arm-libraries", "linux-aarch64"), folder / "prefix"]
    into_prefix = f"-DCMAKE_INSTALL_PREFIX={prefixes[1]}"
    cross_build(GOOGLETEST, folder / "googletest", prefixes, "install", into_prefix)
    options = ["-DPHI_WITH_ONEDNN=OFF", "-DPHI_WITH_CLI=OFF", "-DPHI_WITH_TESTS=ON"]
    cross_build(ROOT, folder / "phi", prefixes, "cpu_test", *options)

    tools = environment("arm-tools")
    qemu = [tools / "bin/qemu-execve-aarch64", "-L", tools / "aarch64-conda-linux-gnu/sysroot"]
    qemu += ["-E", f"LD_LIBRARY_PATH={prefixes[0]}/lib"]
    tests = [folder / "phi/bin/cpu_test", "--gtest_filter=*MovePlan*:Cpu/Trans*"]
    done = subprocess.run([*qemu, *tests], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    assert "/NEON" in done.stdout
