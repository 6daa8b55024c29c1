"""Runs one model on one runtime, in a process of its own, as run.py directs.

It writes a line of JSON once it has its first result. For each line that it then reads, it calls
the model for that many seconds and writes the times. At the end of its input it writes its peak
memory.
"""

import argparse
import json
import re
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Inputs = dict[str, NDArray[Any]]
type Call = Callable[[], Any]

MIN_CALLS = 3


@dataclass
class Job:
    model: str
    inputs: Inputs
    threads: int
    cache: str


@dataclass
class Runtime:
    version: str
    load: Callable[[Job], Call]
    get_outputs: Callable[[Any], Sequence[NDArray[Any]]] = list


def import_ngdialect() -> Runtime:
    import ngdialect

    def load(job: Job) -> Call:
        model = ngdialect.compile(job.model, threads=job.threads)
        return partial(model, *(job.inputs[tensor.name] for tensor in model.inputs))

    return Runtime(ngdialect.__version__, load)


def import_onnxruntime() -> Runtime:
    import onnxruntime as ort

    ort.disable_telemetry_events()

    def load(job: Job) -> Call:
        options = ort.SessionOptions()
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_ALL
        options.intra_op_num_threads = job.threads
        session = ort.InferenceSession(job.model, options, providers=["CPUExecutionProvider"])
        return partial(session.run, [output.name for output in session.get_outputs()], job.inputs)

    return Runtime(ort.__version__, load)


def import_openvino() -> Runtime:
    # Without this module, OpenVINO does not report its use.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino as ov

    def load(job: Job) -> Call:
        settings = {
            "CACHE_DIR": job.cache,
            "INFERENCE_NUM_THREADS": job.threads,
            # It would pick bf16 where the CPU has it.
            "INFERENCE_PRECISION_HINT": "f32",
            "PERFORMANCE_HINT": "LATENCY",
            # It would leave out the second thread of each core, which the others use.
            "ENABLE_HYPER_THREADING": True,
        }
        request = ov.Core().compile_model(job.model, "CPU", settings).create_infer_request()
        return partial(request.infer, job.inputs, share_inputs=True, share_outputs=True)

    return Runtime(ov.__version__.partition("-")[0], load, lambda result: result.to_tuple())


RUNTIMES = {
    "ngdialect": import_ngdialect,
    "onnxruntime": import_onnxruntime,
    "openvino": import_openvino,
}


def time_calls(call: Call, seconds: float) -> list[float]:
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    # The caches and the thread pool have gone cold while the other runtimes had their turn.
    call()
    while (start := time.perf_counter()) < deadline or len(times) < MIN_CALLS:
        call()
        times.append(time.perf_counter() - start)
    return times


def get_peak_bytes() -> int:
    # getrusage would include the parent's memory from before the exec.
    return 1024 * int(re.findall(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())[0])


def reply(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runtime", choices=RUNTIMES)
    for name in ("model", "inputs", "outputs", "cache"):
        parser.add_argument(name)
    parser.add_argument("threads", type=int)
    arguments = parser.parse_args()
    runtime = RUNTIMES[arguments.runtime]()
    job = Job(arguments.model, dict(np.load(arguments.inputs)), arguments.threads, arguments.cache)

    start = time.perf_counter()
    call = runtime.load(job)
    loaded = time.perf_counter()
    result = call()
    finished = time.perf_counter()
    np.savez(arguments.outputs, *runtime.get_outputs(result))
    reply(version=runtime.version, load=loaded - start, first_call=finished - loaded)
    for line in sys.stdin:
        reply(times=time_calls(call, float(line)))
    reply(peak_bytes=get_peak_bytes())


if __name__ == "__main__":
    main()
