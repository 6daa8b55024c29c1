#!/usr/bin/env python3
"""The kit's `run`: unpacks it to a temporary folder, and runs main.py with its libraries."""

import ctypes
import importlib.util
import io
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

KIT = Path(__file__).resolve().parent


def decompress(packed: bytes) -> bytes:
    zstd = ctypes.CDLL(str(KIT / "libzstd.so.1"))
    zstd.ZSTD_getFrameContentSize.restype = zstd.ZSTD_decompress.restype = ctypes.c_ssize_t
    packed_size = ctypes.c_size_t(len(packed))
    size = zstd.ZSTD_getFrameContentSize(packed, packed_size)
    plain = ctypes.create_string_buffer(max(size, 1))
    if zstd.ZSTD_decompress(plain, ctypes.c_size_t(len(plain)), packed, packed_size) != len(plain):
        sys.exit("gpu-kit: kit.tar.zst is damaged")
    return plain.raw


def find_nvidia_libraries() -> list[Path]:
    """The folders of cuDNN, cuBLAS and what they need, in the wheels that PyTorch depends on."""
    wheels = importlib.util.find_spec("nvidia")
    roots = (wheels and wheels.submodule_search_locations) or []
    return [folder for root in roots for folder in sorted(Path(root).glob("*/lib"))]


def prepend(variable: str, *folders: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [*map(str, folders), os.getenv(variable)]))


def main() -> int:
    with tempfile.TemporaryDirectory(prefix="ngdialect-kit-") as name:
        root = Path(name)
        archive = io.BytesIO(decompress((KIT / "kit.tar.zst").read_bytes()))
        with archive, tarfile.open(fileobj=archive) as tar:
            tar.extractall(root, filter="data")
        # A process has one libstdc++. Ours is the newer, so PyTorch has to load that too.
        prepend("LD_LIBRARY_PATH", root / "lib", *find_nvidia_libraries())
        os.environ.setdefault("PATH", os.defpath)
        prepend("PATH", root / "bin")
        prepend("PYTHONPATH", root / "python", root / "bench")
        os.environ["XDG_CACHE_HOME"] = str(root / "cache")
        if (root / "conformance").is_dir():
            os.environ["NG_CONFORMANCE_DATA"] = str(root / "conformance")
        return subprocess.call([sys.executable, "-u", root / "test/Kit/main.py", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
