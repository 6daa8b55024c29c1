"""Keeps the table of ops, the manifest and the tests in step with the importer."""

import fnmatch
import re

import op_table
from suite import load_manifest, load_tests


def test_page_is_current() -> None:
    assert op_table.PAGE.read_text() == op_table.render(), "run test/ONNXNodes/op_table.py"


def test_each_pattern_names_a_test() -> None:
    names = [test.name for test in load_tests() if test.has_supported_types]
    patterns = [pattern for failure in load_manifest() for pattern in failure.tests]
    assert [pattern for pattern in patterns if not fnmatch.filter(names, pattern)] == []


def test_ops_without_a_passing_node_test_have_one_of_ours() -> None:
    ours = "".join(path.read_text() for path in op_table.ROOT.glob("test/ONNX/test_*.py"))
    named = set(re.findall(r'"(\w+)"', ours)) | set(re.findall(r"\.(\w+)\(", ours))
    _, passes = op_table.count_uses()
    untested = [op for op in op_table.find_supported_ops() if not passes[op]]
    assert [op for op in untested if op.rpartition(".")[2] not in named] == []
