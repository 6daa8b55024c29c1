"""Writes the GPU kit: a folder that tests and times this build on a host without its toolchain."""

import argparse
import importlib.util
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MAX_BYTES = 50 << 20
SOURCES = ["bench", "examples", "pyproject.toml", "test/*.py", "test/*.toml", "test/Cuda"]
# oneDNN alone would take a quarter of the kit, and the plugin needs the shared MLIR.
LEFT_OUT = re.compile(r"onednn|plugin")
# The C library, what Python itself is linked with, and NVIDIA's libraries.
HOST_LIBRARIES = re.compile(r"lib(c|m|dl|pthread|rt|z|bz2|lzma|crypto|ssl|cuda|cudnn|cublas\w*)\.")
PYTEST_MODULES = ["_pytest", "iniconfig", "packaging", "pluggy", "py", "pygments", "pytest"]


def find_dependencies(binaries: list[Path]) -> dict[str, Path]:
    listing = subprocess.run(["ldd", *binaries], capture_output=True, text=True).stdout
    found = re.findall(r"^\s+(lib\S+) => (/\S+)", listing, re.MULTILINE)
    return {name: Path(path) for name, path in found if not HOST_LIBRARIES.match(name)}


def find_binaries(build: Path) -> dict[str, Path]:
    """Our own and the libraries that they need, by their paths in the kit."""
    patterns = ["bin/ng-compile", "bin/ng-opt", "bin/ng-run", "bin/ng-translate"]
    patterns += ["lib/libngdialect-*.so", "python/ngdialect/*.so"]
    own = [path for each in patterns for path in build.glob(each) if not LEFT_OUT.search(path.name)]
    needed = {f"lib/{name}": path for name, path in find_dependencies(own).items()}
    return needed | {str(path.relative_to(build)): path for path in own}


def find_sources(build: Path, conformance: Path) -> dict[str, Path]:
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard", "--", *SOURCES]
    names = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    files = {name: ROOT / name for name in names if (ROOT / name).exists()}
    files |= {str(path.relative_to(build)): path for path in build.glob("python/ngdialect/*.py")}
    for name in PYTEST_MODULES:
        module = importlib.util.find_spec(name)
        assert module and module.origin, f"{name} is not installed"
        path = Path(module.origin)
        path = path.parent if module.submodule_search_locations else path
        files[f"pytest/{path.name}"] = path
    if conformance.is_dir():
        files["conformance"] = conformance
    return files


def skip_bytecode(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    member.mode |= 0o200
    return None if member.name.endswith("__pycache__") else member


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev gpu-kit", description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=ROOT / "build-gpu-kit")
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--conformance", type=Path, required=True, help="packed if it exists")
    options = parser.parse_args()
    folder = options.folder
    folder.mkdir(parents=True, exist_ok=True)

    binaries = find_binaries(options.build)
    with tempfile.TemporaryDirectory() as scratch:
        stripped, archive = Path(scratch) / "stripped", Path(scratch) / "kit.tar"
        with tarfile.open(archive, "w", dereference=True) as tar:
            for name, path in binaries.items():
                subprocess.run(["llvm-strip", path, "-o", stripped], check=True)
                tar.add(stripped, name)
            for name, path in find_sources(options.build, options.conformance).items():
                tar.add(path, name, filter=skip_bytecode)
        subprocess.run(["zstd", "-qf5", "-T0", archive, "-o", folder / "kit.tar.zst"], check=True)
    shutil.copyfile(binaries["lib/libzstd.so.1"], folder / "libzstd.so.1")
    shutil.copy(Path(__file__).with_name("unpack.py"), folder / "run")

    size = sum((folder / name).stat().st_size for name in ("kit.tar.zst", "libzstd.so.1", "run"))
    print(f"{folder}: {size / 2**20:.1f} MiB. On the GPU's host, see `python3 run --help` in it.")
    if size > MAX_BYTES:
        sys.exit(f"gpu-kit: that is over {MAX_BYTES >> 20} MiB")


if __name__ == "__main__":
    main()
