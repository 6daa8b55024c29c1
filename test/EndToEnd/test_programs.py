"""Whole models: fused groups, control flow, sizes that vary between calls, and errors."""

from concurrent.futures import ThreadPoolExecutor

import ngdialect as ng
import numpy as np
import pytest
from graph import assert_close, compile_text, run_twice, sample, whole_numbers

RESIDUAL_LAYER = """
func.func @main(%x: tensor<?x19xf32>, %w: tensor<19x19xf32>, %b: tensor<19xf32>)
    -> tensor<?x19xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x19xf32>
  %product = ng.dot %x, %w : (tensor<?x19xf32>, tensor<19x19xf32>) -> tensor<?x19xf32>
  %bias = ng.broadcast %b [%n, 19] axes [0] : tensor<19xf32> -> tensor<?x19xf32>
  %biased = ng.add %product, %bias : tensor<?x19xf32>
  %sum = ng.add %biased, %x : tensor<?x19xf32>
  %y = ng.relu %sum : tensor<?x19xf32>
  return %y : tensor<?x19xf32>
}
"""


def assert_outputs(model, inputs, expected):
    for actual, array in zip(run_twice(model, *inputs), expected, strict=True):
        np.testing.assert_array_equal(actual, array, strict=True)


def check_residual_layer(model, batch):
    x, w, b = whole_numbers((batch, 19)), whole_numbers((19, 19), 1), whole_numbers((19,))
    assert_outputs(model, [x, w, b], [np.maximum(x @ w + b + x, 0)])


def test_one_model_runs_any_batch(backend):
    model = compile_text(RESIDUAL_LAYER, backend)
    for batch in [1, 257, 0, 17]:
        check_residual_layer(model, batch)


def test_concurrent_calls(backend):
    model = compile_text(RESIDUAL_LAYER, backend)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda batch: check_residual_layer(model, batch), range(0, 400, 7)))


def test_convolution_whose_input_is_added_to_it(backend):
    text = """
    !image = tensor<2x3x5xf32>
    func.func @main(%x: !image, %w: tensor<3x3x1xf32>) -> !image {
      %positive = ng.relu %x : !image
      %mixed = ng.convolution %positive, %w <> : (!image, tensor<3x3x1xf32>) -> !image
      %y = ng.add %mixed, %positive : !image
      return %y : !image
    }
    """
    x, w = whole_numbers((2, 3, 5)), whole_numbers((3, 3, 1))
    positive = np.maximum(x, 0)
    assert_outputs(compile_text(text, backend), [x, w], [w[..., 0] @ positive + positive])


def test_results_that_are_not_computed(backend):
    text = """
    !row = tensor<3xi32>
    func.func @main(%x: !row, %unused: tensor<2xf32>) -> (!row, !row, !row, !row, tensor<1x3xi32>) {
      %constant = ng.constant dense<[1, 2, 3]> : !row
      %y = ng.negative %x : !row
      %matrix = ng.reshape %y [1, 3] : !row -> tensor<1x3xi32>
      return %x, %constant, %y, %y, %matrix : !row, !row, !row, !row, tensor<1x3xi32>
    }
    """
    x = np.int32([4, -5, 6])
    expected = [x, np.int32([1, 2, 3]), -x, -x, -x[None]]
    assert_outputs(compile_text(text, backend), [x, sample("f32", (2,))], expected)


def test_calls_and_fusions(backend):
    text = """
    !row = tensor<21xf32>
    func.func private @square(%x: !row) -> !row {
      %y = ng.multiply %x, %x : !row
      return %y : !row
    }
    func.func @main(%x: !row) -> (!row, !row) {
      %square = call @square(%x) : (!row) -> !row
      %y:2 = ng.fusion(%x, %square) : (!row, !row) -> (!row, !row) {
      ^bb0(%a: !row, %b: !row):
        %sum = ng.add %a, %b : !row
        %negated = ng.negative %sum : !row
        ng.yield %sum, %negated : !row, !row
      }
      return %y#0, %y#1 : !row, !row
    }
    """
    x = whole_numbers((21,))
    assert_outputs(compile_text(text, backend), [x], [x + x * x, -(x + x * x)])


def test_loop_that_swaps_its_values(backend):
    text = """
    !row = tensor<5xi64>
    func.func @main(%a: !row, %b: !row, %count: tensor<i64>) -> (!row, !row) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %integer = tensor.extract %count[] : tensor<i64>
      %n = arith.index_cast %integer : i64 to index
      %last:2 = scf.for %i = %c0 to %n step %c1
          iter_args(%older = %a, %newer = %b) -> (!row, !row) {
        %sum = ng.add %older, %newer : !row
        scf.yield %newer, %sum : !row, !row
      }
      return %last#0, %last#1 : !row, !row
    }
    """
    model, a, b = compile_text(text, backend), sample("i64", (5,)), sample("i64", (5,), seed=1)
    older, newer = a, b
    for count in range(6):
        assert_outputs(model, [a, b, np.int64(count)], [older, newer])
        older, newer = newer, older + newer


