"""Runs networks on a GPU, in a process of its own, as gpu.py directs.

Each line of its input is a JSON array of a method of `Worker` and its arguments. It answers with a
line of JSON. A network's folder holds `model.onnx`, `input_N.npy` and the result in float64.
"""

import copy
import json
import os
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from worker import Call, time_calls

# Enough for each side to record its CUDA graphs, and replay them.
WARM_UP_CALLS = 10
# cuDNN's search would otherwise take what memory there is from the other processes.
MEMORY_SHARE = 0.12


class Worker:
    def __init__(self, device: str, precision: str) -> None:
        self.device = device
        self.calls: dict[str, Call] = {}
        torch.backends.cuda.matmul.allow_tf32 = precision == "tf32"
        torch.backends.cudnn.allow_tf32 = precision == "tf32"

    def build(self, recipe: list[Any]) -> str:
        import networks

        self.network = networks.build(*recipe)
        return str(torch.__version__)

    def export(self, folder: str) -> None:
        import exporting

        exporting.export_by_tracing(self.network, self.network.inputs, Path(folder, "model.onnx"))
        for number, array in enumerate(self.network.inputs.values()):
            np.save(Path(folder, f"input_{number}.npy"), array.numpy())

    def load_inputs(self, folder: str) -> list[Any]:
        paths = sorted(Path(folder).glob("input_*.npy"))
        return [torch.from_numpy(np.load(path)).to(self.device) for path in paths]

    def compute_exactly(self, folder: str) -> None:
        if self.device == "cuda":
            torch.cuda.set_per_process_memory_fraction(MEMORY_SHARE)
        module = copy.deepcopy(self.network.module).to(self.device, torch.float64).eval()
        inputs = [x.double() if x.is_floating_point() else x for x in self.load_inputs(folder)]
        np.save(Path(folder, "exact.npy"), module(*inputs).cpu().numpy())

    def add(self, name: str, folder: str, function: Any) -> float:
        """Warms a contender up, and returns the worst relative L2 error that it made meanwhile."""
        inputs = self.load_inputs(folder)
        exact = torch.from_numpy(np.load(Path(folder, "exact.npy"))).to(self.device)
        wait = torch.cuda.synchronize if self.device == "cuda" else lambda: None

        def call() -> Any:
            result = function(*inputs)
            wait()
            return result

        def measure_error() -> float:
            result = call()
            result = torch.from_dlpack(result[0]) if isinstance(result, list) else result
            assert result.shape == exact.shape, f"the result's shape is {result.shape}"
            return float((result.to(self.device) - exact).norm() / exact.norm())

        errors = [measure_error() for _ in range(WARM_UP_CALLS)]
        self.calls[name] = call
        return float(np.max(errors))

    def add_peer(self, name: str, folder: str) -> float:
        torch.backends.cudnn.benchmark = True
        module = self.network.module.to(self.device).eval()
        if name == "compile":
            module = torch.compile(module, mode="reduce-overhead")
        error = self.add(name, folder, module)
        torch.cuda.empty_cache()
        return error

    def add_artifact(self, name: str, folder: str, path: str, device: str) -> float:
        import ngdialect

        self.calls.pop(name, None)
        return self.add(name, folder, ngdialect.compile(path, device=device))

    def time(self, name: str, seconds: float) -> list[float]:
        return time_calls(self.calls[name], seconds)


def main() -> None:
    # Whatever a library prints must not pass for an answer.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    warnings.simplefilter("ignore")
    torch.set_grad_enabled(False)
    worker = Worker(*sys.argv[1:])
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(worker, method)(*arguments)), file=answers, flush=True)


if __name__ == "__main__":
    main()
