"""Runs one model on one runtime, in a process of its own, as run.py directs.

It writes a line of JSON once it has its first result. For each line that it then reads, it calls
the model for that many seconds and writes the times. At the end of its input it writes its peak
memory.

A model with inputs `past.N` is a decoder, and one call of it generates GENERATED_TOKENS greedily.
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
type Outputs = Sequence[NDArray[Any]]
type Call = Callable[[], Any]
# Prepares a call, so that timing it leaves out the arranging of its inputs.
type Binder = Callable[[Inputs], Call]
# From the next tokens to their logits, with the cache kept in between.
type Step = Callable[[NDArray[Any]], NDArray[Any]]

MIN_CALLS = 3
GENERATED_TOKENS = 20


@dataclass
class Job:
    model: str
    inputs: Inputs
    threads: int
    cache: str
    cpu: str

    @property
    def state(self) -> dict[str, str]:
        pasts = [name for name in self.inputs if name.startswith("past.")]
        return {name: name.replace("past", "present") for name in pasts}


@dataclass
class Runtime:
    version: str
    load: Callable[[Job], Binder]
    get_outputs: Callable[[Any], Outputs] = list
    # For a runtime that keeps a decoder's cache itself. Its result starts a sequence.
    load_decoder: Callable[[Job], Callable[[], Step]] | None = None


def import_ngdialect() -> Runtime:
    import ngdialect

    def load(job: Job) -> Binder:
        model = ngdialect.compile(job.model, threads=job.threads, cpu=job.cpu)
        return lambda inputs: partial(model, *(inputs[tensor.name] for tensor in model.inputs))

    def load_decoder(job: Job) -> Callable[[], Step]:
        model = ngdialect.compile(job.model, threads=job.threads, cpu=job.cpu, state=job.state)
        session = model.start_session()
        given = {tensor.name: job.inputs[tensor.name] for tensor in model.inputs}

        def start() -> Step:
            session.reset()
            return lambda ids: session(**given | {"input_ids": ids})[0]

        return start

    return Runtime(ngdialect.__version__, load, load_decoder=load_decoder)


def import_onnxruntime() -> Runtime:
    import onnxruntime as ort

    ort.disable_telemetry_events()

    def load(job: Job) -> Binder:
        options = ort.SessionOptions()
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_ALL
        options.intra_op_num_threads = job.threads
        session = ort.InferenceSession(job.model, options, providers=["CPUExecutionProvider"])
        names = [output.name for output in session.get_outputs()]
        return lambda inputs: partial(session.run, names, inputs)

    return Runtime(ort.__version__, load)


def import_openvino() -> Runtime:
    # Without this module, OpenVINO does not report its use.
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
    import openvino as ov

    def load(job: Job) -> Binder:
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
        # A shared result lies in memory that the next call writes, so it cannot be fed back.
        infer = partial(request.infer, share_inputs=True, share_outputs=not job.state)
        return lambda inputs: partial(infer, inputs)

    return Runtime(ov.__version__.partition("-")[0], load, lambda result: result.to_tuple())


RUNTIMES = {
    "ngdialect": import_ngdialect,
    "onnxruntime": import_onnxruntime,
    "openvino": import_openvino,
}


def load_decoder(runtime: Runtime, job: Job) -> Callable[[], Step]:
    if runtime.load_decoder:
        return runtime.load_decoder(job)
    bind = runtime.load(job)

    def start() -> Step:
        inputs = dict(job.inputs)

        def step(ids: NDArray[Any]) -> NDArray[Any]:
            logits, *presents = runtime.get_outputs(bind(inputs | {"input_ids": ids})())
            inputs.update(zip(job.state, presents, strict=True))
            return logits

        return step

    return start


def generate(start: Callable[[], Step], prompt: NDArray[Any]) -> Outputs:
    """The tokens that follow the prompt, and the logits that each was chosen by."""
    step, ids, logits = start(), prompt, []
    for _ in range(GENERATED_TOKENS):
        logits.append(step(ids)[:, -1].copy())
        ids = logits[-1].argmax(-1)[:, None]
    return np.argmax(logits, -1), np.array(logits)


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
    parser.add_argument("cpu", help="the processor that ngdialect compiles for")
    parser.add_argument("cases", nargs="*", help="more inputs, which are checked but not timed")
    arguments = parser.parse_args()
    runtime = RUNTIMES[arguments.runtime]()
    job = Job(
        arguments.model,
        dict(np.load(arguments.inputs)),
        arguments.threads,
        arguments.cache,
        arguments.cpu,
    )

    start = time.perf_counter()
    if job.state:
        call: Call = partial(generate, load_decoder(runtime, job), job.inputs["input_ids"])
    else:
        bind = runtime.load(job)
        call = bind(job.inputs)
    loaded = time.perf_counter()
    result = call()
    finished = time.perf_counter()
    outputs = [np.array(x) for x in (result if job.state else runtime.get_outputs(result))]
    for case in arguments.cases:
        outputs += map(np.array, runtime.get_outputs(bind(dict(np.load(case)))()))
    np.savez(arguments.outputs, *outputs)
    reply(version=runtime.version, load=loaded - start, first_call=finished - loaded)
    for line in sys.stdin:
        reply(times=time_calls(call, float(line)))
    reply(peak_bytes=get_peak_bytes())


if __name__ == "__main__":
    main()
