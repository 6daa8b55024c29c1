"""Compiles models for GPUs that need not be there, and has each maker's tools check the kernels.

    ./dev exec python test/Conformance/device_code.py --target sm_90 FOLDER model.onnx

A target is `spirv` (spirv-val), `sm_80` or later (ptxas), or an Intel GPU as ocloc names it, such
as `tgllp` or `dg2-g10`. A folder is the conformance data. The exit status is 1 if a model fails.
Kernels that spill registers are listed. Other options go to ng-compile, written as `--NAME=VALUE`.
"""

import argparse
import fnmatch
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import run

sys.path.append(str(Path(__file__).parents[1] / "EndToEnd"))
from artifact import read_artifact

# Neither generation has f64, and the runtime would describe them like this.
INTEL_ARCHS = {
    "tgllp": "opencl,units=6,subgroup=8,shared=65536,f64=0",
    "dg2": "opencl,units=32,subgroup=8,shared=65536,f64=0",
}


class ToolError(Exception):
    pass


def call(*command: str | Path) -> str:
    process = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if process.returncode != 0:
        raise ToolError(f"{command[0]} ended with {process.returncode}: {process.stdout.strip()}")
    return process.stdout


def assemble(ptx: Path, target: str) -> list[tuple[str, str]]:
    """Returns each kernel that spills, and how much."""
    if symbols := re.findall(r"\.extern \.func.*", ptx.read_text()):
        raise ToolError(f"undefined: {symbols}")
    report = call("ptxas", "--verbose", "--gpu-name", target, "-o", ptx.with_suffix(".cubin"), ptx)
    return re.findall(r"properties for (\w+)\n.* ([1-9]\d* bytes) spill stores", report)


def build_for_intel(spirv: Path, target: str) -> list[tuple[str, str]]:
    arguments = ["-spirv_input", "-file", spirv, "-device", target, "-out_dir", spirv.parent]
    report = call("ocloc", "compile", *arguments)
    return [
        (kernel, f"{count} registers")
        for kernel, count in re.findall(r"kernel (\w+) .*spilled around (\d+)", report)
    ]


def check(model: Path, target: str, options: list[str], scratch: Path) -> Iterator[str]:
    """Yields a line for each kernel that spills."""
    is_cuda = target.startswith("sm_")
    arch = target if is_cuda else INTEL_ARCHS.get(target.split("-")[0], "opencl")
    path, code = scratch / "model.ngx", scratch / "kernels"
    backend = "cuda" if is_cuda else "opencl"
    call("ng-compile", model, "-o", path, "--backend", backend, "--gpu-arch", arch, *options)
    artifact = read_artifact(path)
    steps = {
        step["description"].get("kernel"): f"{step['name']}, {step['kind']}"
        for step in artifact.metadata["steps"]
    }
    for image in artifact.get_images("ptx" if is_cuda else "spirv"):
        code.write_bytes(image)
        if is_cuda:
            spills = assemble(code, target)
        else:
            call("spirv-val", code)
            spills = [] if target == "spirv" else build_for_intel(code, target)
        yield from (f"{amount} in {kernel} ({steps.get(kernel)})" for kernel, amount in spills)


def find_models(path: Path, scratch: Path) -> Iterator[tuple[str, Path, list[str]]]:
    """Yields the name, the file and the compiler's options of each."""
    if not path.is_dir():
        yield path.name, path, []
        return
    # Folding would leave no kernel of a graph whose operands are constants.
    yield from ((case.name, case.model, ["--no-fold-constants"]) for case in run.find_graphs(path))
    yield from ((case.name, case.model, []) for case in run.find_zoo_models(path, scratch))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("paths", nargs="+", type=Path, metavar="MODEL|FOLDER")
    parser.add_argument("--target", action="append", required=True)
    parser.add_argument("--filter", default="", help="a part of the models' names, with wildcards")
    arguments, options = parser.parse_known_args()

    passed = failed = spilled = 0
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        models = [model for path in arguments.paths for model in find_models(path, scratch)]
        for name, model, own_options in models:
            if not fnmatch.fnmatch(name, f"*{arguments.filter}*"):
                continue
            for target in arguments.target:
                try:
                    for spill in check(model, target, own_options + options, scratch):
                        print(f"SPILLED {name} ({target}): {spill}", flush=True)
                        spilled += 1
                    passed += 1
                except ToolError as error:
                    print(f"FAILED {name} ({target}): {error}", flush=True)
                    failed += 1
    print(f"{passed} passed, {failed} failed, {spilled} kernels spill")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
