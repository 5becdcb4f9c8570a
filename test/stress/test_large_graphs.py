"""Large graphs load, and stay right where the planner's searches reach their bounds."""

import onnx
import pytest
from caps import run_capped
from graph.onnx_nets import assert_close, load, optimized, reference
from large_graphs import GRAPHS, build


@pytest.mark.parametrize("name", GRAPHS)
def test_results_are_right(name, tmp_path):
    net, outputs = build(name, 600)
    model = net.model(*outputs)
    expected = reference(model, net.feeds)
    assert_close(load(model).run(net.feeds), expected)
    assert_close(load(optimized(model, tmp_path)[0]).run(net.feeds), expected)


@pytest.mark.full
@pytest.mark.parametrize("name", GRAPHS)
def test_a_hundred_thousand_nodes_load_under_a_cap(name, tmp_path):
    net, outputs = build(name, 100_000)
    path = tmp_path / "net.onnx"
    onnx.save(net.model(*outputs), path)
    code = f"pk.optimize('{path}', '{path}.lean'); print(pk.Model('{path}').explain()[-100:])"
    assert "transposes left" in run_capped(code, megabytes=2048, seconds=60)
