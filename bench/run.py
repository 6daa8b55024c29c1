"""Times ngdialect beside ONNX Runtime and OpenVINO, and checks its results.

Each runtime has its own process, and they take turns in short rounds, so that a change in the
machine's speed meets all of them alike. The exit status is 1 if a model fails or is wrong.
"""

import argparse
import glob
import json
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import ngdialect
import numpy as np
import suite

FOLDER = Path(__file__).parent
PRODUCT, REFERENCE = "ngdialect", "onnxruntime"
PEERS = (REFERENCE, "openvino")
RUNTIMES = (PRODUCT, *PEERS)
TOLERANCE = 1e-4
SECONDS_PER_ROUND = 0.25
# Idle workers spin for a while, and would take cores from the runtime whose turn is next.
SECONDS_BETWEEN_TURNS = 0.1


class WorkerError(Exception):
    pass


@dataclass
class Start:
    """The seconds from the model's file to its first result."""

    load: float
    first_call: float


@dataclass
class Measurement:
    version: str
    median_seconds: float
    cold: Start
    warm: Start
    cold_peak_bytes: int
    warm_peak_bytes: int
    error: float


@dataclass
class Comparison:
    runtimes: dict[str, Measurement]

    @property
    def ratio(self) -> float:
        """How many times as fast the product is as the faster peer."""
        fastest = min(self.runtimes[peer].median_seconds for peer in PEERS if peer in self.runtimes)
        return fastest / self.runtimes[PRODUCT].median_seconds


class Worker:
    """A process of worker.py, which keeps its cache and its outputs in `scratch`."""

    def __init__(
        self, runtime: str, model: Path, inputs: Path, scratch: Path, options: argparse.Namespace
    ) -> None:
        self.runtime = runtime
        self.outputs = scratch / f"{runtime}.npz"
        python = sys.executable if runtime == PRODUCT else options.peer_python
        cache = scratch / runtime
        arguments = [
            runtime,
            model,
            inputs,
            self.outputs,
            cache,
            options.threads,
            "x86-64-v3" if options.avx2 else "native",
        ]
        arguments += sorted(model.parent.glob(f"{glob.escape(model.stem)}.*.npz"))
        self.process = subprocess.Popen(
            [python, FOLDER / "worker.py", *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            # NumPy's own pool would spin beside the runtime's.
            env=os.environ
            | {"XDG_CACHE_HOME": str(cache), "OPENBLAS_NUM_THREADS": "1"}
            | ({"ONEDNN_MAX_CPU_ISA": "AVX2"} if options.avx2 else {}),
        )
        greeting = self.receive()
        self.version = greeting.pop("version")
        self.start = Start(**greeting)
        self.times: list[float] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.kill()
        self.process.wait()

    def receive(self) -> Any:
        assert self.process.stdout
        if line := self.process.stdout.readline():
            return json.loads(line)
        raise WorkerError(f"{self.runtime} stopped with status {self.process.wait()}")

    def run_round(self) -> None:
        time.sleep(SECONDS_BETWEEN_TURNS)
        print(SECONDS_PER_ROUND, file=self.process.stdin, flush=True)
        self.times += self.receive()["times"]

    def finish(self) -> int:
        """Ends the process, and returns its peak memory."""
        assert self.process.stdin
        self.process.stdin.close()
        peak_bytes = int(self.receive()["peak_bytes"])
        self.process.wait()
        return peak_bytes


def align_detections(outputs: list[Any], reference: list[Any]) -> None:
    """Puts each image's boxes, scores and labels in the reference's order.

    Rounding decides the order of detections whose scores are nearly equal.
    """
    for start in range(0, len(outputs), 3):
        found, wanted = (np.column_stack(each[start : start + 3]) for each in (outputs, reference))
        if len(found) == len(wanted) > 0:
            nearest = np.abs(wanted[:, None] - found).sum(2).argmin(1)
            outputs[start : start + 3] = (x[nearest] for x in outputs[start : start + 3])


def get_relative_error(model: Path, outputs: Path, reference: Path) -> float:
    """The greatest relative L2 error among the outputs."""
    results, wanted = (list(np.load(path).values()) for path in (outputs, reference))
    if model.stem in suite.DETECTORS:
        align_detections(results, wanted)
    errors = []
    for actual, expected in zip(results, wanted, strict=True):
        if actual.shape != expected.shape:
            return float("inf")
        expected = expected.astype(np.float64)
        errors.append(np.linalg.norm(actual - expected) / (np.linalg.norm(expected) or 1))
    return float(np.max(errors))


def find_inputs(model: Path, scratch: Path) -> Path:
    """The .npz file beside the model, or else seeded inputs, with 1 for each dynamic size."""
    if (given := model.with_suffix(".npz")).exists():
        return given
    random = np.random.default_rng(0)
    inputs: dict[str, Any] = {}
    for name, dtype, dimensions in ngdialect.compile(model, "interpreter").inputs:
        shape = [size if isinstance(size, int) else 1 for size in dimensions]
        # A one is a valid token, mask and segment.
        values = random.standard_normal(shape) if dtype.kind == "f" else np.ones(shape)
        inputs[name] = values.astype(dtype)
    np.savez(scratch / "inputs.npz", **inputs)
    return scratch / "inputs.npz"


def compare(model: Path, options: argparse.Namespace) -> Comparison:
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        inputs = find_inputs(model, scratch)

        def start(runtime: str) -> Worker:
            time.sleep(SECONDS_BETWEEN_TURNS)
            return stack.enter_context(Worker(runtime, model, inputs, scratch, options))

        cold = {}
        for runtime in RUNTIMES:
            try:
                worker = start(runtime)
            except WorkerError as failure:
                if runtime in (PRODUCT, REFERENCE):
                    raise
                print(f"bench: {model.stem}: {failure}, and is left out", file=sys.stderr)
                continue
            cold[runtime] = worker.start, worker.finish()
        warm = {runtime: start(runtime) for runtime in cold}
        for _ in range(options.rounds):
            for worker in warm.values():
                worker.run_round()
        return Comparison(
            {
                runtime: Measurement(
                    version=worker.version,
                    median_seconds=statistics.median(worker.times),
                    cold=cold[runtime][0],
                    warm=worker.start,
                    cold_peak_bytes=cold[runtime][1],
                    warm_peak_bytes=worker.finish(),
                    error=get_relative_error(model, worker.outputs, warm[REFERENCE].outputs),
                )
                for runtime, worker in warm.items()
            }
        )


def select_models(options: argparse.Namespace) -> list[Path]:
    """The networks that the patterns match, exported if need be, and the files among them."""
    files = [Path(pattern) for pattern in options.patterns if pattern.endswith(".onnx")]
    names = [
        name
        for name in (suite.EVERYTHING if options.all else suite.NETWORKS)
        if not options.patterns or any(pattern in name for pattern in options.patterns)
    ]
    networks = [options.models / f"{name}.onnx" for name in names]
    if missing := [path.stem for path in networks if not path.exists()]:
        command = [options.peer_python, FOLDER / "networks.py", options.models, *missing]
        if subprocess.run(command, stdout=sys.stderr).returncode:
            print("bench: not all networks could be exported", file=sys.stderr)
    return networks + files


def get_cpu_name() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return str(names[0]) if names else platform.machine()


ROW = "{:<35}{:<13}{:>10}{:>7}{:>9}{:>17}{:>17}{:>13}"
HEADING = "\n".join(
    [
        ROW.format("", "", "median", "", "", "load + call, s", "load + call, s", "peak MiB"),
        ROW.format("network", "runtime", "ms", "ratio", "error", "cold", "warm", "cold, warm"),
    ]
)


def print_rows(name: str, comparison: Comparison) -> None:
    for runtime, result in comparison.runtimes.items():
        row = ROW.format(
            name if runtime == PRODUCT else "",
            runtime,
            f"{result.median_seconds * 1e3:.4g}",
            f"{comparison.ratio:.2f}x" if runtime == PRODUCT else "",
            "" if runtime == REFERENCE else f"{result.error:.1e}",
            *(f"{start.load:.3f} + {start.first_call:.3f}" for start in (result.cold, result.warm)),
            f"{result.cold_peak_bytes >> 20}, {result.warm_peak_bytes >> 20}",
        )
        print(row, flush=True)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument(
        "patterns",
        nargs="*",
        metavar="NAME",
        help="part of a network's name, or an .onnx file, with its inputs in an .npz beside it",
    )
    parser.add_argument("--all", action="store_true", help="add the networks beyond the suite")
    parser.add_argument("--avx2", action="store_true", help="hold us and OpenVINO to AVX2")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=7, help="turns that each runtime takes")
    parser.add_argument("--json", action="store_true", help="report as JSON")
    parser.add_argument("--peer-python", type=Path, required=True, help="has the peers installed")
    parser.add_argument("--models", type=Path, required=True, help="keeps the exported networks")
    options = parser.parse_args()
    if options.threads < 1 or options.rounds < 1:
        parser.error("--threads and --rounds must be at least 1")
    return options