def test_loop_that_updates_rows(backend):
    text = """
    !rows = tensor<?x3xf32>
    !row = tensor<1x3xf32>
    func.func @main(%x: !rows) -> (!rows, !rows) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = tensor.dim %x, %c0 : !rows
      %start = ng.negative %x : !rows
      %sums = scf.for %i = %c1 to %n step %c1 iter_args(%rows = %start) -> !rows {
        %before = arith.subi %i, %c1 : index
        %above = ng.slice %rows offsets [%before, 0] sizes [1, 3] strides [1, 1] : !rows -> !row
        %own = ng.slice %start offsets [%i, 0] sizes [1, 3] strides [1, 1] : !rows -> !row
        %sum = ng.add %above, %own : !row
        %next = ng.replace_slice %rows, %sum offsets [%i, 0] strides [1, 1] : (!rows, !row) -> !rows
        scf.yield %next : !rows
      }
      return %sums, %start : !rows, !rows
    }
    """
    model = compile_text(text, backend)
    for count in [9, 1, 0]:
        x = whole_numbers((count, 3))
        assert_outputs(model, [x], [np.cumsum(-x, 0), -x])


def test_while_loop_around_a_branch(backend):
    text = """
    !number = tensor<i32>
    func.func @main(%start: !number) -> !number {
      %zero = arith.constant 0 : i32
      %step = arith.constant 1 : i32
      %one = ng.constant dense<1> : !number
      %two = ng.constant dense<2> : !number
      %three = ng.constant dense<3> : !number
      %end:2 = scf.while (%n = %start, %count = %zero) : (!number, i32) -> (!number, i32) {
        %above = ng.greater %n, %one : (!number, !number) -> tensor<i1>
        %goes_on = tensor.extract %above[] : tensor<i1>
        scf.condition(%goes_on) %n, %count : !number, i32
      } do {
      ^bb0(%n: !number, %count: i32):
        %rest = ng.remainder %n, %two : !number
        %parity = tensor.extract %rest[] : !number
        %is_even = arith.cmpi eq, %parity, %zero : i32
        %next = scf.if %is_even -> !number {
          %half = ng.divide %n, %two : !number
          scf.yield %half : !number
        } else {
          %triple = ng.multiply %n, %three : !number
          %odd = ng.add %triple, %one : !number
          scf.yield %odd : !number
        }
        %more = arith.addi %count, %step : i32
        scf.yield %next, %more : !number, i32
      }
      %steps = tensor.from_elements %end#1 : !number
      return %steps : !number
    }
    """
    model = compile_text(text, backend)
    for start, collatz_steps in [(1, 0), (6, 8), (27, 111)]:
        assert_outputs(model, [np.int32(start)], [np.int32(collatz_steps)])


def test_branch_that_may_pass_its_input_on(backend):
    text = """
    func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
      %zero = arith.constant 0.0 : f32
      %sum = ng.sum %x axes [0] : tensor<?xf32> -> tensor<f32>
      %total = tensor.extract %sum[] : tensor<f32>
      %is_positive = arith.cmpf ogt, %total, %zero : f32
      %y = scf.if %is_positive -> tensor<?xf32> {
        %powers = ng.exp %x : tensor<?xf32>
        scf.yield %powers : tensor<?xf32>
      } else {
        scf.yield %x : tensor<?xf32>
      }
      return %y : tensor<?xf32>
    }
    """
    model, x = compile_text(text, backend), sample("f32", (21,), 1, 2)
    assert_close(run_twice(model, x)[0], np.exp(np.float64(x)))
    assert_outputs(model, [-x], [-x])


