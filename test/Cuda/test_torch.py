"""PyTorch and a model in one process. These need a real GPU."""

import driver
import ngdialect as ng
import numpy as np
import pytest
from models import ECHO, ROUNDS, W, check_rounds, floats, load

pytestmark = pytest.mark.skipif(driver.IS_DOUBLE, reason="PyTorch does not run on the double")


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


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
        check_rounds(result.cpu().numpy(), value)


def test_torch_tensors_of_all_kinds(torch):
    model, x = load(ROUNDS), floats(32, 32)
    transposed = torch.from_numpy(x).cuda().requires_grad_().T
    check_rounds(model(transposed, torch.from_numpy(W))[0].cpu().numpy(), x.T)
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
        check_rounds(torch.from_dlpack(y).cpu().numpy(), x)
