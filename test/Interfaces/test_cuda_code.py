"""The PTX and cubins of the cuda back end, which need no GPU."""

import re
from pathlib import Path

import pytest
from artifact import read_artifact

UNARY = ["acos", "asin", "atan", "cos", "cosh", "erf", "exp", "log", "sin", "sinh", "tan", "tanh"]


@pytest.fixture
def compile_math(succeed):
    """Compiles every function that has no instruction, in both widths."""
    ops = [*(f"{name} %a{{0}}" for name in UNARY), "power %a{0}, %b{0}", "remainder %a{0}, %b{0}"]
    types = {width: f"tensor<3xf{width}>" for width in (32, 64)}
    lines = [
        f"ng.{op.format(width)} : ({', '.join([tensor] * op.count('%'))}) -> {tensor}"
        for width, tensor in types.items()
        for op in ops
    ]
    inputs = ", ".join(f"%{name}{width}: {types[width]}" for width in types for name in "ab")
    results = ", ".join(tensor for tensor in types.values() for _ in ops)
    body = "\n".join(f"%{number} = {line}" for number, line in enumerate(lines))
    names = ", ".join(f"%{number}" for number in range(len(lines)))
    Path("math.mlir").write_text(
        f"func.func @main({inputs}) -> ({results}) {{\n{body}\nreturn {names} : {results}\n}}"
    )

    def run(arch):
        succeed("ng-compile", "math.mlir", "-o", "math.ngx", "--backend=cuda", f"--gpu-arch={arch}")
        return read_artifact("math.ngx")

    return run


@pytest.fixture
def install_ptxas(monkeypatch, tmp_path):
    """Makes a toolkit whose only program is a shell script."""
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))

    def install(script):
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin/ptxas").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin/ptxas").chmod(0o755)

    return install


@pytest.mark.parametrize(("arch", "target"), [("sm_80", "sm_80"), ("sm_95", "sm_90")])
def test_needs_no_toolkit(compile_math, install_ptxas, arch, target):
    artifact = compile_math(arch)
    assert not artifact.get_images("cubin")
    ptx = b"".join(artifact.get_images("ptx")).decode()
    assert set(re.findall(r"\.target (\w+)", ptx)) == {target}
    assert ".extern .func" not in ptx
    assert ".ftz" not in ptx


def test_prefers_a_cubin(mlp, succeed, install_ptxas):
    install_ptxas('printf "$2" > "$4"')
    succeed("ng-compile", mlp, "-o", "mlp.ngx", "--backend=cuda", "--gpu-arch=sm_86")
    artifact = read_artifact("mlp.ngx")
    (part,) = artifact.metadata["deviceCode"]
    assert [image["format"] for image in part["images"]] == ["cubin", "ptx"]
    assert artifact.get_images("cubin") == [b"sm_86"]


def test_does_without_an_old_assembler(mlp, succeed, install_ptxas):
    install_ptxas("echo 'fatal : Unsupported .version 8.0; current version is 7.8' >&2; exit 255")
    succeed("ng-compile", mlp, "-o", "mlp.ngx", "--backend=cuda")
    assert not read_artifact("mlp.ngx").get_images("cubin")


def test_reports_a_failing_assembler(mlp, fail, install_ptxas):
    install_ptxas("echo 'out of memory' >&2; exit 1")
    assert "ptxas failed: out of memory" in fail("ng-compile", mlp, "-o", "a.ngx", "--backend=cuda")


def test_refuses_another_architecture(mlp, fail):
    message = fail("ng-compile", mlp, "-o", "mlp.ngx", "--backend=cuda", "--gpu-arch=opencl")
    assert "sm_80 or later, not 'opencl'" in message
