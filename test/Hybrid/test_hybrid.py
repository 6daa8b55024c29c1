"""Models whose ops run on several back ends. test/Random places ops at random."""

import ngdialect as ng
import numpy as np
import pytest
import subject
from numpy.testing import assert_allclose, assert_array_equal

DEVICE = subject.CHOSEN_BACKEND or "opencl"


def load(text, **options):
    return ng.compile(text.encode(), f"{DEVICE},cpu", poison=True, **options)


def test_the_cpu_takes_what_the_device_cannot():
    text = """func.func @main(%x: tensor<?xf32>) -> (tensor<?xf64>, tensor<?xf32>, tensor<2xi32>) {
      %0 = ng.abs %x : tensor<?xf32>
      %1 = ng.convert %0 : tensor<?xf32> -> tensor<?xf64>
      %2 = ng.sqrt %1 : tensor<?xf64>
      %3 = ng.constant dense<[3, 4]> : tensor<2xi32>
      return %2, %x, %3 : tensor<?xf64>, tensor<?xf32>, tensor<2xi32>
    }"""
    arch = next(device.gpu_arch for device in ng.list_devices() if device.backend == DEVICE)
    with pytest.raises(ng.Error, match="f64"):
        ng.compile(text.encode(), DEVICE, gpu_arch=f"{arch},f64=0")
    model = load(text, gpu_arch=f"{arch},f64=0")
    for size in [5, 0, 3000]:
        x = np.linspace(-9, 9, size, dtype=np.float32)
        roots, same, constant = model(x)
        assert_allclose(roots, np.sqrt(np.abs(x).astype(np.float64)), rtol=1e-15, strict=True)
        assert_array_equal(same, x)
        assert_array_equal(constant, [3, 4])


def test_a_loop_gives_a_size_to_another_back_end():
    model = load("""func.func @main(%limit: tensor<i64>, %x: tensor<f32>) -> tensor<?xf32> {
      %c1 = arith.constant 1 : index
      %0 = tensor.extract %limit[] : tensor<i64>
      %end = arith.index_cast %0 : i64 to index
      %size = scf.for %i = %c1 to %end step %c1 iter_args(%sum = %c1) -> index {
        %next = arith.addi %sum, %i : index
        scf.yield %next : index
      } {ng.backend = "cpu"}
      %1 = ng.broadcast %x [%size] axes [0] : tensor<f32> -> tensor<?xf32>
      return %1 : tensor<?xf32>
    }""")
    assert_array_equal(model(np.array(4), np.array(2, np.float32))[0], 7 * [2])


def test_states_and_errors():
    text = """!row = tensor<1x?xf32>
    func.func @main(%x: !row, %past: tensor<?x?xf32> {ng.name = "past"})
        -> (!row, tensor<?x?xf32> {ng.name = "all"}) {
      %0 = ng.negative %x {ng.backend = "cpu"} : !row
      %1 = ng.concat %past, %0 axis 0 : (tensor<?x?xf32>, !row) -> tensor<?x?xf32>
      return %0, %1 : !row, tensor<?x?xf32>
    }"""
    session = load(text, state={"past": "all"}).start_session()
    rows = np.arange(60, dtype=np.float32).reshape(20, 3)
    session.set_state({"past": -rows[:1]})
    for row in rows[1:]:
        assert_array_equal(session(row[None])[0], -row[None])
    with pytest.raises(ng.Error, match="sizes 3 and 2 on axis 1"):
        session(rows[:1, :2])
    assert_array_equal(session.get_state()["past"], -rows)


def test_an_unknown_back_end():
    with pytest.raises(ng.Error, match="there is no back end 'tpu'"):
        ng.compile(b"func.func @main() { return }", "tpu,cpu")
