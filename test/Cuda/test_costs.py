"""What calls ask of the driver, and what happens when it fails. Only the double can tell."""

import gc
import json
import shutil
import subprocess
from contextlib import contextmanager

import driver
import ngdialect as ng
import pytest
from driver import Array
from models import ROUNDS, W, floats, load

pytestmark = pytest.mark.skipif(not driver.IS_DOUBLE, reason="needs the driver's double")

COSTLY = [
    "cuEventRecordWithFlags",
    "cuGraphInstantiateWithFlags",
    "cuGraphLaunch",
    "cuLaunchKernelEx",
    "cuMemAlloc",
    "cuMemcpyDtoDAsync",
    "cuMemcpyDtoHAsync",
    "cuMemcpyHtoDAsync",
    "cuStreamSynchronize",
]
X = floats(3, 32)


@contextmanager
def counting(names=COSTLY):
    """Gives a dictionary that afterwards holds those counts that have risen."""
    before, risen = {name: driver.count(name) for name in names}, {}
    yield risen
    rises = {name: driver.count(name) - before[name] for name in names}
    risen.update({name: rise for name, rise in rises.items() if rise})


def repeat(model, *inputs, times=10):
    for _ in range(times):
        results = model(*inputs)
    return results


def test_a_repeated_call_is_one_graph_launch():
    model, x, w = load(ROUNDS), Array(X), Array(W)
    repeat(model, x, w)
    with counting() as calls:
        repeat(model, x, w)
    assert calls == {"cuGraphLaunch": 10}


def test_host_arrays_add_a_copy_each_and_one_wait():
    model = load(ROUNDS)
    repeat(model, X, W)
    with counting() as calls:
        model(X, W)
    copies = {"cuMemcpyHtoDAsync": 2, "cuMemcpyDtoHAsync": 1}
    assert calls == {"cuGraphLaunch": 1, "cuStreamSynchronize": 1, **copies}


def test_new_addresses_share_one_graph():
    model, xs, w = load(ROUNDS), [Array(X) for _ in range(30)], Array(W)
    for x in xs[:20]:
        model(x, w)
    with counting() as calls:
        for x in xs[20:]:
            model(x, w)
    assert calls == {"cuGraphLaunch": 10, "cuMemcpyDtoDAsync": 30}


def test_replay_can_be_turned_off(monkeypatch):
    monkeypatch.setenv("NG_REPLAY", "0")
    with counting() as calls:
        repeat(load(ROUNDS), X, W)
    assert "cuGraphLaunch" not in calls


@pytest.mark.parametrize(("gpu_arch", "overlaps"), [("sm_80", False), ("sm_90", True)])
def test_kernels_overlap_from_sm_90_on(gpu_arch, overlaps):
    with counting(["overlaps"]) as calls:
        repeat(load(ROUNDS, gpu_arch=gpu_arch), X, W)
    assert bool(calls) == overlaps


@pytest.mark.skipif(not shutil.which("ptxas"), reason="needs ptxas")
def test_ptx_follows_a_cubin_that_does_not_fit():
    with counting(["cubins", "cuModuleLoadDataEx"]) as calls:
        load(ROUNDS)
    assert calls == {"cubins": 1, "cuModuleLoadDataEx": 2}


def test_kernels_for_a_later_card():
    with pytest.raises(ng.Error, match=r"may be for another --gpu-arch; .*ptx: "):
        load(ROUNDS, gpu_arch="sm_100")


def test_nothing_is_left_behind():
    x, w = Array(X), Array(W)
    gc.collect()
    with counting(["live"]) as left:
        model = load(ROUNDS)
        repeat(model, X, W)
        results = repeat(model, x, w)
        del model, results
    assert not left


@pytest.mark.parametrize(
    "function",
    ["cuMemAlloc", "cuMemAllocHost", "cuMemcpyHtoDAsync", "cuLaunchKernelEx", "cuMemcpyDtoHAsync"],
)
def test_a_failure_is_named_and_leaves_the_session_usable(function):
    session = load(ROUNDS).start_session()
    driver.fail(function)
    with pytest.raises(ng.Error, match=f"{function} failed: out of memory"):
        session(X, W)
    repeat(session, X, W)


def test_recording_is_tried_twice():
    driver.fail("cuGraphInstantiateWithFlags")
    with counting() as calls:
        repeat(load(ROUNDS), X, W)
    assert calls["cuGraphLaunch"] == 7
    driver.fail("cuGraphInstantiateWithFlags", 2)
    with pytest.raises(ng.Error, match="cuGraphInstantiateWithFlags failed"):
        repeat(load(ROUNDS), X, W)


def test_profile_leaves_out_the_timers(tmp_path):
    (model := tmp_path / "rounds.mlir").write_text(ROUNDS)
    command = ["ng-run", model, "--backend=cuda", "--gpu-kernels=generated", "--input-shape=0=3x32"]
    output = subprocess.check_output([*command, "--profile", "--json", "--seconds=0.01"])
    report = json.loads(output)
    assert report["device"] == "Test Double"
    steps = report["profile"]["steps"]
    assert steps
    for step in steps:
        assert step["seconds"] == pytest.approx(5e-6 * step["runs"], rel=0.01)
