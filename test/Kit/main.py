"""Runs ngdialect's tests on this host's GPU, and times its benchmark networks beside PyTorch.

It goes on past failures, crashes and hangs, and ends with a summary. The exit status is 1 if
anything failed. The networks need PyTorch, torchvision, Transformers and ONNX.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import gpu
from suites import Suites

BENCH = "bench"
# Conformance has the longest tests, so it starts first.
STAGES = ["Conformance", "Cuda", "EndToEnd", "Kernels", "Random", BENCH]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    add = parser.add_argument
    add("stages", nargs="*", metavar="STAGE", help=f"default: {' '.join(STAGES)}")
    add("--logs", type=Path, default=Path("logs"), help="the folder for the full results")
    add("--backend", default="cuda")
    add("--options", default="", help='for all that is compiled, as in "math=strict device=1"')
    add("-k", dest="keyword", default="", help="selects tests, as it does for pytest")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="processes that run tests")
    add("--timeout", type=float, default=40, help="seconds for one test, or to load one network")
    add("--test-seconds", type=float, default=150, help="seconds for all tests together")
    gpu.add_options(parser)
    options = parser.parse_args()
    if options.backend == "cpu":
        # The kit has no oneDNN.
        options.options += " cpu_kernels=generated"
    if not options.stages:
        lacks = {
            "Conformance": "NG_CONFORMANCE_DATA" not in os.environ,
            "Cuda": options.backend != "cuda",
        }
        options.stages = [stage for stage in STAGES if not lacks.get(stage)]
    return options


def describe_gpu() -> str:
    if not shutil.which("nvidia-smi"):
        return "no NVIDIA GPU"
    command = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def main() -> int:
    options = parse_options()
    options.logs.mkdir(parents=True, exist_ok=True)
    start = time.monotonic()
    summary: list[str] = []
    is_well = True

    def finish(stage: str, lines: list[str], passed: bool) -> None:
        nonlocal is_well
        is_well &= passed
        summary.extend([*lines, f"{stage} ended at {time.monotonic() - start:.0f} s", ""])
        (options.logs / "summary.txt").write_text("\n".join(summary))

    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        # The networks are exported and compiled during the tests, and timed after them.
        bench = None
        if BENCH in options.stages:
            bench = stack.enter_context(gpu.Benchmark(options, scratch / "networks"))
        summary.append(f"{options.backend} {options.options}; {describe_gpu()}\n")
        if folders := [stage for stage in options.stages if stage != BENCH]:
            suites = Suites(folders, options, scratch)
            suites.run()
            finish("the tests", *suites.report(options.logs / "tests.log"))
            print(f"the tests have {'passed' if is_well else 'failed'}")
        if bench:
            finish("the benchmark", *bench.measure())
    print("\n" + "\n".join(summary))
    return 0 if is_well else 1


if __name__ == "__main__":
    sys.exit(main())
