"""ONNX's own node tests, from the installed package, and which of them are expected to fail."""

import fnmatch
import functools
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, numpy_helper
from onnx.backend.test.loader import load_model_tests

_PLAIN_TYPES = {
    getattr(TensorProto, name)
    for name in ["BOOL", "FLOAT16", "FLOAT", "DOUBLE"]
    + [f"{sign}INT{bits}" for sign in ["", "U"] for bits in [8, 16, 32, 64]]
}


@dataclass(frozen=True)
class ExpectedFailure:
    """An entry of expected_failures.toml."""

    tests: list[str]
    reason: str
    error: str | None = None


@functools.cache
def load_manifest() -> list[ExpectedFailure]:
    text = Path(__file__).with_name("expected_failures.toml").read_text()
    return [ExpectedFailure(**entry) for entry in tomllib.loads(text)["failure"]]


@dataclass(frozen=True)
class NodeTest:
    name: str
    folder: Path
    rtol: float
    atol: float

    @functools.cached_property
    def model(self) -> onnx.ModelProto:
        return onnx.load(self.folder / "model.onnx")

    @property
    def element_types(self) -> set[int]:
        """Those of the inputs and outputs. What is no tensor counts as UNDEFINED."""
        graph = self.model.graph
        return {info.type.tensor_type.elem_type for info in [*graph.input, *graph.output]}

    @property
    def is_plain(self) -> bool:
        """Whether the inputs and outputs are all tensors of NumPy's own numeric types."""
        return self.element_types <= _PLAIN_TYPES

    @property
    def has_supported_types(self) -> bool:
        return self.element_types <= _PLAIN_TYPES | {TensorProto.BFLOAT16}

    @property
    def expected_failure(self) -> ExpectedFailure | None:
        for failure in load_manifest():
            if any(fnmatch.fnmatchcase(self.name, pattern) for pattern in failure.tests):
                return failure
        return None

    def load(self, role: str) -> list[list[NDArray[Any]]]:
        """The "input" or "output" arrays of each data set."""
        return [
            [
                numpy_helper.to_array(onnx.load_tensor(folder / f"{role}_{position}.pb"))
                for position in range(len(list(folder.glob(f"{role}_*.pb"))))
            ]
            for folder in sorted(self.folder.glob("test_data_set_*"))
        ]

    def assert_close(self, actual: NDArray[Any], expected: NDArray[Any]) -> None:
        """Compares within the suite's own tolerances, and integers exactly."""
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
        if expected.dtype.kind in "biu":
            np.testing.assert_array_equal(actual, expected)
        else:
            np.testing.assert_allclose(
                np.float64(actual), np.float64(expected), self.rtol, self.atol
            )


@functools.cache
def load_tests() -> list[NodeTest]:
    return [
        NodeTest(case.name.removeprefix("test_"), Path(str(case.model_dir)), case.rtol, case.atol)
        for case in sorted(load_model_tests(kind="node"), key=lambda case: case.name)
    ]
