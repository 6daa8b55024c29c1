"""The simulated accelerator, alone and together with the CPU."""

import ctypes
import json
import os
import subprocess
from pathlib import Path

import ngdialect as ng
import numpy as np
import pytest

DEVICE = ctypes.CDLL(str(Path(os.environ["NG_PLUGIN_PATH"]) / "libngdialect-sim.so"))
X, W = np.random.default_rng(0).uniform(-1, 1, (2, 8, 8)).astype(np.float32)


def write_model(*lines, results):
    types = ", ".join("!m" for _ in results.split(","))
    body = "\n".join(lines).replace(" : dot", " : (!m, !m) -> !m")
    return f"""!m = tensor<8x8xf32>
        func.func @main(%x: !m, %w: !m) -> ({types}) {{ {body} return {results} : {types} }}"""


# The accelerator, the CPU, the accelerator and the CPU.
BLOCK = write_model(
    "%0 = ng.dot %x, %w : dot",
    "%1 = ng.relu %0 : !m",
    "%2 = ng.tanh %1 : !m",
    "%3 = ng.dot %2, %w : dot",
    "%4 = ng.dot %3, %1 : dot",
    "%5 = ng.add %4, %1 : !m",
    results="%5, %1",
)


def count_moved_matrices():
    names = ["ngSimBytesIn", "ngSimBytesOut"]
    return np.array([ctypes.c_uint64.in_dll(DEVICE, name).value for name in names]) / X.nbytes


def test_is_listed():
    assert ng.Device("sim", 0, "Simulated accelerator", "accelerator", "") in ng.list_devices()


def test_alone():
    text = write_model("%0 = ng.dot %x, %w : dot", "%1 = ng.relu %0 : !m", results="%1")
    (actual,) = ng.compile(text.encode(), "sim", poison=True)(X, W)
    np.testing.assert_allclose(actual, np.maximum(X @ W, 0), atol=1e-6)
    with pytest.raises(ng.Error, match=r"'ng\.tanh' is supported by none of the back ends sim"):
        ng.compile(BLOCK.encode(), "sim")


def test_moves_each_tensor_at_most_once():
    model = ng.compile(BLOCK.encode(), "sim,cpu", poison=True)
    for x in [X, -X]:
        before = count_moved_matrices()
        total, hidden = model(x, W)
        # In go x, w and %2, and out come %1 and %4.
        assert list(count_moved_matrices() - before) == [3, 2]
        np.testing.assert_allclose(hidden, np.maximum(x @ W, 0), atol=1e-6)
        np.testing.assert_allclose(total, np.tanh(hidden) @ W @ hidden + hidden, atol=1e-5)


def test_ng_run_checks_and_profiles(tmp_path):
    (model := tmp_path / "block.mlir").write_text(BLOCK)
    flags = ["--backend=sim,cpu", "--check", "--profile", "--seconds=0.01", "--json"]
    report = json.loads(subprocess.check_output(["ng-run", model, *flags]))
    kinds = sorted(step["kind"] for step in report["profile"]["steps"] if step["runs"] == 1)
    assert kinds == ["add", "dot", "dot", "dot, relu", "tanh"]
