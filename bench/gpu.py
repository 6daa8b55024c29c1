"""Times ngdialect beside PyTorch on a GPU, with inputs and outputs on the device.

Each network has a PyTorch process, and all of them export and warm up at once. Then one network at
a time has the GPU, and its contenders take turns. A call is timed until the device has finished it.
The GPU kit runs this.
"""

import argparse
import fnmatch
import json
import os
import select
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import suite

PEERS = ["eager", "compile"]
PRODUCT = "ngdialect"
TOLERANCES = {"f32": 1e-4, "tf32": 2e-2}
ROUNDS, SECONDS_PER_ROUND = 3, 0.03
PROFILE_SECONDS = 0.1
WORKER_ENVIRONMENT = {
    "NG_LOG_TUNING": "1",
    "OMP_NUM_THREADS": "4",
    "OMP_WAIT_POLICY": "passive",
    "OPENBLAS_NUM_THREADS": "1",
    "TORCHINDUCTOR_COMPILE_THREADS": "1",
}


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("benchmark").add_argument
    add("--networks", nargs="+", default=[""], metavar="NAME", help="parts of their names")
    add("--batches", nargs="+", type=int, default=[1, 32], metavar="N")
    add("--peers", nargs="*", choices=PEERS, default=PEERS, help="compile takes minutes")
    add("--precision", choices=TOLERANCES, default="f32", help="for both sides")
    add("--variants", nargs="+", default=[], metavar="OPTIONS", help="also time with each of these")
    add("--profile", nargs="*", metavar="PATTERN", help='save profiles, as of "resnet*/1/*"')
    add("--prepare-seconds", type=float, default=200, help="to export, compile and warm up")


class StepError(Exception):
    """Its text ends with the cause."""


def run_tool(command: list[Any], deadline: float) -> str:
    try:
        timeout = max(deadline - time.monotonic(), 0)
        process = subprocess.run(command, capture_output=True, text=True, timeout=timeout)
    except subprocess.TimeoutExpired:
        raise StepError(f"{command[0]} ran out of time") from None
    if process.returncode:
        raise StepError(f"{command[0]} ended with status {process.returncode}\n{process.stderr}")
    return process.stdout


class Worker:
    """A process of gpu_worker.py. It ends at its first failure."""

    def __init__(self, options: argparse.Namespace) -> None:
        device = "cuda" if options.backend == "cuda" else "cpu"
        script = Path(__file__).with_name("gpu_worker.py")
        self.output = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self.process = subprocess.Popen(
            [sys.executable, "-X", "faulthandler", script, device, options.precision],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.output,
            bufsize=0,
            env=os.environ | WORKER_ENVIRONMENT,
        )

    @property
    def is_alive(self) -> bool:
        return self.process.poll() is None

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()

    def read_output(self) -> str:
        self.output.seek(0)
        return self.output.read()

    def ask(self, deadline: float, *request: Any) -> Any:
        requests, answers = self.process.stdin, self.process.stdout
        assert requests and answers
        ending = ""
        if self.is_alive:
            requests.write(json.dumps(request, default=str).encode() + b"\n")
            if not select.select([answers], [], [], max(deadline - time.monotonic(), 0))[0]:
                ending = f"{request[0]} ran out of time"
            elif line := os.fdopen(answers.fileno(), "rb", closefd=False).readline():
                return json.loads(line)
        self.stop()
        raise StepError(f"status {self.process.returncode}\n{self.read_output()[-8000:]}{ending}")


@dataclass
class Result:
    seconds: float | None = None
    # The relative L2 error against PyTorch in float64.
    error: float | None = None
    # To compile, and to load and warm up, on a busy machine.
    compile_seconds: float = 0
    start_seconds: float = 0
    failure: str | None = None


@dataclass
class Case:
    network: str
    batch: int
    folder: Path
    results: dict[str, Result]
    workers: dict[str, Worker] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.network}/{self.batch}"

    @property
    def recipe(self) -> list[Any]:
        return [*suite.BATCHED[self.network], self.batch]

    def get_ratio(self, name: str) -> float | None:
        """How many times as fast a contender is as the faster peer."""
        own = self.results[name].seconds
        peers = [each.seconds for key, each in self.results.items() if key in PEERS]
        return min(filter(None, peers)) / own if own and any(peers) else None


