"""Compares the cpu back end with the interpreter on random graphs.

Set NG_RANDOM_SEEDS=1000:5000 to run another range of seeds.
"""

import os
import platform

import ngdialect as ng
import numpy as np
import pytest
from graphs import Graph

FIRST, LAST = map(int, os.environ.get("NG_RANDOM_SEEDS", "0:200").split(":"))
# Narrower vectors give other loops and tails. Any x86 server of the last ten years has AVX2.
CPUS = ["native", "x86-64-v3"] if platform.machine() == "x86_64" else ["native"]


@pytest.mark.parametrize("seed", range(FIRST, LAST))
def test_cpu_matches_interpreter(seed, tmp_path):
    graph = Graph(seed)
    path = tmp_path / "graph.mlir"
    path.write_text(graph.text)
    expected = ng.compile(path, "interpreter")(*graph.inputs)
    model = ng.compile(path, "cpu", threads=1 + seed % 3, cpu=CPUS[seed % len(CPUS)])

    # A second call meets whatever the first left in the arena.
    for _ in range(2):
        for value, actual, wanted in zip(
            graph.outputs, model(*graph.inputs), expected, strict=True
        ):
            assert actual.shape == value.shape
            if value.is_exact:
                np.testing.assert_array_equal(
                    actual, wanted, f"{value.name} of {path}", strict=True
                )
            else:
                tolerance = 1e-5 * value.bound
                np.testing.assert_allclose(
                    actual, wanted, 0, tolerance, True, f"{value.name} of {path}"
                )
