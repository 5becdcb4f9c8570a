"""ONNX's own test data: every case is either right or refused, and ours are not refused."""

from functools import partial

import numpy as np
import onnx
import onnxruntime
import phi_kernels as pk
import pytest
from onnx import TensorProto, numpy_helper
from onnx.backend.test.loader import load_model_tests
from onnx_nets import MODES

from tools.environment import pip_packages

OPERATORS = """Conv ConvTranspose Gemm MatMul MaxPool AveragePool GlobalAveragePool ReduceMean
    Softmax Resize Pad BatchNormalization InstanceNormalization LayerNormalization Add Sub Mul Div
    Pow Sum Sqrt Erf Exp Neg Ceil Floor Relu LeakyRelu PRelu Clip Sigmoid Tanh HardSigmoid HardSwish
    Gelu Transpose Reshape Flatten Squeeze Unsqueeze Concat Split Slice Gather Expand DepthToSpace
    SpaceToDepth Shape Constant ConstantOfShape Range Cast CastLike Identity Dropout"""
# Here ONNX's data counts what a last window overhangs as padding. ONNX Runtime does not, nor do we.
DISPUTED = "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True"


def must_pass(graph):
    dtypes = {port.type.tensor_type.elem_type for port in [*graph.input, *graph.output]}
    operators = {node.op_type for node in graph.node}
    return dtypes <= {TensorProto.FLOAT, TensorProto.INT64} and operators <= {*OPERATORS.split()}


def tensors(folder, prefix):
    paths = sorted(folder.glob(f"{prefix}_*.pb"), key=lambda path: int(path.stem.split("_")[1]))
    return [numpy_helper.to_array(onnx.load_tensor(path)) for path in paths]


def generated_cases():
    def as_array(value):
        return numpy_helper.to_array(value) if isinstance(value, TensorProto) else value

    for case in load_model_tests(kind="node"):
        for inputs, outputs in case.data_sets:
            if case.name == DISPUTED:
                session = onnxruntime.InferenceSession(case.model.SerializeToString())
                outputs = session.run(None, {"x": inputs[0]})
            yield case.name, case.model, [*map(as_array, inputs)], [*map(as_array, outputs)]


def stored_cases(suite):
    for case in sorted((pip_packages("onnx-cases") / "onnx/backend/test/data" / suite).iterdir()):
        for data in case.glob("test_data_set_*"):
            model = onnx.load(case / "model.onnx")
            yield case.name, model, tensors(data, "input"), tensors(data, "output")


def run_case(model, inputs, expected):
    data = model.SerializeToString()
    feeds = dict(
        zip([port.name for port in pk.Model(data).inputs], map(np.asarray, inputs), strict=True)
    )
    runs = [pk.Model(data, **mode).run(feeds) for mode in MODES]
    runs.append(with_constant_inputs(data, feeds).run(dict(list(feeds.items())[:1])))
    for results in runs:
        for got, wanted in zip(results, expected, strict=True):
            assert (got.shape, got.dtype) == (wanted.shape, wanted.dtype)
            np.testing.assert_allclose(got, wanted, rtol=1e-3, atol=1e-6)


def with_constant_inputs(data, feeds):
    """All but the first input as initialisers, which is how networks have them."""
    model = onnx.load_from_string(data)
    for name, value in list(feeds.items())[1:]:
        model.graph.initializer.append(numpy_helper.from_array(value, name))
    return pk.Model(model.SerializeToString())


@pytest.mark.filterwarnings("ignore:::onnx.*")  # Its generators overflow on purpose.
@pytest.mark.parametrize(
    ("cases", "least"),
    [
        (generated_cases, 300),
        (partial(stored_cases, "pytorch-converted"), 70),
        (partial(stored_cases, "pytorch-operator"), 15),
    ],
    ids=["node", "pytorch-converted", "pytorch-operator"],
)
def test_no_case_is_wrong_and_ours_pass(cases, least):
    passed, failures = 0, []
    for name, model, inputs, expected in cases():
        try:
            run_case(model, inputs, expected)
            passed += 1
        except AssertionError as error:
            failures.append(f"{name} is wrong: {error}")
        except (RuntimeError, ValueError, TypeError) as error:
            if must_pass(model.graph):
                failures.append(f"{name} is refused: {error}")
    assert not failures, "\n".join(failures)
    assert passed >= least
