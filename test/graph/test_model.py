"""Loading, inputs and outputs, and errors."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import phi_kernels as pk
import pytest
from onnx import helper
from onnx_nets import Net, assert_close, check, load, reference


@pytest.fixture
def small():
    net = Net()
    model = net.model(net.Relu(net.conv(net.input(2, 3, 6, 8, declared=["n", 3, None, 8]), 3, 4)))
    return model, net.feeds, reference(model, net.feeds)


def test_ports(small):
    model = load(small[0])
    [x], [y] = model.inputs, model.outputs
    assert (x.name, x.shape, x.dtype) == ("x", ("n", 3, None, 8), np.float32)
    assert (y.name, y.shape[:2], y.dtype) == (small[0].graph.output[0].name, ("n", 4), np.float32)
    assert "NHWC" in model.explain()
    assert "total:" in model.profile(small[1])


def test_inputs_may_be_any_view_and_results_are_the_callers(small):
    model, feeds, expected = small
    loaded, x = load(model), feeds["x"]
    first = loaded.run(feeds)
    frozen = np.broadcast_to(x, x.shape)
    for view in [np.asfortranarray(x), x[..., ::-1].copy()[..., ::-1], x.astype(">f4"), frozen]:
        assert_close(loaded.run({"x": view}), expected)
    loaded.run({"x": -x})[0].fill(7)
    assert loaded.run({"x": x[:0]})[0].shape == (0, 4, 6, 8)
    del loaded
    assert_close(first, expected)


def test_outputs_share_no_memory_with_inputs_weights_or_each_other():
    net = Net()
    x = net.input(4)
    y = net.Erf(x)
    model = load(net.model(net.Identity(x), net.Identity(net.random(4)), y, net.Identity(y)))
    arrays = [net.feeds["x"], *model.run(net.feeds), *model.run(net.feeds)]
    for index, array in enumerate(arrays):
        assert not any(np.shares_memory(array, other) for other in arrays[:index])


def test_threads_share_a_model(small):
    model, feeds, expected = small
    loaded = load(model)
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda n: loaded.run({"x": feeds["x"][: 1 + n % 2]}), range(200))
    for [result] in results:
        assert_close([result], [expected[0][: len(result)]])


def test_bad_inputs_are_named(small):
    model, x = load(small[0]), small[1]["x"]
    with pytest.raises(ValueError, match="input 'x' is missing"):
        model.run({})
    with pytest.raises(ValueError, match="no input 'image'; it has 'x'"):
        model.run({"image": x})
    with pytest.raises(ValueError, match=r"'x' has shape \[2, 3, 6, 4\].* takes \[n, 3, \?, 8\]"):
        model.run({"x": x[..., :4]})
    with pytest.raises(TypeError, match="'x' has dtype float64"):
        model.run({"x": x.astype(np.float64)})
    with pytest.raises(TypeError, match="input 'x'"):
        model.run({"x": "text"})
    with pytest.raises(ValueError, match="unknown layout 'CHWN'"):
        load(small[0], layout="CHWN")


def test_errors_while_planning_or_running_name_the_node():
    net = Net()
    indices = net.input(value=np.int64([5]))
    model = load(net.model(net.Gather(net.input(3), indices, name="lookup")))
    with pytest.raises(ValueError, match="Gather 'lookup': index 5 is outside"):
        model.run(net.feeds)
    assert model.run({**net.feeds, "x": np.int64([-1])})[0] == net.feeds["x1"][2]
    net = Net()
    model = load(net.model(net.conv(net.input(1, 3, 2, 2), 3, 4, pads=[0] * 4, name="stem")))
    with pytest.raises(ValueError, match=r"Conv 'stem'.*window does not fit"):
        model.run(net.feeds)


def test_all_refusals_come_in_one_message():
    net = Net()
    x = net.input(1, 3, 4, 4)
    outputs = [
        net.Hardmax(x, name="first"),
        net.Pad(x, [0] * 8, mode="mirror", name="second"),
        net.Relu(x, strength=2, name="third"),
        net.Relu(x, domain="vendor", name="fourth"),
        net.Sigmoid(net.input(value=np.float16([1])), name="fifth"),
        net.Dropout(x, 0.5, np.array(True), name="sixth"),
    ]
    with pytest.raises(RuntimeError) as refusal:
        load(net.model(*outputs))
    for reason in [
        "Hardmax 'first': the operator is not supported",
        "Pad 'second': mode=mirror",
        "Relu 'third': attribute 'strength'",
        "vendor::Relu 'fourth'",
        "Sigmoid 'fifth': 'x1' holds float16",
        "Dropout 'sixth': training_mode",
    ]:
        assert reason in str(refusal.value)


def test_inputs_that_decide_shapes_get_a_plan_for_each_value():
    net = Net()
    model = load(net.model(net.Reshape(net.input(2, 6), net.input(value=np.int64([3, 4])))))
    for shape in [(3, 4), (4, 3), (3, 4)]:
        assert model.run({"x": net.feeds["x"], "x1": np.int64(shape)})[0].shape == shape


def test_shape_arithmetic_in_int32_as_tensorflow_writes_it():
    net = Net(13)
    x = net.Cast(net.input(value=np.arange(24, dtype=np.uint8).reshape(2, 3, 4)), to=1)
    batch = net.Slice(net.Cast(net.Shape(x), to=6), [0], [1])
    check(net, net.Reshape(x, net.Cast(net.Concat(batch, np.int32([-1]), axis=0), to=7)))


def test_initialisers_listed_as_inputs_are_constants(small):
    model, feeds, expected = small
    for tensor in model.graph.initializer:
        model.graph.input.append(helper.make_tensor_value_info(tensor.name, 1, tensor.dims))
    assert [port.name for port in load(model).inputs] == ["x"]
    assert_close(load(model).run(feeds), expected)


def with_function(body):
    net = Net()
    model = net.model(net.Gate(net.Gate(net.input(5), domain="local"), domain="local"))
    model.functions.append(
        helper.make_function("local", "Gate", ["a"], ["b"], body, model.opset_import)
    )
    return model, net.feeds


def test_local_functions_are_inlined():
    model, feeds = with_function(
        [helper.make_node("Tanh", ["a"], ["t"]), helper.make_node("Mul", ["a", "t"], ["b"])]
    )
    assert_close(load(model).run(feeds), reference(model, feeds))


def test_a_function_that_calls_itself_is_refused():
    model, _ = with_function([helper.make_node("Gate", ["a"], ["b"], domain="local")])
    with pytest.raises(ValueError, match="cannot be inlined"):
        load(model)


def test_external_data_comes_only_from_the_models_folder(small, tmp_path, monkeypatch):
    model, feeds, expected = small
    folder = tmp_path / "model"
    folder.mkdir()
    path = folder / "net.onnx"
    onnx.save(model, path, save_as_external_data=True, location="net.data", size_threshold=0)
    assert_close(pk.Model(path).run(feeds), expected)
    monkeypatch.chdir(folder)
    assert_close(pk.Model("net.onnx").run(feeds), expected)
    with pytest.raises(ValueError, match="load the model by its path"):
        pk.Model(path.read_bytes())

    data = (folder / "net.data").read_bytes()
    (tmp_path / "outside.data").write_bytes(data)
    (folder / "link.data").symlink_to(tmp_path / "outside.data")
    (folder / "short.data").write_bytes(data[:-1])
    for location, reason in [
        ("../outside.data", "outside the model's folder"),
        (str(tmp_path / "outside.data"), "outside the model's folder"),
        ("link.data", "outside the model's folder"),
        ("short.data", "cut short"),
    ]:
        for tensor in model.graph.initializer:
            tensor.external_data[0].value = location
        path.write_bytes(model.SerializeToString())
        with pytest.raises(ValueError, match=reason):
            pk.Model(path)


def test_damaged_files_are_named(small, tmp_path):
    data, path = small[0].SerializeToString(), tmp_path / "net.onnx"
    with pytest.raises(FileNotFoundError, match=r"net\.onnx"):
        pk.Model(path)
    for length in range(0, len(data) - 8, 37):
        path.write_bytes(data[:length])
        with pytest.raises(ValueError, match=r"net\.onnx' is not an ONNX model, or is damaged"):
            pk.Model(path)
    small[0].graph.initializer[0].dims[0] += 1
    with pytest.raises(ValueError, match=r"tensor 'c0': .* do not fill shape"):
        load(small[0])


@pytest.mark.parametrize("ours_first", [False, True])
def test_other_copies_of_protobuf_may_load_first_or_last(small, tmp_path, ours_first):
    onnx.save(small[0], tmp_path / "net.onnx")
    ours = "import phi_kernels as pk; pk.Model('net.onnx'); pk.optimize('net.onnx', 'out.onnx')"
    theirs = (
        "import torch, onnx, onnxruntime; onnx.checker.check_model('net.onnx', full_check=True);"
        "onnxruntime.InferenceSession('net.onnx')"
    )
    script = [ours, theirs, ours] if ours_first else [theirs, ours, theirs]
    subprocess.run([sys.executable, "-c", "\n".join(script)], cwd=tmp_path, check=True)
