"""How cuBLASLt and cuDNN are called, as their doubles see it."""

import gc
import os
import subprocess
from contextlib import contextmanager

import driver
import ngdialect as ng
import pytest
from library_cases import CASES, Model, compile_for_libraries

pytestmark = pytest.mark.skipif(not driver.IS_DOUBLE, reason="it needs the doubles")

RUN = {"product-relu": "cublasLtMatmul", "convolution-block": "cudnnBackendExecute"}


@contextmanager
def counting(*names):
    counts = {name: driver.count(name) for name in names}
    yield counts
    counts.update({name: driver.count(name) - before for name, before in counts.items()})


def load(name, element, folder, *flags):
    model = Model(element, dynamic=True)
    CASES[name].build(model)
    return model, ng.compile(compile_for_libraries(model, CASES[name].steps, folder, *flags))


def call(model, compiled, size):
    """A process chooses once for each shape, so a test that watches it has a size of its own."""
    compiled(*model.make_inputs(size))


@pytest.mark.parametrize("name", RUN)
def test_chooses_once_and_frees_everything(name, tmp_path, monkeypatch):
    monkeypatch.setenv("NG_DOUBLE_SIMULATES", "1")
    model, compiled = load(name, "f32", tmp_path)
    call(model, compiled, 2)
    gc.collect()
    with counting("live", RUN[name], "epilogues", "algorithm 1") as counts:
        call(model, compiled.start_session(), 2)
    is_product = name.startswith("product")
    assert counts == {"live": 0, RUN[name]: 1, "epilogues": 1, "algorithm 1": is_product}


@pytest.mark.parametrize("name", RUN)
def test_a_relu_that_keeps_nan_is_not_used(name, tmp_path, monkeypatch):
    monkeypatch.setenv("NG_DOUBLE_SIMULATES", "1")
    model, compiled = load(name, "f32", tmp_path)
    driver.fail("relu")
    call(model, compiled, 3)
    driver.fail("relu", 0)
    with counting(RUN[name], "epilogues") as counts:
        call(model, compiled.start_session(), 3)
    assert counts == {RUN[name]: 1, "epilogues": 0}


@pytest.mark.parametrize("name", [*RUN, "lstm"])
@pytest.mark.parametrize("precision", ["f32", "tf32"])
def test_tf32_only_on_request(name, precision, tmp_path):
    with counting("tensor cores") as counts:
        call(*load(name, "f32", tmp_path, f"--precision={precision}"), 4)
    assert bool(counts["tensor cores"]) == (precision == "tf32")


def test_a_refusal_names_the_problem(tmp_path):
    model, compiled = load("product", "f64", tmp_path)
    driver.fail("cublasLtMatmulAlgoGetHeuristic")
    with pytest.raises(
        ng.Error, match=r"cuBLASLt cannot run an f64 matmul.* \[1, 6, 37\].*NOT_SUP"
    ):
        call(model, compiled, 6)
    call(model, compiled, 6)


def test_a_library_that_cannot_be_loaded_is_named(tmp_path):
    model = Model("f32")
    CASES["lstm"].build(model)
    artifact = compile_for_libraries(model, CASES["lstm"].steps, tmp_path)
    (tmp_path / "libcudnn.so.9").touch()
    environment = os.environ | {"LD_LIBRARY_PATH": f"{tmp_path}:{os.environ['LD_LIBRARY_PATH']}"}
    process = subprocess.run(["ng-run", artifact], env=environment, capture_output=True, text=True)
    assert process.returncode == 1
    assert "libcudnn.so.9" in process.stderr
