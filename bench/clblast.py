"""Times the opencl back end's matrix product beside CLBlast's, on the same device.

    ./dev exec python bench/clblast.py [--library /path/to/libclblast.so]

On both sides a call uploads two square f32 matrices, multiplies them and downloads the result.
"""

import argparse
import ctypes
import statistics
import time
from collections.abc import Callable
from ctypes import byref, c_float, c_size_t, c_uint, c_uint64, c_void_p

import ngdialect as ng
import numpy as np
from numpy.typing import NDArray

type Matrix = NDArray[np.float32]

ALL_DEVICES, DEVICE_NAME, READ_WRITE = c_uint64(0xFFFFFFFF), 0x102B, c_uint64(1)
ROW_MAJOR, NOT_TRANSPOSED = 101, 111
ZERO = c_size_t(0)


def check(status: int, action: str) -> None:
    if status != 0:
        raise RuntimeError(f"{action} failed with status {status}")


class CLBlast:
    def __init__(self, library: str, device_name: str) -> None:
        self.opencl = ctypes.CDLL("libOpenCL.so.1")
        self.blas = ctypes.CDLL(library)
        device = self.find_device(device_name)
        self.context = self.create("clCreateContext", None, 1, byref(device), None, None)
        self.queue = self.create("clCreateCommandQueueWithProperties", self.context, device, None)

    def call(self, name: str, *arguments: object) -> None:
        check(getattr(self.opencl, name)(*arguments), name)

    def create(self, name: str, *arguments: object) -> c_void_p:
        function, status = getattr(self.opencl, name), ctypes.c_int()
        function.restype = c_void_p
        handle = c_void_p(function(*arguments, byref(status)))
        check(status.value, name)
        return handle

    def list_handles(self, name: str, *arguments: object) -> list[c_void_p]:
        """A platform without devices gives an error, and here an empty list."""
        handles, count = (c_void_p * 64)(), c_uint()
        getattr(self.opencl, name)(*arguments, len(handles), handles, byref(count))
        return [c_void_p(handle) for handle in handles[: count.value]]

    def find_device(self, name: str) -> c_void_p:
        text = ctypes.create_string_buffer(1024)
        for platform in self.list_handles("clGetPlatformIDs"):
            for device in self.list_handles("clGetDeviceIDs", platform, ALL_DEVICES):
                self.call("clGetDeviceInfo", device, DEVICE_NAME, c_size_t(len(text)), text, None)
                if text.value.decode().rstrip() == name:
                    return device
        raise RuntimeError(f"there is no OpenCL device '{name}'")

    def prepare(self, a: Matrix, b: Matrix) -> Callable[[], Matrix]:
        size, byte_count = c_size_t(len(a)), c_size_t(a.nbytes)
        left, right, result = (
            self.create("clCreateBuffer", self.context, READ_WRITE, byte_count, None)
            for _ in range(3)
        )

        def copy(name: str, buffer: c_void_p, array: Matrix, waits: bool) -> None:
            data = c_void_p(array.ctypes.data)
            self.call(name, self.queue, buffer, waits, ZERO, byte_count, data, 0, None, None)

        def multiply() -> Matrix:
            copy("clEnqueueWriteBuffer", left, a, waits=False)
            copy("clEnqueueWriteBuffer", right, b, waits=False)
            status = self.blas.CLBlastSgemm(
                *(ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, size, size, size),
                *(c_float(1), left, ZERO, size, right, ZERO, size),
                *(c_float(0), result, ZERO, size, byref(self.queue), None),
            )
            check(status, "CLBlastSgemm")
            product = np.empty_like(a)
            copy("clEnqueueReadBuffer", result, product, waits=True)
            return product

        return multiply


def compile_product(size: int, device: str) -> ng.Model:
    matrix = f"tensor<{size}x{size}xf32>"
    text = f"""func.func @main(%a: {matrix}, %b: {matrix}) -> {matrix} {{
      %c = ng.dot %a, %b : ({matrix}, {matrix}) -> {matrix}
      return %c : {matrix}
    }}"""
    return ng.compile(text.encode(), "opencl", device=device)


def compare(size: int, arguments: argparse.Namespace) -> None:
    a, b = np.random.default_rng(size).uniform(-1, 1, (2, size, size)).astype(np.float32)
    model = compile_product(size, arguments.device)
    assert model.device
    sides = [lambda: model(a, b)[0], CLBlast(arguments.library, model.device).prepare(a, b)]
    for side in sides:
        np.testing.assert_allclose(side(), a.astype(np.float64) @ b, 0, 1e-5 * size**0.5)
    # They take turns, so that a change in the machine's speed meets both alike.
    times: list[list[float]] = [[], []]
    for _ in range(arguments.rounds):
        for side, seconds in zip(sides, times, strict=True):
            start = time.perf_counter()
            side()
            seconds.append(time.perf_counter() - start)
    ours, theirs = (2e-9 * size**3 / statistics.median(seconds) for seconds in times)
    print(
        f"| {model.device} | {size} | {ours:.1f} | {theirs:.1f} | {ours / theirs:.2f} |", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--library", default="libclblast.so.1")
    parser.add_argument("--device", default="", help="a number, or a part of a name")
    parser.add_argument("--sizes", type=int, nargs="+", default=[256, 512, 1024])
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    print(
        "| Device | Size | ngdialect, GFLOP/s | CLBlast, GFLOP/s | Ratio |"
        + "\n"
        + "| --- " * 5
        + "|"
    )
    for size in arguments.sizes:
        compare(size, arguments)


if __name__ == "__main__":
    main()
