"""ONNX's own test data: every case is either right or refused, and ours are not refused."""

from pathlib import Path

import numpy as np
import onnx
import phi_kernels as pk
import pytest
from onnx import TensorProto, numpy_helper
from onnx_nets import MODES

OPERATORS = """Conv ConvTranspose Gemm MatMul MaxPool AveragePool GlobalAveragePool ReduceMean
    Softmax Resize Pad BatchNormalization InstanceNormalization LayerNormalization Add Sub Mul Div
    Pow Sum Sqrt Erf Exp Neg Ceil Floor Relu LeakyRelu PRelu Clip Sigmoid Tanh HardSigmoid HardSwish
    Gelu Transpose Reshape Flatten Squeeze Unsqueeze Concat Split Slice Gather Expand DepthToSpace
    SpaceToDepth Shape Constant ConstantOfShape Range Cast CastLike Identity Dropout"""
DATA = Path(onnx.__file__).parent / "backend/test/data"


def must_pass(graph):
    dtypes = {port.type.tensor_type.elem_type for port in [*graph.input, *graph.output]}
    operators = {node.op_type for node in graph.node}
    return dtypes <= {TensorProto.FLOAT, TensorProto.INT64} and operators <= {*OPERATORS.split()}


def tensors(folder, prefix):
    paths = sorted(folder.glob(f"{prefix}_*.pb"), key=lambda path: int(path.stem.split("_")[1]))
    return [numpy_helper.to_array(onnx.load_tensor(path)) for path in paths]


def run_case(case):
    for data in case.glob("test_data_set_*"):
        model = pk.Model(case / "model.onnx")
        feeds = dict(zip([port.name for port in model.inputs], tensors(data, "input"), strict=True))
        expected = tensors(data, "output")
        runs = [pk.Model(case / "model.onnx", **mode).run(feeds) for mode in MODES]
        runs.append(with_constant_inputs(case, feeds).run(dict(list(feeds.items())[:1])))
        for results in runs:
            for got, wanted in zip(results, expected, strict=True):
                assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
                np.testing.assert_allclose(got, wanted, rtol=1e-3, atol=1e-6)


def with_constant_inputs(case, feeds):
    """All but the first input as initialisers, which is how networks have them."""
    model = onnx.load(case / "model.onnx")
    for name, value in list(feeds.items())[1:]:
        model.graph.initializer.append(numpy_helper.from_array(value, name))
    return pk.Model(model.SerializeToString())


@pytest.mark.parametrize(
    ("suite", "least"), [("node", 300), ("pytorch-converted", 70), ("pytorch-operator", 15)]
)
def test_no_case_is_wrong_and_ours_pass(suite, least):
    passed, failures = 0, []
    for case in sorted((DATA / suite).iterdir()):
        try:
            run_case(case)
            passed += 1
        except AssertionError as error:
            failures.append(f"{case.name} is wrong: {error}")
        except (RuntimeError, ValueError, TypeError) as error:
            if must_pass(onnx.load(case / "model.onnx").graph):
                failures.append(f"{case.name} is refused: {error}")
    assert not failures, "\n".join(failures)
    assert passed >= least
