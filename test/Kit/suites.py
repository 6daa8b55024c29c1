"""Runs folders of tests in a few long-lived processes, and replaces those that die."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
OUTCOMES = ("passed", "failed", "crashed", "skipped", "not run")
MAX_LISTED_FAILURES = 12
MAX_LOGGED_CHARACTERS = 6000


def abridge(text: str) -> str:
    half = MAX_LOGGED_CHARACTERS // 2
    return text if len(text) <= 2 * half else f"{text[:half]}\n[...]\n{text[-half:]}"


class Suites:
    def __init__(self, folders: list[str], options: argparse.Namespace, scratch: Path) -> None:
        self.folders, self.options, self.scratch = folders, options, scratch
        self.deadline = time.monotonic() + options.test_seconds
        self.outputs: list[str] = []

    def run_process(self, slot: int) -> bool:
        """Returns whether it got as far as a test."""
        options = self.options
        # The benchmark's exports take the longest, so they come first.
        command = ["nice", sys.executable, "-m", "pytest", "-qq", "--tb=short", "--no-summary"]
        command += ["-p", "sharing", "-p", "no:cacheprovider", "-p", "no:faulthandler"]
        command += [f"--basetemp={self.scratch / f'temporary-{slot}'}", "-k", options.keyword]
        paths = [str(ROOT / "pytest"), str(Path(__file__).parent), os.environ["PYTHONPATH"]]
        environment = os.environ | {
            "NG_KIT_RESULTS": str(self.scratch),
            "NG_KIT_TIMEOUT": str(options.timeout),
            "NG_TEST_BACKEND": options.backend,
            "NG_TEST_OPTIONS": options.options,
            "OPENBLAS_NUM_THREADS": "1",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "PYTHONPATH": os.pathsep.join(paths),
        }
        log = self.scratch / f"output-{slot}.log"
        with log.open("w") as output:
            process = subprocess.Popen(
                command + [f"test/{folder}" for folder in self.folders],
                cwd=ROOT,
                env=environment,
                stdout=output,
                stderr=output,
            )
        try:
            status = process.wait(max(self.deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            process.kill()
            status = process.wait()
        if status != 0:
            text = abridge(log.read_text(errors="replace"))
            self.outputs.append(f"==== process {process.pid}, status {status}\n{text}")
        return (self.scratch / f"{process.pid}.started").exists()

    def keep_running(self, slot: int) -> None:
        while time.monotonic() < self.deadline and not (self.scratch / "all-claimed").exists():
            if not self.run_process(slot):
                break

    def run(self) -> None:
        with ThreadPoolExecutor(self.options.jobs) as pool:
            list(pool.map(self.keep_running, range(self.options.jobs)))

    def read_results(self) -> list[dict[str, Any]]:
        listing = self.scratch / "tests.txt"
        tests = listing.read_text().splitlines() if listing.exists() else []
        results = {test: {"test": test, "outcome": "not run", "seconds": 0} for test in tests}
        for path in self.scratch.glob("*.json"):
            if text := path.read_text():
                result = json.loads(text)
                results[result["test"]] = result
        return list(results.values())

    def report(self, log: Path) -> tuple[list[str], bool]:
        """Writes the details to `log`. Returns a summary, and whether all is well."""
        results = self.read_results()
        bad = [result for result in results if result["outcome"] in ("failed", "crashed")]
        slowest = sorted(results, key=lambda result: -result["seconds"])[:20]
        parts = [f"==== {each['test']} {each['outcome']}\n{abridge(each['text'])}" for each in bad]
        parts += [*self.outputs, "==== slowest"]
        parts += [f"{each['seconds']:6.1f} s {each['test']}" for each in slowest]
        log.write_text("\n".join(parts) + "\n")

        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for result in results:
            counts[result["test"].split("/")[1]][result["outcome"]] += 1
        lines = [f"{each['outcome']}: {each['test']}" for each in bad[:MAX_LISTED_FAILURES]]
        if self.outputs and not any(each["seconds"] for each in results):
            lines += self.outputs[0].splitlines()[-5:]
        row = "{:<14}" + "{:>9}" * len(OUTCOMES)
        lines.append(row.format("tests", *OUTCOMES))
        lines += [row.format(name, *(each[x] for x in OUTCOMES)) for name, each in counts.items()]
        outcomes = {result["outcome"] for result in results}
        return lines, "passed" in outcomes and outcomes <= {"passed", "skipped"}