class Benchmark:
    """Starts to prepare at once. `measure` is for when the GPU has nothing else to do."""

    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.start = time.monotonic()
        self.deadline = self.start + options.prepare_seconds
        self.ours = [PRODUCT, *options.variants]
        self.names = [*options.peers, *self.ours]
        self.cases = [
            Case(name, batch, scratch / f"{name}-{batch}", {x: Result() for x in self.names})
            for batch in options.batches
            for name in suite.BATCHED
            if any(part in name for part in options.networks)
        ]
        self.log = (options.logs / "bench.log").open("w", buffering=1)
        self.version = ""
        self.workers: list[Worker] = []
        self.runner = self.start_worker()
        self.pool = ThreadPoolExecutor(len(self.cases) * len(self.names) + len(self.cases) + 1)
        self.preparations = [self.pool.submit(self.prepare, case) for case in self.cases]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for worker in self.workers:
            worker.process.kill()
        self.pool.shutdown()
        self.note(f"the output of our process:\n{self.runner.read_output()}")
        self.log.close()

    def start_worker(self) -> Worker:
        self.workers.append(worker := Worker(self.options))
        return worker

    def note(self, text: str) -> None:
        self.log.write(f"{time.monotonic() - self.start:6.1f} s  {text}\n")

    @contextmanager
    def attempt(self, case: Case, step: str, *names: str) -> Iterator[None]:
        """Logs a step, whose failure is that of the named contenders."""
        try:
            yield
            self.note(f"{case}: {step}")
        except StepError as failure:
            self.note(f"{case}: FAILED: {step}: {failure}")
            for name in names:
                case.results[name].failure = str(failure).strip().splitlines()[-1]

    def get_settings(self, name: str) -> dict[str, str]:
        words = f"{self.options.options} {name if name != PRODUCT else ''}".split()
        pairs = (word.partition("=") for word in words)
        return {"precision": self.options.precision} | {key: value for key, _, value in pairs}

    def get_artifact(self, case: Case, name: str) -> Path:
        return case.folder / f"{self.ours.index(name)}.ngx"

    def compile(self, case: Case, name: str) -> None:
        settings = self.get_settings(name) | {"backend": self.options.backend}
        flags = [f"--{key.replace('_', '-')}={value}" for key, value in settings.items()]
        output, start = self.get_artifact(case, name), time.monotonic()
        with self.attempt(case, f"compiled {name}", name):
            run_tool(
                ["ng-compile", case.folder / "model.onnx", "-o", output, *flags], self.deadline
            )
            case.results[name].compile_seconds = time.monotonic() - start

    def prepare(self, case: Case) -> None:
        case.folder.mkdir(parents=True)
        peer, compilations = self.start_worker(), []
        with self.attempt(case, "prepared", *self.names):
            self.version = peer.ask(self.deadline, "build", case.recipe)
            peer.ask(self.deadline, "export", case.folder)
            compilations = [self.pool.submit(self.compile, case, name) for name in self.ours]
            peer.ask(self.deadline, "compute_exactly", case.folder)
            self.warm_up(case, peer, self.options.peers, self.deadline)
        for compilation in compilations:
            compilation.result()

    def warm_up(self, case: Case, worker: Worker, names: list[str], deadline: float) -> None:
        """The peers share a process. If one ends that, the others start again in a new one."""
        for name in names:
            with self.attempt(case, f"warmed up {name}", name):
                self.add(case, name, worker, deadline, "add_peer")
            if not worker.is_alive:
                worker, others = self.start_worker(), [x for x in names if x != name]
                with self.attempt(case, "built again", *others):
                    deadline = max(deadline, self.get_deadline())
                    worker.ask(deadline, "build", case.recipe)
                    self.warm_up(case, worker, others, deadline)
                return

    def add(
        self, case: Case, name: str, worker: Worker, deadline: float, method: str, *arguments: Any
    ) -> None:
        start, result = time.monotonic(), case.results[name]
        result.error = worker.ask(deadline, method, name, case.folder, *arguments)
        result.start_seconds = time.monotonic() - start
        case.workers[name] = worker

    def get_deadline(self) -> float:
        return time.monotonic() + float(self.options.timeout)

    def load(self, case: Case) -> None:
        """Loads our variants into one process. If one ends that, the others start again."""
        for name in self.ours:
            if not case.results[name].failure:
                if not self.runner.is_alive:
                    self.runner = self.start_worker()
                arguments = self.get_artifact(case, name), self.get_settings(name).get("device", "")
                with self.attempt(case, f"loaded {name}", name):
                    self.add(
                        case, name, self.runner, self.get_deadline(), "add_artifact", *arguments
                    )
                if not self.runner.is_alive:
                    return self.load(case)

    def time(self, case: Case) -> None:
        times: dict[str, list[float]] = {name: [] for name in case.workers}
        for _ in range(ROUNDS):
            for name, worker in case.workers.items():
                if not case.results[name].failure:
                    with self.attempt(case, f"timed {name}", name):
                        request = "time", name, SECONDS_PER_ROUND
                        times[name] += worker.ask(self.get_deadline(), *request)
        for name, seconds in times.items():
            result = case.results[name]
            result.seconds = statistics.median(seconds) if seconds else None
            if name in self.ours and result.error is not None:
                tolerance = TOLERANCES[self.get_settings(name)["precision"]]
                if not result.error <= tolerance:
                    result.failure = f"the error is {result.error:.1e}"

    def profile(self, case: Case, name: str) -> None:
        label = f"{case}/{name}"
        if not any(fnmatch.fnmatch(label, each) for each in self.options.profile or ["*"]):
            return
        command = ["ng-run", self.get_artifact(case, name), "--profile"]
        command += [f"--seconds={PROFILE_SECONDS}"]
        command += [f"--input={path}" for path in sorted(case.folder.glob("input_*.npy"))]
        with self.attempt(case, f"profiled {name}"):
            text = run_tool(command, self.get_deadline())
            with (self.options.logs / "profiles.txt").open("a") as profiles:
                profiles.write(f"==== {label}\n{text}\n")

    def format_row(self, case: Case) -> str:
        cells = []
        for name, result in case.results.items():
            ratio = case.get_ratio(name) if name in self.ours else None
            cell = f"{result.seconds * 1e3:8.3f} {result.error:.0e}" if result.seconds else "failed"
            cell += f" {ratio:5.2f}x" if ratio else ""
            cells.append(f"{cell:>{self.get_width(name)}}")
        return f"{case!s:<19}" + "".join(cells)

    def get_width(self, name: str) -> int:
        return 16 if name in PEERS else max(23, len(name) + 2)

    def summarize(self) -> list[str]:
        lines = [f"PyTorch {self.version}, {self.options.precision}: ms, error and speed-up"]
        lines.append(f"{'':<19}" + "".join(f"{x:>{self.get_width(x)}}" for x in self.names))
        lines += map(self.format_row, self.cases)
        for batch in self.options.batches:
            for name in self.ours:
                ratios = [case.get_ratio(name) for case in self.cases if case.batch == batch]
                if known := list(filter(None, ratios)):
                    mean = statistics.geometric_mean(known)
                    lines.append(f"batch {batch}, {name}: {mean:.2f}x, the mean of {len(known)}")
        return lines

    def measure(self) -> tuple[list[str], bool]:
        """Returns a summary, and whether all is well."""
        for preparation in self.preparations:
            preparation.result()
        for case in self.cases:
            self.load(case)
            self.time(case)
            print(self.format_row(case), flush=True)
        results = {
            str(case): {x: asdict(y) for x, y in case.results.items()} for case in self.cases
        }
        (self.options.logs / "bench.json").write_text(json.dumps(results, indent=1))
        if self.options.profile is not None:
            (self.options.logs / "profiles.txt").write_text("")
            for case in self.cases:
                for name in filter(lambda name: case.results[name].seconds, self.ours):
                    self.profile(case, name)
        failures = [
            f"{case}, {name}: {result.failure[:150]}"
            for case in self.cases
            for name, result in case.results.items()
            if result.failure
        ]
        return failures[:12] + self.summarize(), bool(self.cases) and not failures
