"""Compares each back end with the interpreter, which does not optimize, on random graphs.

Set NG_RANDOM_SEEDS=1000:5000 to run another range of seeds, and NG_PLACED_STRIDE=1 to run each of
them with its ops placed at random too.
"""

import os
import platform
import tempfile
from collections.abc import Iterator

import ngdialect as ng
import numpy as np
import pytest
import subject
from graphs import Graph
from program import Program

FIRST, LAST = map(int, os.environ.get("NG_RANDOM_SEEDS", "0:300").split(":"))
# A graph whose ops are placed at random has many stages, each of which takes its time to compile.
PLACED_STRIDE = int(os.environ.get("NG_PLACED_STRIDE", "75"))
BACKENDS = [subject.BACKEND]
# Narrower vectors give other loops and tails. Any x86 server of the last ten years has AVX2.
CPUS = ["native", "x86-64-v3"] if platform.machine() == "x86_64" else ["native"]


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    """Each compilation lists the cache, and `tmp_path` its siblings, so both slow a long run."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("XDG_CACHE_HOME", folder)
        yield


def find_fault(program: Program, backend: str, seed: int) -> str | None:
    """What goes wrong, or None."""
    text = program.text.encode()
    expected = ng.compile(text, "interpreter")(*program.arrays)
    arrays = [array.copy() for array in program.arrays]
    try:
        options = subject.OPTIONS.copy()
        options.update(threads=1 + seed % 3, cpu=CPUS[seed % len(CPUS)])
        model = ng.compile(text, backend, poison=True, **options)
        # A second call meets whatever the first did to the inputs and the weights.
        for _ in range(2):
            for value, actual, wanted in zip(
                program.outputs, model(*arrays), expected, strict=True
            ):
                assert actual.shape == value.shape, value.name
                if value.is_exact:
                    np.testing.assert_array_equal(actual, wanted, value.name, strict=True)
                else:
                    np.testing.assert_allclose(
                        actual, wanted, 0, 1e-5 * value.bound, True, value.name
                    )
        for after, before in zip(arrays, program.arrays, strict=True):
            np.testing.assert_array_equal(after, before, "an input was overwritten")
    except (AssertionError, ng.Error) as fault:
        return str(fault)
    return None


def check(program: Program, backend: str, seed: int) -> None:
    if find_fault(program, backend, seed):
        smallest = program.shrink(lambda variant: find_fault(variant, backend, seed))
        pytest.fail(f"{find_fault(smallest, backend, seed)}\n\n{smallest.text}", pytrace=False)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize("seed", range(FIRST, LAST))
def test_matches_interpreter(seed: int, backend: str) -> None:
    check(Graph(seed).program, backend, seed)


@pytest.mark.parametrize("seed", range(FIRST, LAST, PLACED_STRIDE))
def test_random_placement(seed: int) -> None:
    other = subject.CHOSEN_BACKEND or "opencl"
    backends = ["interpreter" if other == "cpu" else other, "cpu"]
    check(Graph(seed).program.with_pins(backends, seed), ",".join(backends), seed)


def test_shrinks_to_the_faulty_op() -> None:
    def fails(program: Program) -> bool:
        return "ng.max_pool" in program.text

    program = next(filter(fails, (Graph(seed).program for seed in range(100))))
    smallest = program.shrink(fails)
    assert [line.split()[2] for line in smallest.lines] == ["tensor.cast", "ng.max_pool", "ng.relu"]
