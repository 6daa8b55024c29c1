"""Runs each of ONNX's node tests through ngdialect.onnx_backend."""

from pathlib import Path

import ngdialect
import pytest
from ngdialect import onnx_backend
from suite import NodeTest, load_tests


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch: pytest.MonkeyPatch, tmp_path: Path) -> None:
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def check(test: NodeTest, backend: str) -> None:
    model = onnx_backend.prepare(test.model, backend=backend, poison=True)
    for inputs, outputs in zip(test.load("input"), test.load("output"), strict=True):
        for actual, expected in zip(model.run(inputs), outputs, strict=True):
            test.assert_close(actual, expected)


@pytest.mark.parametrize("backend", ["cpu", "interpreter"])
@pytest.mark.parametrize("test", load_tests(), ids=lambda test: test.name)
def test_node(test: NodeTest, backend: str) -> None:
    if not test.has_supported_types:
        with pytest.raises(
            ngdialect.Error, match=r"not supported|unsupported|must be (a tensor|known)"
        ):
            onnx_backend.prepare(test.model, backend=backend)
        pytest.xfail("An input or output has a type that is not supported.")
    elif failure := test.expected_failure:
        kind = ngdialect.Error if failure.error else AssertionError
        with pytest.raises(kind, match=failure.error or "Mismatched elements"):
            check(test, backend)
        pytest.xfail(failure.reason)
    else:
        check(test, backend)
