"""Replayed kernels, and PyTorch in the same process. These need a real GPU."""

from concurrent.futures import ThreadPoolExecutor

import driver
import ngdialect as ng
import numpy as np
import pytest
from driver import Array
from models import ECHO, ROUNDS, compute_rounds, floats, load

pytestmark = pytest.mark.skipif(driver.IS_DOUBLE, reason="the double runs no kernels")

W = 4 * floats(32, 32, seed=99)


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


def check(actual, x):
    np.testing.assert_allclose(actual, compute_rounds(x, W), rtol=2e-4, atol=1e-6)


@pytest.mark.parametrize("poison", [False, True])
@pytest.mark.parametrize("gpu_kernels", ["generated", "libraries"])
def test_replays_with_changing_addresses_and_shapes(gpu_kernels, poison):
    model, w = load(ROUNDS, gpu_kernels=gpu_kernels, poison=poison), Array(W)
    values = [floats(rows, 32, seed=seed) for rows in [1, 7, 900] for seed in range(8)]
    arrays = [Array(value) for value in values]
    choices = np.random.default_rng(0).integers(len(values), size=200)
    for choice in choices:
        check(model(arrays[choice], w)[0].numpy(), values[choice])
    for choice, (result,) in [(choice, model(arrays[choice], w)) for choice in choices]:
        check(result.numpy(), values[choice])


def test_ptx_for_an_earlier_card():
    x = floats(5, 32)
    check(load(ROUNDS, gpu_arch="sm_80")(x, W)[0], x)


def test_threads():
    model = load(ROUNDS)

    def work(seed):
        x = floats(1 + seed, 32, seed=seed)
        for _ in range(30):
            check(model(x, W)[0], x)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(8)))


def test_torch_tensors_follow_the_current_stream(torch):
    model, w = load(ROUNDS), torch.from_numpy(W).cuda()
    values = [floats(64, 32, seed=seed) for seed in range(12)]
    sources, results = [torch.from_numpy(value).cuda() for value in values], []
    busy = torch.rand(4096, 4096, device="cuda")
    torch.cuda.synchronize()
    for turn, source in enumerate(sources):
        with torch.cuda.stream(torch.cuda.Stream() if turn % 3 else torch.cuda.default_stream()):
            # The input is not there yet when the model is called.
            x = source + 0 * (busy @ busy)[0, 0]
            (y,) = model(x, w)
            assert isinstance(y, torch.Tensor)
            results.append(y.clone())
    torch.cuda.synchronize()
    for result, value in zip(results, values, strict=True):
        check(result.cpu().numpy(), value)


def test_torch_tensors_of_all_kinds(torch):
    model, x = load(ROUNDS), floats(32, 32)
    transposed = torch.from_numpy(x).cuda().requires_grad_().T
    check(model(transposed, torch.from_numpy(W))[0].cpu().numpy(), x.T)
    assert isinstance(model(torch.from_numpy(x), W)[0], np.ndarray)
    assert model(transposed[:0], W)[0].shape == (0, 32)
    for name, dtype in [("bf16", torch.bfloat16), ("i1", torch.bool), ("f16", torch.float16)]:
        a = torch.arange(9, device="cuda").to(dtype)
        assert torch.equal(load(ECHO.replace("f32", name))(a[1:], a)[0], a[1:])


def test_torch_takes_device_arrays(torch):
    session, x = load(ROUNDS).start_session(), floats(6, 32)
    stream = torch.cuda.Stream()
    session.stream = stream.cuda_stream
    on_gpu = torch.from_numpy(x).cuda()
    for _ in range(6):
        (y,) = session(on_gpu, W)
        assert isinstance(y, ng.DeviceArray)
        check(torch.from_dlpack(y).cpu().numpy(), x)
