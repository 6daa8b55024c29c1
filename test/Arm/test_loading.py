"""What the AArch64 runtime refuses, and how it says so."""

import emulation
import ngdialect as ng
import numpy as np
import pytest
from graph import whole_numbers

SQUARE = """
!matrix = tensor<65x65xf32>
func.func @main(%x: !matrix) -> !matrix {
  %y = ng.dot %x, %x : (!matrix, !matrix) -> !matrix
  return %y : !matrix
}
"""


@pytest.mark.parametrize(
    ("cpu", "emulated_cpu"),
    [("cortex-a53", "cortex-a53"), ("cortex-a53", "neoverse-n1"), ("neoverse-v2", "max")],
)
def test_processor_with_all_features(cpu, emulated_cpu):
    x = whole_numbers((65, 65))
    model = emulation.Model(SQUARE, cpu=cpu, emulated_cpu=emulated_cpu)
    np.testing.assert_array_equal(model(x)[0], x @ x)


@pytest.mark.parametrize(
    ("cpu", "emulated_cpu", "message"),
    [
        ("neoverse-n1", "cortex-a53", "with dotprod, fullfp16, lse, rcpc, rdm, which this one"),
        ("neoverse-v2", "neoverse-n1", "with bf16, .*i8mm, sve, sve2, which this one lacks"),
        ("x86-64-v3", "max", "compiled for x86_64, but this machine is aarch64"),
    ],
)
def test_other_processor(cpu, emulated_cpu, message):
    with pytest.raises(ng.Error, match=message):
        emulation.Model(SQUARE, cpu=cpu, emulated_cpu=emulated_cpu)


def test_missing_library():
    with pytest.raises(ng.Error, match=r"cannot load .*libngdialect-onednn\.so"):
        emulation.Model(SQUARE, cpu_kernels="onednn")
