"""Checks ngdialect against graphs and outputs that were recorded from nGraph v0.13.0.

The data is not part of the project. Its folder holds `ops/`, with a graph, its inputs and its
outputs in each case, and `zoo/`, with whole models, recipes for their inputs and samples of their
outputs. Run this as `./dev exec python test/Conformance/run.py FOLDER`.
"""

import argparse
import fnmatch
import gzip
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import ngdialect as ng
import numpy as np

BACKENDS = ["cpu", "interpreter"]

# An element of a graph's output may differ by this much of itself, plus this much of the output's
# largest finite element. That is about eight roundings: terms may be summed in another order.
GRAPH_TOLERANCES = {np.dtype(np.float32): 1e-6, np.dtype(np.float64): 2e-15}

# In these graphs large terms cancel, so rounding errors are relative to the sum of the terms. The
# exact gradients of the second are zero, and what was recorded is noise.
CANCELLING_GRAPHS = ("kahan_sum_", "batch_norm_bprop_n4c3h2w2")

# A model's sample may differ by this much of the output's largest sample. The recordings' own
# rounding noise reaches 8.7e-6.
ZOO_TOLERANCE = 2e-5

type Arrays = list[np.ndarray]


@dataclass
class Case:
    name: str
    model: Path
    make_inputs: Callable[[], Arrays]
    # Raises AssertionError unless the outputs are right. None if the case is only compiled.
    check: Callable[[Arrays], None] | None


def load_numbered(folder: Path, stem: str) -> Arrays:
    count = len(list(folder.glob(f"{stem}_*.npy")))
    return [np.load(folder / f"{stem}_{number}.npy") for number in range(count)]


def check_graph(folder: Path, outputs: Arrays) -> None:
    for actual, expected in zip(outputs, load_numbered(folder, "output"), strict=True):
        tolerance = GRAPH_TOLERANCES.get(expected.dtype)
        if tolerance is None:
            np.testing.assert_array_equal(actual, expected, strict=True)
            continue
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
        if folder.name.startswith(CANCELLING_GRAPHS):
            scale = sum(np.abs(terms).sum() for terms in load_numbered(folder, "input"))
        np.testing.assert_allclose(actual, expected, tolerance, tolerance * scale, strict=True)


def find_graphs(root: Path) -> Iterator[Case]:
    for model in sorted(root.glob("ops/*/model.*")):
        folder = model.parent
        inputs = partial(load_numbered, folder, "input")
        yield Case(f"ops/{folder.name}", model, inputs, partial(check_graph, folder))


def make_zoo_inputs(description: dict) -> Arrays:
    """Draws each input from SplitMix64, as the recording did."""
    inputs = []
    for position, entry in enumerate(description["inputs"]):
        z = np.arange(np.prod(entry["shape"], dtype=int), dtype=np.uint64)
        z += np.uint64((position << 32) + 0x9E3779B97F4A7C15)
        z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9
        z = (z ^ (z >> 27)) * 0x94D049BB133111EB
        z ^= z >> 31
        values = entry["lo"] + (entry["hi"] - entry["lo"]) * (z >> 40).astype(np.float64) / 2**24
        inputs.append(values.astype(np.float32).reshape(entry["shape"]))
    return inputs


def check_zoo_model(folder: Path, description: dict, outputs: Arrays) -> None:
    samples = np.load(folder / "expected.npy")
    for actual, entry in zip(outputs, description["outputs"], strict=True):
        np.testing.assert_equal(list(actual.shape), entry["shape"])
        expected = samples[entry["offset"] :][: entry["count"]]
        sampled = actual.ravel()[:: entry["stride"]][: entry["count"]]
        tolerance = ZOO_TOLERANCE * np.abs(expected).max(initial=0)
        np.testing.assert_allclose(sampled, expected, 0, tolerance, strict=True)


def find_zoo_models(root: Path, scratch: Path) -> Iterator[Case]:
    for entry in json.loads((root / "zoo/manifest.json").read_text())["models"]:
        folder = root / "zoo" / entry["name"]
        description = json.loads((folder / "case.json").read_text())
        model = scratch / f"{folder.name}.json"
        model.write_bytes(gzip.decompress((folder / description["model"]).read_bytes()))
        yield Case(
            f"zoo/{folder.name}",
            model,
            partial(make_zoo_inputs, description),
            partial(check_zoo_model, folder, description) if entry["check"] == "values" else None,
        )


def run(case: Case, model: Path, backend: str, **options: object) -> None:
    compiled = ng.compile(model, backend, **options)
    if case.check:
        case.check(compiled(*case.make_inputs()))


def translate(source: Path, target: Path) -> Path:
    process = subprocess.run(["ng-translate", source, "-o", target], capture_output=True, text=True)
    if process.returncode != 0:
        raise ng.Error(process.stderr)
    return target


def run_round_trip(case: Case, backend: str, scratch: Path) -> None:
    text = translate(case.model, scratch / "copy.mlir")
    run(case, translate(text, scratch / f"copy{case.model.suffix}"), backend)


def list_checks(
    case: Case, backends: list[str], scratch: Path
) -> Iterator[tuple[str, Callable[[], None]]]:
    is_graph = case.name.startswith("ops/")
    for backend in backends:
        yield backend, partial(run, case, case.model, backend)
        if is_graph:
            yield (
                f"{backend}, unfolded",
                partial(run, case, case.model, backend, fold_constants=False),
            )
    # A round trip tests the formats, so one back end is enough.
    if is_graph:
        yield f"{backends[-1]}, round trip", partial(run_round_trip, case, backends[-1], scratch)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder that holds ops/ and zoo/")
    parser.add_argument("--backend", action="append", help=f"default: {' and '.join(BACKENDS)}")
    parser.add_argument("--filter", default="", help="a part of the cases' names, with wildcards")
    arguments = parser.parse_args()
    if not (arguments.folder / "zoo/manifest.json").is_file():
        parser.error(f"{arguments.folder} does not hold the conformance data")

    passed = failed = 0
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # Thousands of artifacts would push the user's own out of the cache.
        os.environ["XDG_CACHE_HOME"] = str(scratch)
        cases = [*find_graphs(arguments.folder), *find_zoo_models(arguments.folder, scratch)]
        cases = [case for case in cases if fnmatch.fnmatch(case.name, f"*{arguments.filter}*")]
        for case in cases:
            for label, check in list_checks(case, arguments.backend or BACKENDS, scratch):
                try:
                    check()
                    passed += 1
                except (AssertionError, ValueError, ng.Error) as error:
                    print(f"FAILED {case.name} ({label}): {str(error).strip()}", flush=True)
                    failed += 1
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
