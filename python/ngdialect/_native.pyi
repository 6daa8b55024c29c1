from collections.abc import Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import Device, TensorInfo

__version__: str

class _SupportsDLPack(Protocol):
    def __dlpack__(self) -> object: ...

type _Input = ArrayLike | _SupportsDLPack

# NumPy arrays or, if an input is on the GPU, torch tensors or DeviceArrays.
type _Results = list[NDArray[Any] | Any]

class Error(Exception): ...

class DeviceArray:
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    def numpy(self) -> NDArray[Any]: ...
    def __dlpack_device__(self) -> tuple[int, int]: ...
    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object: ...

class Session:
    stream: int | None
    def __call__(self, /, *inputs: _Input, **named_inputs: _Input) -> _Results: ...
    def get_state(self) -> dict[str, NDArray[Any]]: ...
    def set_state(self, values: dict[str, _Input], /) -> None: ...
    def reset(self) -> None: ...

class Model:
    def __call__(self, /, *inputs: _Input, **named_inputs: _Input) -> _Results: ...
    def start_session(self) -> Session: ...
    @property
    def metadata(self) -> dict[str, str]: ...
    @property
    def states(self) -> list[TensorInfo]: ...
    @property
    def inputs(self) -> list[TensorInfo]: ...
    @property
    def outputs(self) -> list[TensorInfo]: ...
    @property
    def backend(self) -> str: ...
    @property
    def device(self) -> str | None: ...
    @property
    def threads(self) -> int: ...

def list_devices() -> list[Device]: ...
def load(
    path: str,
    data: bytes | None,
    backend: str,
    threads: int,
    input_shapes: Mapping[str, Sequence[int]],
    constants: Sequence[tuple[str, _Input]],
    states: Sequence[str],
    cpu: str,
    math: str,
    cpu_kernels: str,
    gpu_arch: str,
    precision: str,
    gpu_kernels: str,
    device: str,
    disabled_patterns: Sequence[str],
    fold_constants: bool,
    poison: bool,
) -> Model: ...
