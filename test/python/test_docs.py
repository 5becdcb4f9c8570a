"""Runs the examples of the README and the manual. A block fenced as `py` is only shown."""

import re
import shlex
import subprocess
from pathlib import Path

import numpy as np
import onnx
import phi_kernels
import pytest
from arrays import command, run_python

from tools.build import compiler
from tools.environment import environment

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(language):
    pattern = re.compile(rf"^```(?:{language})\n(.*?)^```", re.M | re.S)
    return {page.name: blocks for page in PAGES if (blocks := pattern.findall(page.read_text()))}


PYTHON = examples("python")
COMMANDS = [
    line
    for blocks in examples("sh|console").values()
    for line in re.findall(r"^(?:\$ )?phi-kernels (.*)", "".join(blocks), re.M)
    if "--plugin" not in line  # test/install builds that plug-in.
]
RELU = """
<ir_version: 8, opset_import: ["" : 17]>
relu (float[N, C, H, W] x) => (float[N, C, H, W] y) { y = Relu(x) }
"""


def write_inputs(folder, text, shape):
    for name in re.findall(r"\w+\.npy", text):
        np.save(folder / name, np.ones(shape, np.float32))
    for name in re.findall(r"\w+\.onnx", text):
        onnx.save(onnx.parser.parse_model(RELU), folder / name)


@pytest.mark.parametrize("page", PYTHON)
def test_python_examples_run(page, tmp_path):
    assert run_python("\n".join([*PYTHON[page], "print('done')"]), cwd=tmp_path).endswith("done")


@pytest.mark.parametrize("line", COMMANDS)
def test_commands_run(line, tmp_path):
    rank = 5 if "NCHW4c" in line else 3 if re.search(r"rearrange|--perm \d,\d,\d(?!,)", line) else 4
    write_inputs(tmp_path, line, (2, 1, 6, 6, 4)[-rank:])
    command(*shlex.split(line, comments=True), cwd=tmp_path)


HEADERS = """
api/rearrange api/transform backends/cpu/cpu_allocator backends/gpu/gpu_context
backends/onednn/onednn_context core/kernel_registry
"""
# What the fragments take for granted.
GIVEN = """
phi::OneDNNContext context;
phi::Allocator& my_allocator = phi::DefaultCPUAllocator();
phi::ThreadPool& my_thread_pool = phi::DefaultThreadPool();
float pointer[8 * 3 * 224 * 224];
void* stream;
phi::DenseTensor Zeros(const phi::DDim& dims) {
  return phi::DenseTensor::Borrow(pointer, phi::DataType::FLOAT32, dims);
}
phi::DenseTensor w = Zeros({5, 4, 3, 3}), bias = Zeros({5}), bgr = Zeros({1, 2, 2, 3}), host;
"""


def as_function(index, block):
    """The block's definition, and the statement that runs it."""
    body = re.sub(r"^#include .*", "", block, flags=re.M)
    if "PD_REGISTER_KERNEL" in body:
        return body, ""
    dims = "{2, 4, 6}" if re.search(r"Inplace|Rearrange", body) else "{1, 2, 3, 4}"
    function = f"inline void Example{index}() {{ auto x = Zeros({dims}); phi::DenseTensor out; {{\n"
    # An inline function that is never called is checked, but needs no GPU library.
    return f"{function}{body}}} }}\n", "" if "GPUContext" in body else f"Example{index}();"


def test_cpp_examples_run(tmp_path):
    blocks = [block for found in examples("cpp").values() for block in found]
    includes = [f'#include "phi/{name}.h"' for name in HEADERS.split()]
    includes += re.findall(r"^#include .*", "".join(blocks), re.M)
    functions, calls = zip(*map(as_function, range(len(blocks)), blocks), strict=True)
    source = tmp_path / "examples.cc"
    source.write_text("\n".join([*includes, GIVEN, *functions, "int main() {", *calls, "}"]))
    write_inputs(tmp_path, "".join(blocks), (2, 3, 4))

    libraries = Path(phi_kernels._core.__file__).parents[2] / "lib"
    toolchain = environment("toolchain")
    flags = [f"-I{ROOT}", f"-I{toolchain}/include", f"-L{libraries}", f"-Wl,-rpath,{libraries}"]
    flags += [f"-lphi_kernels{part}" for part in ("", "_onednn", "_graph")]
    flags += [f"-Wl,-rpath,{toolchain}/lib", "-Wl,--allow-shlib-undefined"]
    subprocess.run([compiler(), "-std=c++20", source, *flags], cwd=tmp_path, check=True)
    assert subprocess.run([tmp_path / "a.out"], cwd=tmp_path, check=False).returncode == 0