def main() -> int:
    options = parse_options()
    models = select_models(options)
    if not models:
        sys.exit(f"bench: no network matches; with --all, there are {', '.join(suite.EVERYTHING)}")
    if not options.json:
        print(f"{get_cpu_name()}, {options.threads} threads\n\n{HEADING}", flush=True)

    comparisons: dict[Path, Comparison] = {}
    failures: dict[str, str] = {}
    for model in models:
        try:
            comparisons[model] = comparison = compare(model, options)
        except (WorkerError, ngdialect.Error) as failure:
            failures[model.stem] = str(failure)
            continue
        if not (error := comparison.runtimes[PRODUCT].error) <= TOLERANCE:
            failures[model.stem] = f"the error against {REFERENCE} is {error:.1e}"
        if not options.json:
            print_rows(model.stem, comparison)

    seeded = [options.models / f"{name}.onnx" for name in suite.SEEDED]
    ratios = [comparisons[model].ratio for model in seeded if model in comparisons]
    mean = statistics.geometric_mean(ratios) if ratios else None
    if options.json:
        networks = {
            model.stem: {"ratio": comparison.ratio, **asdict(comparison)}
            for model, comparison in comparisons.items()
        }
        report = {"cpu": get_cpu_name(), "threads": options.threads, "geometric_mean": mean}
        print(json.dumps(report | {"networks": networks, "failures": failures}, indent=2))
    elif comparisons:
        runtimes = next(iter(comparisons.values())).runtimes
        print("\n" + ", ".join(f"{name} {result.version}" for name, result in runtimes.items()))
        if mean:
            print(f"geometric mean over {len(ratios)} of {len(seeded)} networks: {mean:.2f}x")
    for name, reason in failures.items():
        print(f"bench: {name}: {reason}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