def test_computed_sizes(backend):
    text = """
    func.func @main(%x: tensor<?x?xi64>) -> (tensor<?xi64>, tensor<?xi64>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %rows = tensor.dim %x, %c0 : tensor<?x?xi64>
      %columns = tensor.dim %x, %c1 : tensor<?x?xi64>
      %count = arith.muli %rows, %columns : index
      %half = arith.divsi %count, %c2 : index
      %flat = ng.reshape %x [%count] : tensor<?x?xi64> -> tensor<?xi64>
      %odd = ng.slice %flat offsets [1] sizes [%half] strides [2] : tensor<?xi64> -> tensor<?xi64>
      %positions = ng.iota [%half] axis 0 : tensor<?xi64>
      return %odd, %positions : tensor<?xi64>, tensor<?xi64>
    }
    """
    model = compile_text(text, backend)
    for shape in [(3, 7), (1, 1), (40, 2), (0, 5)]:
        x = sample("i64", shape, -99, 99)
        assert_outputs(model, [x], [x.ravel()[1::2], np.arange(x.size // 2)])


def test_masks_follow_splitmix(backend):
    text = """
    func.func @main(%training: tensor<i1>) -> tensor<7x9xf32> {
      %mask = ng.generate_mask %training [7, 9] seed 42 probability 0.25
          : tensor<i1> -> tensor<7x9xf32>
      return %mask : tensor<7x9xf32>
    }
    """

    def split_mix(state, counters):
        z = state + (np.uint64(counters) + 1) * 0x9E3779B97F4A7C15
        z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9
        z = (z ^ (z >> 27)) * 0x94D049BB133111EB
        return z ^ (z >> 31)

    model = compile_text(text, backend)
    for stream in split_mix(42, [0, 1, 2]):
        expected = split_mix(stream, np.arange(63).reshape(7, 9)) < 2**62
        np.testing.assert_array_equal(model(np.True_)[0], expected)
    np.testing.assert_array_equal(model(np.False_)[0], np.ones((7, 9)))


SIZE_ERRORS = {
    "add": ("ng.add %x, %y : !row", "axis 0 of operand 1 must have size 3, but has size 4"),
    "reshape": (
        "ng.reshape %x [4] : !row -> !row",
        "cannot reshape 3 elements to a shape that has 4",
    ),
    "slice": (
        "ng.slice %x offsets [2] sizes [2] strides [1] : !row -> !row",
        "the slice ends at 4 on axis 0, which has size 3",
    ),
    "pool": (
        "ng.max_pool %x [4] <> : !row -> !row",
        "a window that spans 4 does not fit in a padded size of 3",
    ),
}


@pytest.mark.parametrize("name", SIZE_ERRORS)
def test_size_error_names_the_node(backend, name):
    op, message = SIZE_ERRORS[name]
    text = f"""
    !row = tensor<?xf32>
    func.func @main(%x: !row, %y: !row) -> !row {{
      %z = {op} loc("layer/7")
      return %z : !row
    }}
    """
    model, fitting = compile_text(text, backend), np.ones(4, np.float32)
    with pytest.raises(ng.Error, match=f"node 'layer/7': {message}"):
        model(fitting[:3], fitting)
    # The model is still usable.
    assert model(fitting, fitting)[0].min() >= 1


def test_while_loop_that_changes_its_shapes(backend):
    text = """
    !row = tensor<?xi32>
    func.func @main(%x: !row) -> (!row, !row) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %end:2 = scf.while (%rest = %x, %all = %x) : (!row, !row) -> (!row, !row) {
        %n = tensor.dim %rest, %c0 : !row
        %goes_on = arith.cmpi sgt, %n, %c1 : index
        %longer = ng.concat %all, %all, %rest axis 0 : (!row, !row, !row) -> !row
        scf.condition(%goes_on) %longer, %rest : !row, !row
      } do {
      ^bb0(%all: !row, %rest: !row):
        %n = tensor.dim %rest, %c0 : !row
        %m = arith.subi %n, %c1 : index
        %tail = ng.slice %rest offsets [1] sizes [%m] strides [1] : !row -> !row
        scf.yield %tail, %all : !row, !row
      }
      return %end#0, %end#1 : !row, !row
    }
    """
    model = compile_text(text, backend)
    for count in [1, 9, 3]:
        x = everything = np.arange(count, dtype=np.int32)
        for start in range(count):
            everything = np.concatenate([everything, everything, x[start:]])
        assert_outputs(model, [x], [everything, x[-1:]])


def test_result_is_not_written_before_its_shape_is_checked(backend):
    text = """
    func.func @main(%x: tensor<?xf32>) -> tensor<2x2xf32> {
      %sorted:2 = ng.top_k %x axis 0 k 0 : tensor<?xf32> -> tensor<?xi32>, tensor<?xf32>
      %y = ng.reshape %sorted#1 [2, 2] : tensor<?xf32> -> tensor<2x2xf32>
      return %y : tensor<2x2xf32>
    }
    """
    with pytest.raises(ng.Error, match="cannot reshape 400000 elements"):
        compile_text(text, backend)(np.ones(400_000, np.float32))


def test_a_short_tail_after_whole_vectors(graph):
    """LLVM never finished compiling this when the tail was a masked vector of 64 lanes."""
    x, y, start = sample("ui32", (4, 33)), sample("ui32", (33,)), sample("ui32", ())
    total = graph.unary("sum {} axes [0]", x, x.sum(0, np.uint32))
    flags = [graph.unary("convert {}", z, graph.get_value(z).array != 0) for z in (total, y)]
    both = graph.op("and {}, {}", flags, flags[0].array & flags[1].array)
    ones = graph.unary("convert {}", both, np.uint32(both.array))
    starts = graph.unary("broadcast {} [33] axes [0]", start, np.full(33, start))
    graph.op("subtract {}, {}", [starts, ones], starts.array - ones.array)
    graph.results = graph.results[-1:]
    graph.check()
