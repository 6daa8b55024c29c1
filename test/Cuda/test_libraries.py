"""Compares each use of cuBLASLt and cuDNN with the interpreter, on a GPU."""

import driver
import ngdialect as ng
import numpy as np
import pytest
from graph import run_twice
from library_cases import CASES, Model, N, compile_for_libraries, list_variants

pytestmark = pytest.mark.skipif(driver.IS_DOUBLE, reason="the doubles compute nothing")

# As a share of a result's largest element. A narrow result may be rounded once less than the
# interpreter's. In f32 this is far below what TF32 would give.
TOLERANCES = {"f32": 1e-5, "f64": 1e-13, "f16": 2 * 2**-10, "bf16": 2 * 2**-7, "tf32": 4 * 2**-10}


def compare(model, compiled, inputs, tolerance):
    expected = ng.compile(model.get_text().encode(), "interpreter")(*inputs)
    # The later calls are recorded and replayed.
    run_twice(compiled, *inputs)
    for actual, wanted in zip(run_twice(compiled, *inputs), expected, strict=True):
        scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=0)
        np.testing.assert_allclose(actual, wanted, 0, tolerance * scale, strict=True)


@pytest.mark.parametrize(("name", "element", "dynamic"), list_variants())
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


@pytest.mark.parametrize("element", ["f32", "f64", "f16", "bf16"])
@pytest.mark.parametrize("name", ["product-relu", "product-bias", "convolution-block"])
def test_nan_and_infinity(name, element, tmp_path):
    case, model = CASES[name], Model(element)
    case.build(model)
    compiled = ng.compile(compile_for_libraries(model, case.steps, tmp_path), poison=True)
    inputs = model.make_inputs()
    inputs[0][0].flat[0], inputs[0][2].flat[3], inputs[0][4].flat[-1] = np.nan, np.inf, -np.inf
    compare(model, compiled, inputs, TOLERANCES[element])
