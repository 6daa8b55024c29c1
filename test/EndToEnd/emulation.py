"""Runs models on the AArch64 runtime under QEMU. `./dev test-arm` names the runner."""

import os
import subprocess
import tempfile
import threading
import weakref
from pathlib import Path

import ngdialect as ng
import numpy as np

RUNNER = os.environ.get("NG_ARM_RUNNER")
CPU = os.environ.get("NG_ARM_CPU", "neoverse-n1")
EMULATED_CPU = os.environ.get("QEMU_CPU", CPU)

# In the order of NgElementType. NumPy has no bf16.
DTYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "V2", "f4", "f8"]


def compile_artifact(text, folder, **options):
    source = Path(folder, "model.json" if text.startswith("[") else "model.mlir")
    source.write_text(text)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    artifact = source.with_suffix(".ngx")
    command = ["ng-compile", source, "-o", artifact, *flags]
    process = subprocess.run(command, capture_output=True, text=True)
    if process.returncode == 1:
        raise ng.Error(process.stderr)
    process.check_returncode()
    return artifact


class Model:
    """Stands in for `ng.Model`, by talking to test/Arm/Runner.cpp, which always poisons memory."""

    def __init__(
        self, text, backend="cpu", threads=1, poison=True, emulated_cpu=EMULATED_CPU, **options
    ):
        options = {"backend": backend, "cpu": CPU, "cpu_kernels": "generated"} | options
        self.lock = threading.Lock()
        with tempfile.TemporaryDirectory() as folder:
            artifact = compile_artifact(text, folder, **options)
            command = ["qemu-aarch64", "-cpu", emulated_cpu, RUNNER, artifact, str(threads)]
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            weakref.finalize(self, self.process.communicate)
            self.read_status()

    def __call__(self, *inputs):
        with self.lock:
            self.write_words(len(inputs))
            for array in map(np.asarray, inputs):
                self.write_words(DTYPES.index(array.dtype), array.ndim, *array.shape)
                self.process.stdin.write(array.tobytes())
            self.process.stdin.flush()
            self.read_status()
            outputs = [self.read_tensor() for _ in range(self.read_word())]
            self.redone_count = self.read_word()
            return outputs

    def write_words(self, *words):
        self.process.stdin.write(np.int64(words).tobytes())

    def read(self, size):
        data = self.process.stdout.read(size)
        assert len(data) == size, f"the runner ended with status {self.process.wait()}"
        return data

    def read_word(self):
        return int.from_bytes(self.read(8), "little")

    def read_status(self):
        if message := self.read(self.read_word()):
            raise ng.Error(message.decode())

    def read_tensor(self):
        dtype = DTYPES[self.read_word()]
        tensor = np.empty([self.read_word() for _ in range(self.read_word())], dtype)
        tensor.reshape(-1)[:] = np.frombuffer(self.read(tensor.nbytes), dtype)
        return tensor
