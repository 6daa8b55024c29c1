"""Runs each conformance case's host program against the driver's double, and checks no result.

LD_LIBRARY_PATH=build/lib/doubles ./dev exec python test/Cuda/host_paths.py FOLDER
"""

import argparse
import fnmatch
import os
import sys
import tempfile
from pathlib import Path

import driver
import ngdialect as ng

sys.path.append(str(Path(__file__).parents[1] / "Conformance"))
from run import find_graphs, find_zoo_models


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds ops/ and zoo/")
    parser.add_argument("--filter", default="", help="a part of the cases' names, with wildcards")
    parser.add_argument("--gpu-kernels", default="auto")
    arguments = parser.parse_args()
    if not driver.IS_DOUBLE:
        parser.error("LD_LIBRARY_PATH does not lead to the driver's double")

    passed = failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        cases = [*find_graphs(arguments.folder), *find_zoo_models(arguments.folder, Path(scratch))]
        for case in cases:
            if not fnmatch.fnmatch(case.name, f"*{arguments.filter}*"):
                continue
            violations = driver.count("violations")
            try:
                model = ng.compile(case.model, "cuda", gpu_kernels=arguments.gpu_kernels)
                inputs = case.make_inputs()
                # The first is launched, the second recorded, and the third only replayed.
                for _ in range(3):
                    model(*inputs)
                del model
                assert driver.count("violations") == violations, "the double saw a rule broken"
                passed += 1
            except (AssertionError, ng.Error) as error:
                print(f"FAILED {case.name}: {error}", flush=True)
                failed += 1
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
