"""The Python module."""

from concurrent.futures import ThreadPoolExecutor

import ngdialect as ng
import numpy as np
import pytest

SQUARE = b"""
func.func @main(%x: tensor<?x?xf32> {ng.name = "x", ng.dims = ["n", "n"]}) -> tensor<?x?xf32> {
  %y = ng.dot %x, %x : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}
"""


def sample(size):
    return (np.arange(size * size, dtype=np.float32) % 11).reshape(size, size)


def test_signature(mlp):
    model = ng.compile(mlp)
    assert [(info.name, info.shape) for info in model.inputs] == [("features", ("batch", 4))]
    assert [(info.name, info.shape) for info in model.outputs] == [("probabilities", ("batch", 2))]
    assert ng.compile(mlp, input_shapes={"features": [3, 4]}).outputs[0].shape == (3, 2)


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, lambda x: x.repeat(2, 1)[:, ::2]])
def test_any_layout(form):
    x = sample(9)
    np.testing.assert_array_equal(ng.compile(SQUARE)(x=form(x)), [x @ x])


def test_dlpack():
    class Tensor:
        def __dlpack__(self, **options):
            return x.__dlpack__(**options)

        def __dlpack_device__(self):
            return x.__dlpack_device__()

    x = sample(9)
    np.testing.assert_array_equal(ng.compile(SQUARE)(Tensor()), [x @ x])


def test_one_artifact_serves_more_sizes_than_it_keeps_kernels_for(succeed, tmp_path):
    (tmp_path / "square.mlir").write_bytes(SQUARE)
    succeed("ng-compile", "square.mlir", "-o", "square.ngx")
    model = ng.compile("square.ngx")
    results = [model(sample(size))[0] for size in [*range(40), 1]]
    for result in results:
        x = sample(len(result))
        np.testing.assert_array_equal(result, x @ x)


def test_concurrent_callers():
    model = ng.compile(SQUARE, threads=2)
    inputs = [sample(50 + number % 7) for number in range(100)]
    with ThreadPoolExecutor(4) as pool:
        for x, (result,) in zip(inputs, pool.map(model, inputs), strict=True):
            np.testing.assert_array_equal(result, x @ x)


def test_a_failed_call_leaves_the_model_usable():
    model = ng.compile(SQUARE)
    with pytest.raises(ng.Error, match=r"must be f32\[n, n\], but is f32\[2, 3\]"):
        model(np.zeros((2, 3), np.float32))
    with pytest.raises(ng.Error, match="f64"):
        model(np.zeros((2, 2)))
    np.testing.assert_array_equal(model(np.eye(2, dtype=np.float32)), [np.eye(2)])


@pytest.mark.parametrize("axis", [0, 1])
def test_a_sum_of_many_terms_keeps_its_digits(axis):
    model = ng.compile(
        f"""func.func @main(%x: tensor<?x?xf32>) -> tensor<?xf32> {{
          %y = ng.sum %x axes [{axis}] : tensor<?x?xf32> -> tensor<?xf32>
          return %y : tensor<?xf32>
        }}""".encode()
    )
    x = np.full((3_000_000, 2) if axis == 0 else (2, 3_000_000), 0.1, np.float32)
    # A term passes through at most 128 + 128 + 184 additions. One accumulator would be 1% off.
    np.testing.assert_allclose(model(x)[0], x.sum(axis, np.float64), rtol=440 * 2**-24)


def test_poison_does_not_reach_results():
    model, x = ng.compile(SQUARE, poison=True), sample(9)
    for _ in range(2):
        np.testing.assert_array_equal(model(x)[0], x @ x)


def test_padding_beyond_a_whole_register_is_not_read():
    model = ng.compile(
        b"""func.func @main(%x: tensor<64x8xf32>) -> tensor<34x9xf32> {
          %y = ng.sum_pool %x [1, 1] <strides = [2, 1], pad_below = [3, 0], pad_above = [1, 1]>
              : tensor<64x8xf32> -> tensor<34x9xf32>
          return %y : tensor<34x9xf32>
        }""",
        cpu="x86-64-v3",
    )
    x = np.ones((64, 8), np.float32)
    np.testing.assert_array_equal(model(x), [np.pad(x, [(3, 1), (0, 1)])[::2]])


def test_f16_on_a_processor_that_converts_it_in_software():
    model = ng.compile(
        b"""func.func @main(%x: tensor<37xf16>) -> tensor<37xf16> {
          %y = ng.multiply %x, %x : tensor<37xf16>
          return %y : tensor<37xf16>
        }""",
        cpu="x86-64",
    )
    x = np.linspace(-3, 3, 37, dtype=np.float16)
    np.testing.assert_array_equal(model(x), [x * x])


@pytest.mark.parametrize("cpu", ["native", "x86-64-v3"])
def test_bf16_tails_and_padding(cpu):
    model = ng.compile(
        b"""func.func @main(%x: tensor<?xbf16>) -> tensor<?xbf16> {
          %one = ng.constant dense<1.0> : tensor<bf16>
          %y = ng.negative %x : tensor<?xbf16>
          %z = ng.pad %y, %one below [1] above [0] interior [0]
              : (tensor<?xbf16>, tensor<bf16>) -> tensor<?xbf16>
          return %z : tensor<?xbf16>
        }""",
        cpu=cpu,
    )

    def to_bits(values):
        return (np.float32(values).view(np.uint32) >> 16).astype(np.uint16)

    x = np.arange(1, 38)
    (result,) = model(to_bits(x).view("V2"))
    np.testing.assert_array_equal(result.view(np.uint16), to_bits([1, *-x]))
