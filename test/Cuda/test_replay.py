"""The results of replayed kernels, on a GPU or in the double's simulator."""

from concurrent.futures import ThreadPoolExecutor

import driver
import numpy as np
import pytest
from driver import Array
from models import ROUNDS, W, check_rounds, floats, load

# The simulator is slow.
ROW_COUNTS, CALL_COUNT = ([1, 3], 30) if driver.IS_DOUBLE else ([1, 7, 900], 200)


@pytest.fixture(autouse=True)
def simulate(monkeypatch):
    monkeypatch.setenv("NG_DOUBLE_SIMULATES", "1")


@pytest.mark.parametrize("poison", [False, True])
@pytest.mark.parametrize("gpu_kernels", ["generated", "libraries"])
def test_replays_with_changing_addresses_and_shapes(gpu_kernels, poison):
    model, w = load(ROUNDS, gpu_kernels=gpu_kernels, poison=poison), Array(W)
    values = [floats(rows, 32, seed=seed) for rows in ROW_COUNTS for seed in range(8)]
    arrays = [Array(value) for value in values]
    choices = np.random.default_rng(0).integers(len(values), size=CALL_COUNT)
    for choice in choices:
        check_rounds(model(arrays[choice], w)[0].numpy(), values[choice])
    for choice, (result,) in [(choice, model(arrays[choice], w)) for choice in choices]:
        check_rounds(result.numpy(), values[choice])


def test_ptx_for_an_earlier_card():
    x = floats(5, 32)
    check_rounds(load(ROUNDS, gpu_arch="sm_80")(x, W)[0], x)


def test_threads():
    model = load(ROUNDS)

    def work(seed):
        x = floats(1 + seed, 32, seed=seed)
        for _ in range(CALL_COUNT // 6):
            check_rounds(model(x, W)[0], x)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(8)))
