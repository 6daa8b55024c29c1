"""The instructions in a product's innermost loops, for processors that need not be this one."""

import platform
import re
from pathlib import Path

import pytest
from artifact import read_artifact
from graph import sample

PRODUCT = """
func.func @main(%x: tensor<192x768xf32>) -> tensor<192x384xf32> {
  %w = ng.constant dense<"0xWEIGHTS"> : tensor<768x384xf32>
  %y = ng.dot %x, %w : (tensor<192x768xf32>, tensor<768x384xf32>) -> tensor<192x384xf32>
  return %y : tensor<192x384xf32>
}
""".replace("WEIGHTS", sample("f32", (768, 384)).tobytes().hex())


@pytest.fixture
def compile_loops(succeed):
    """Writes product.ngx, and returns the instructions of each of its innermost loops."""

    def compile_loops(*options):
        Path("product.mlir").write_text(PRODUCT)
        succeed("ng-compile", "product.mlir", "-o", "product.ngx", *options)
        Path("code.so").write_bytes(read_artifact("product.ngx").code)
        listing = succeed("llvm-objdump", "-d", "--no-show-raw-insn", "code.so")
        lines = re.findall(r"^ *(\w+): +\t(.*)$", listing, re.MULTILINE)
        positions = {int(address, 16): number for number, (address, _) in enumerate(lines)}
        loops, previous_branch = [], -1
        for number, (_, instruction) in enumerate(lines):
            if branch := re.match(r"(?:j\w+|b|b\.\w+|[ct]bn?z)\t.*0x(\w+) <", instruction):
                start = positions[int(branch[1], 16)]
                if previous_branch < start <= number:
                    loops.append([text for _, text in lines[start:number]])
                previous_branch = number
        return loops

    return compile_loops


def find(pattern, loop):
    return [instruction for instruction in loop if re.search(pattern, instruction)]


@pytest.mark.parametrize(
    ("cpu", "math", "register"),
    [("znver5", "strict", "zmm"), ("znver5", "fast", "zmm"), ("x86-64-v3", "strict", "ymm")],
)
def test_tiles_stay_in_registers(compile_loops, cpu, math, register):
    loops = compile_loops("--cpu", cpu, "--math", math)
    # A tile's loop multiplies by the broadcast elements of its rows.
    tiles = [
        loop
        for loop in loops
        if find(f"vfmadd.*%{register}", loop) and find(r"vbroadcastss\t.*\(|\{1to", loop)
    ]
    assert tiles
    has_pair_sums = any(len(find("vaddps", loop)) >= len(find("vfmadd", loop)) for loop in tiles)
    assert has_pair_sums == (math == "fast")
    for loop in tiles:
        assert not find(r"\(%rsp.*%[xyz]mm|%[xyz]mm.*\(%rsp", loop), "a vector is spilled"
        assert not find(r"vmov\w+\t%[xyz]mm", loop), "a vector is copied or stored"


def test_neon(compile_loops):
    loops = compile_loops("--cpu", "neoverse-n1")
    assert any(len(find(r"fmla\tv\d+\.4s", loop)) >= 8 for loop in loops)


def test_other_architecture_is_refused(succeed, fail, mlp):
    here = platform.machine()
    cpu, other = ("neoverse-n1", "aarch64") if here == "x86_64" else ("x86-64-v3", "x86_64")
    succeed("ng-compile", mlp, "-o", "mlp.ngx", "--cpu", cpu)
    assert f"compiled for {other}, but this machine is {here}" in fail("ng-run", "mlp.ngx")


def test_32_bit_processor_is_refused(fail, mlp):
    assert "processor 'i386'" in fail("ng-compile", mlp, "-o", "mlp.ngx", "--cpu", "i386")
