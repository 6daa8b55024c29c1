from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from numpy.typing import ArrayLike, NDArray

from . import TensorInfo

__version__: str

class _SupportsDLPack(Protocol):
    def __dlpack__(self) -> object: ...

type _Input = ArrayLike | _SupportsDLPack

class Error(Exception): ...

class Session:
    def __call__(self, /, *inputs: _Input, **named_inputs: _Input) -> list[NDArray[Any]]: ...
    def get_state(self) -> dict[str, NDArray[Any]]: ...
    def set_state(self, values: dict[str, _Input], /) -> None: ...
    def reset(self) -> None: ...

class Model:
    def __call__(self, /, *inputs: _Input, **named_inputs: _Input) -> list[NDArray[Any]]: ...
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
    def threads(self) -> int: ...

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
