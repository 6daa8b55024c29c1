"""Compares each use of cuBLASLt and cuDNN with the interpreter.

The doubles compute what the descriptors say, so with them this checks all but the real libraries.
"""

import driver
import ngdialect as ng
import numpy as np
import pytest
from graph import run_twice
from library_cases import CASES, FLOATS, Model, N, compile_for_libraries, list_variants

pytestmark = pytest.mark.usefixtures("simulation")

# As a share of a result's largest element. A narrow result may be rounded once less than the
# interpreter's. In f32 this is far below what TF32 would give.
TOLERANCES = {"f32": 1e-5, "f64": 1e-13, "f16": 2 * 2**-10, "bf16": 2 * 2**-7, "tf32": 4 * 2**-10}


@pytest.fixture
def simulation(monkeypatch):
    monkeypatch.setenv("NG_DOUBLE_SIMULATES", "1")


def compare(model, compiled, inputs, tolerance):
    expected = ng.compile(model.get_text().encode(), "interpreter")(*inputs)
    # The second call is recorded, and only the third is nothing but a replay.
    compiled(*inputs)
    for actual, wanted in zip(run_twice(compiled, *inputs), expected, strict=True):
        scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
        np.testing.assert_allclose(actual, wanted, 0, tolerance * scale, strict=True)


@pytest.mark.parametrize(("name", "element", "dynamic"), list_variants(brief=driver.IS_DOUBLE))
def test_matches_interpreter(name, element, dynamic, tmp_path):
    case, model = CASES[name], Model(element, dynamic)
    case.build(model)
    compiled = ng.compile(compile_for_libraries(model, case.steps, tmp_path), poison=True)
    for size in case.sizes if dynamic else [N]:
        compare(model, compiled, model.make_inputs(size), TOLERANCES[element])


@pytest.mark.parametrize("name", ["product-relu", "convolution-block", "gradients", "lstm"])
def test_tf32(name, tmp_path):
    case, model = CASES[name], Model("f32")
    case.build(model)
    compiled = ng.compile(compile_for_libraries(model, case.steps, tmp_path, "--precision=tf32"))
    compare(model, compiled, model.make_inputs(), TOLERANCES["tf32"])


@pytest.fixture(params=[False, True] if driver.IS_DOUBLE else [False])
def relu_keeps_nan(request):
    if request.param:
        driver.fail("relu")
    yield request.param
    if request.param:
        driver.fail("relu", 0)


@pytest.mark.parametrize("element", FLOATS)
@pytest.mark.parametrize("name", ["product-odd-relu", "convolution-block"])
def test_nan_and_infinity(name, element, relu_keeps_nan, tmp_path):
    case, model = CASES[name], Model(element, dynamic=True)
    case.build(model)
    compiled = ng.compile(compile_for_libraries(model, case.steps, tmp_path), poison=True)
    # A process chooses once for each shape.
    inputs = model.make_inputs(7 + relu_keeps_nan)
    inputs[0][0].flat[0], inputs[0][2].flat[3], inputs[0][4].flat[-1] = np.nan, np.inf, -np.inf
    compare(model, compiled, inputs, TOLERANCES[element])
