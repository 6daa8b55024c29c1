"""The vector polynomials, on floats from all over the range."""

import math

import numpy as np
import pytest
import subject
from graph import compile_text

# Each function, and its greatest error in units of the last place.
FUNCTIONS = {
    "exp": (np.exp, 2),
    "log": (np.log, 1),
    "sigmoid": (lambda x: 1 / (1 + np.exp(-x)), 3),
    "tanh": (np.tanh, 6),
    "erf": (np.vectorize(math.erf), 8),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_accuracy(cpu, name):
    function, allowed = FUNCTIONS[name]
    patterns = np.arange(0, 2**32, 9973, dtype=np.uint64).astype(np.uint32)
    x = np.append(patterns.view(np.float32), np.float32([np.inf, -np.inf]))
    text = f"""func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {{
      %y = ng.{name} %x : tensor<?xf32>
      return %y : tensor<?xf32>
    }}"""
    actual, exact = compile_text(text, subject.BACKEND, cpu=cpu)(x)[0], function(np.float64(x))
    rounded = np.float32(exact)
    is_finite = np.isfinite(rounded)
    np.testing.assert_array_equal(actual[~is_finite], rounded[~is_finite])
    # A subnormal result may become 0.
    tiny = np.finfo(np.float32).tiny
    limits = np.where(np.abs(rounded) < tiny, tiny, allowed * np.spacing(np.abs(rounded)))
    assert np.all(np.abs(actual - exact)[is_finite] <= limits[is_finite])
