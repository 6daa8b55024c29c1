"""Calls with arrays on the GPU, by models that only copy, so that the double gives results too."""

from concurrent.futures import ThreadPoolExecutor
from ctypes import c_int64

import driver
import ngdialect as ng
import numpy as np
import pytest
from driver import Array
from models import CHOOSE, ECHO, HISTORY, floats, load
from numpy.testing import assert_array_equal


def check_echo(results, a, b):
    arrays = [each if isinstance(each, np.ndarray) else each.numpy() for each in results]
    for actual, expected in zip(arrays, [a, b, a], strict=True):
        assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize("poison", [False, True])
@pytest.mark.parametrize("size", [0, 5, 200_000, 600_000])
def test_host_arrays(size, poison):
    model = load(ECHO, poison=poison)
    for seed in range(4):
        a, b = floats(size, seed=seed), floats(size, seed=seed + 9)
        results = model(a, b)
        assert all(isinstance(result, np.ndarray) for result in results)
        check_echo(results, a, b)


def test_one_input_on_the_gpu_keeps_the_results_there():
    model, a, b = load(ECHO), floats(3), floats(4, seed=1)
    results = model(Array(a), b)
    assert [(result.shape, result.dtype) for result in results[:2]] == [((3,), "f4"), ((4,), "f4")]
    assert results[0].__dlpack_device__() == (driver.CUDA, 0)
    check_echo(results, a, b)


def test_host_inputs_may_change_on_return():
    model, a = load(ECHO), floats(3)
    on_gpu, b = Array(a), np.empty(100_000, np.float32)
    calls = []
    for value in range(12):
        b[:] = value
        calls.append(model(on_gpu, b))
    for value, results in enumerate(calls):
        check_echo(results, a, np.full_like(b, value))


def test_replays_see_new_contents():
    model, a, b = load(ECHO), Array(floats(8)), floats(4)
    for seed in range(8):
        a.write(floats(8, seed=seed))
        check_echo(model(a, b), floats(8, seed=seed), b)


@pytest.mark.parametrize("offset", [0, 4])
def test_addresses_and_shapes_that_change(offset):
    model, random = load(ECHO), np.random.default_rng(0)
    values = [floats(size, seed=seed) for size in [4, 8, 5000] for seed in range(6)]
    arrays = [Array(value, offset) for value in values]
    kept = []
    for first, second in random.integers(len(values), size=(400, 2)):
        kept.append((model(arrays[first], arrays[second]), values[first], values[second]))
        while kept and random.random() < 0.5:
            check_echo(*kept.pop(random.integers(len(kept))))


def test_results_as_inputs_outlive_their_model():
    model, a, b = load(ECHO), floats(2), floats(3, seed=1)
    results = [Array(a), b]
    for _ in range(20):
        results = model(results[1], results[0])
    del model
    check_echo(results, a, b)


def test_streams():
    session, b = load(ECHO).start_session(), floats(4)
    streams, reader = [driver.create_stream(), driver.create_stream(), None], driver.create_stream()
    values = [floats(500_000, seed=seed) for seed in range(3)]
    arrays, copies = [Array(value) for value in values], []
    for turn in range(12):
        session.stream = streams[turn // 2 % 3]
        capsule = session(arrays[turn % 3], b)[0].__dlpack__(stream=reader)
        copies.append(driver.create("cuMemAlloc_v2", values[0].nbytes))
        source = driver.get_address(capsule)
        driver.call("cuMemcpyDtoDAsync_v2", copies[-1], source, values[0].nbytes, reader)
        # The next call may now reuse the memory, but not before the reader is done.
        del capsule
    for turn, copy in enumerate(copies):
        read = np.empty_like(values[0])
        driver.call("cuMemcpyDtoHAsync_v2", read.ctypes.data, copy, read.nbytes, reader)
        driver.call("cuStreamSynchronize", reader)
        assert_array_equal(read, values[turn % 3])


def test_threads():
    model = load(ECHO)

    def work(seed):
        a, b = floats(1000, seed=seed), floats(10, seed=seed)
        on_gpu = Array(a)
        for turn in range(60):
            check_echo(model(on_gpu if turn % 3 else a, b), a, b)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(8)))


@pytest.mark.parametrize("poison", [False, True])
@pytest.mark.parametrize("place", [np.asarray, Array])
def test_states(place, poison):
    session = load(HISTORY, state={"last": "same", "past": "all"}, poison=poison).start_session()
    for seed in range(3):
        rows = np.concatenate([np.zeros((1, 4), np.float32), floats(40, 4, seed=seed)])
        for step in range(40):
            (last,) = session(place(rows[step + 1 : step + 2]))
            assert_array_equal(last.numpy() if place is Array else last, rows[step : step + 1])
        assert_array_equal(session.get_state()["past"], rows[1:])
        session.set_state({"past": rows[:3]})
        session(place(rows[3:4]))
        assert_array_equal(session.get_state()["past"], rows[:4])
        session.reset()


@pytest.mark.parametrize("place", [np.asarray, Array])
def test_scalars_pass_through_the_host(place):
    model, a, b = load(CHOOSE), floats(4), floats(4, seed=1)
    for n in [1, 1, 1, -3_000_000, 70_000]:
        chosen, square = model(place(np.array(n)), Array(a), b)
        assert_array_equal(chosen.numpy(), a if n > 0 else b)
        assert square.numpy() == n * n


def test_refusals():
    model, b = load(ECHO), floats(4)
    strided, elsewhere = Array(floats(8)), Array(b)
    strided.tensor.shape[0], strided.tensor.strides = 4, (c_int64 * 1)(2)
    elsewhere.tensor.device[1] = 7
    for a, message in [
        (Array(np.arange(4)), r"input 'a' must be f32\[\?\], but is i64\[4\]"),
        (strided, "input 'a' is on the GPU, and so must be contiguous"),
        (elsewhere, "input 'a' is on GPU 7, but the model is on GPU 0"),
    ]:
        with pytest.raises(ng.Error, match=message):
            model(a, b)
    with pytest.raises(BufferError, match="shared where it is"):
        model(Array(b), b)[0].__dlpack__(dl_device=(1, 0))


def test_choice_of_device():
    first = next(device for device in ng.list_devices() if device.backend == "cuda")
    assert (first.position, first.kind, first.gpu_arch[:3]) == (0, "gpu", "sm_")
    assert load(ECHO, device=0).device == load(ECHO, device=first.name[1:].upper()).device
    assert load(ECHO).device == first.name
    with pytest.raises(ng.Error, match=r"'cuda' has no device '99'; choose from 0 \("):
        load(ECHO, device=99)
