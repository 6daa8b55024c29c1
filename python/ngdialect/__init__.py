"""Compiles trained models to native code, and runs them on arrays of the host or a GPU."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._native import DeviceArray, Error, Model, Session, __version__, list_devices

__all__ = [
    "Device",
    "DeviceArray",
    "Error",
    "Model",
    "Session",
    "TensorInfo",
    "__version__",
    "compile",
    "list_devices",
]

_DYNAMIC = -1

type _Shape = Sequence[int | None]


class TensorInfo(NamedTuple):
    """An input or output of a model. A dynamic dimension is its name, or None if it has none."""

    name: str
    dtype: np.dtype[Any]
    shape: tuple[int | str | None, ...]


class Device(NamedTuple):
    """A device of a back end. `compile` takes its position or a part of its name as `device`."""

    backend: str
    position: int
    name: str
    kind: str
    gpu_arch: str


def compile(
    model: str | os.PathLike[str] | bytes,
    backend: str = "cpu",
    *,
    threads: int | None = None,
    input_shapes: Mapping[str, _Shape] | Mapping[int, _Shape] | None = None,
    constants: Mapping[str, ArrayLike] | Mapping[int, ArrayLike] | None = None,
    state: Mapping[str, str] | None = None,
    cpu: str = "native",
    math: str = "fast",
    cpu_kernels: str = "auto",
    gpu_arch: str = "",
    precision: str = "f32",
    gpu_kernels: str = "auto",
    device: int | str = "",
    disabled_patterns: Sequence[str] = (),
    fold_constants: bool = True,
    poison: bool = False,
) -> Model:
    """Compiles a model, or finds it in the cache, and returns it as a function.

    Args:
        model: A model's path or contents. A path that ends in `.ngx` is loaded as it is, and
            only `threads`, `device` and `poison` apply to it.
        backend: "cpu", "cuda", "opencl" or "interpreter". With a list such as "opencl,cpu", each
            op runs on the first that supports it.
        threads: How many threads a call may use. The default is one for each available CPU.
        input_shapes: Fixes the shapes of inputs, by name or position. None leaves a size dynamic.
        constants: Turns inputs into constants, by name or position, so that they fold and pack.
            They leave the signature, and positions in `input_shapes` count the inputs that remain.
        state: For each of some inputs, the output of the previous call that it takes. Both leave
            the signature, and the model is called through `start_session()`.
        cpu: The processor to compile for, as LLVM names it, such as "x86-64-v3".
        math: "fast" allows Winograd's convolution and pair sums, and "strict" does not.
        cpu_kernels: Who runs products and convolutions: "auto", "generated" or "onednn".
        gpu_arch: The GPU to compile for, such as "sm_90". The default is the device.
        precision: "f32", or "tf32" to let CUDA's products round their operands.
        gpu_kernels: Who runs them on a GPU: "auto", "generated" or "libraries".
        device: One of the back end's devices, by its number or a part of its name. The default is
            the first GPU.
        disabled_patterns: Names of the optimizer's patterns to leave out.
        fold_constants: Whether constant nodes are computed now rather than in each call.
        poison: For debugging: fills scratch memory and results with NaNs before each call.

    Raises:
        Error: If the model cannot be read, compiled or loaded.
    """
    if threads is not None and threads < 1:
        raise Error(f"threads must be at least 1, not {threads}")
    path, data = ("<bytes>", model) if isinstance(model, bytes) else (os.fspath(model), None)
    shapes = {
        str(name): [_DYNAMIC if size is None else size for size in shape]
        for name, shape in (input_shapes or {}).items()
    }
    bound = [(str(name), value) for name, value in (constants or {}).items()]
    return _native.load(
        path,
        data,
        backend,
        threads or 0,
        shapes,
        bound,
        [f"{name}={output}" for name, output in (state or {}).items()],
        cpu,
        math,
        cpu_kernels,
        gpu_arch,
        precision,
        gpu_kernels,
        str(device),
        disabled_patterns,
        fold_constants,
        poison,
    )
