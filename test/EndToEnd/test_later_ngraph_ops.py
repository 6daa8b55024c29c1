"""The ops of nGraph's later releases that are read as formulas."""

import json

import ngdialect as ng
import numpy as np
import pytest
from graph import assert_close, compile_text, sample

X, Y, ROW = sample("f32", (2, 3, 4)), sample("f32", (2, 3, 4), seed=1), sample("f32", (4,))
MATRIX = sample("f32", (4, 4))
SQUARES = (X * X).sum(1, keepdims=True)


def updated(ufunc, index, updates):
    result = X.copy()
    if ufunc:
        ufunc.at(result, index, updates)
    else:
        result[index] = updates
    return result


# An op, its inputs, of which lists are constants, its keys, and its outputs.
CASES = [
    ("BatchMatMulTranspose", [X, Y], {"transpose_0": True, "transpose_1": False}, [X.mT @ Y]),
    (
        "CumSum",
        [X, [-1]],
        {"exclusive": True, "reverse": True},
        [X.sum(2)[..., None] - X.cumsum(2)],
    ),
    ("DynBroadcast", [ROW, [4, 2], [1]], {}, [np.stack([ROW, ROW], 1)]),
    ("DynReshape", [X, [6, 4]], {}, [X.reshape(6, 4)]),
    ("Elu", [X], {"alpha": 0.5}, [np.where(X < 0, np.expm1(X) / 2, X)]),
    ("GRN", [X], {"bias": 2}, [X / np.sqrt(SQUARES + 2)]),
    ("GatherND", [X, [[1, -1], [0, 1]]], {}, [X[[1, 0], [2, 1]]]),
    (
        "Gemm",
        [X[0], MATRIX, ROW],
        {"alpha": 2, "beta": 3, "transA": False, "transB": True},
        [2 * X[0] @ MATRIX.T + 3 * ROW],
    ),
    ("HardSigmoid", [X], {"alpha": 0.25, "beta": 0.5}, [np.clip(X / 4 + 0.5, 0, 1)]),
    ("HardSigmoid", [X, ROW[0], ROW[1]], {}, [np.clip(X * ROW[0] + ROW[1], 0, 1)]),
    ("MatMul", [X, MATRIX], {"transpose_a": False, "transpose_b": True}, [X @ MATRIX.T]),
    ("NormalizeL2", [X, [1]], {"eps": 9, "eps_mode": 1}, [X / np.sqrt(np.maximum(SQUARES, 9))]),
    ("ScaleShift", [X, ROW, Y], {}, [X * ROW + Y]),
    ("ScatterAdd", [X, [1, 1], Y], {}, [updated(np.add, [1, 1], Y)]),
    ("ScatterND", [X, [[1, 2]], ROW[None]], {}, [updated(None, (1, 2), ROW)]),
    ("ScatterNDAdd", [X, [[1, 2]], ROW[None]], {}, [updated(np.add, (1, 2), ROW)]),
    ("Split", [X], {"axis": 2, "splits": [1, 3]}, np.split(X, [1], 2)),
    ("SquaredDifference", [X, Y], {}, [(X - Y) ** 2]),
    ("Squeeze", [X[:1], [0]], {}, [X[0]]),
    ("Stack", [X, Y], {"axis": 1}, [np.stack([X, Y], 1)]),
    ("Tile", [X, [2, 1, 3]], {}, [np.tile(X, [2, 1, 3])]),
    ("Unsqueeze", [X, [-1, 0]], {}, [X[None, ..., None]]),
]


def run(backend, op, inputs, keys, output_count=1):
    nodes = [
        {"name": f"x{position}", "shape": np.shape(value)}
        | (
            {
                "op": "Constant",
                "element_type": "int64_t",
                "value": [str(n) for n in np.ravel(value)],
            }
            if isinstance(value, list)
            else {"op": "Parameter", "element_type": "float"}
        )
        for position, value in enumerate(inputs)
    ]
    parameters = [node["name"] for node in nodes if node["op"] == "Parameter"]
    nodes.append({"name": "y", "op": op, "inputs": [node["name"] for node in nodes], **keys})
    results = [
        {"name": f"y{index}", "op": "Result", "inputs": [{"node": "y", "index": index}]}
        for index in range(output_count)
    ]
    names = [result["name"] for result in results]
    function = {"name": "f", "parameters": parameters, "result": names, "ops": nodes + results}
    model = compile_text(json.dumps([function]), backend)
    return model(*(np.asarray(value) for value in inputs if not isinstance(value, list)))


@pytest.mark.parametrize(("op", "inputs", "keys", "outputs"), CASES, ids=[c[0] for c in CASES])
def test_op(backend, op, inputs, keys, outputs):
    for actual, expected in zip(run(backend, op, inputs, keys, len(outputs)), outputs, strict=True):
        assert_close(actual, expected, scale=abs(expected).max())


@pytest.mark.parametrize(
    ("op", "inputs", "message"),
    [
        ("Squeeze", [X, [3]], "axis 3 is out of range"),
        ("Tile", [X, [2]], "one repeat count for each axis"),
        ("GatherND", [ROW, [[0, 0]]], "a static number of the axes"),
    ],
)
def test_bad_node(backend, op, inputs, message):
    with pytest.raises(ng.Error, match=message):
        run(backend, op, inputs, {})
