"""A pytest plugin with which several processes share one list of tests.

A process claims a test by creating its file in the folder NG_KIT_RESULTS, and writes the outcome
there. It leaves if a failure has spoiled its device, as a fault in a CUDA kernel does for good.
"""

import faulthandler
import json
import os
import sys
import time
from pathlib import Path

import ngdialect as ng
import numpy as np
import pytest

RESULTS = Path(os.environ["NG_KIT_RESULTS"])
SECONDS_PER_TEST = float(os.environ["NG_KIT_TIMEOUT"])
PROBE = b"""func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = ng.relu %x : tensor<4xf32>
  return %y : tensor<4xf32>
}"""

reports: list[pytest.TestReport] = []


def record(name: str, test: str, outcome: str, text: str = "", seconds: float = 0) -> None:
    fields = {"test": test, "outcome": outcome, "text": text, "seconds": seconds}
    (RESULTS / f"{name}.json").write_text(json.dumps(fields))


def claim(name: str) -> bool:
    try:
        (RESULTS / f"{name}.json").touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def pytest_collectreport(report: pytest.CollectReport) -> None:
    if report.failed and claim(name := report.nodeid.replace("/", "-")):
        record(name, report.nodeid, "failed", report.longreprtext)


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    reports.append(report)


def run_test(name: str, item: pytest.Item) -> bool:
    """Returns whether it failed."""
    record(name, item.nodeid, "crashed", f"see the output of process {os.getpid()}")
    reports.clear()
    start = time.monotonic()
    item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
    failures = [report.longreprtext + report.capstderr for report in reports if report.failed]
    is_skipped = any(report.skipped for report in reports)
    outcome = "failed" if failures else "skipped" if is_skipped else "passed"
    record(name, item.nodeid, outcome, "\n".join(failures), time.monotonic() - start)
    return bool(failures)


def pytest_runtestloop(session: pytest.Session) -> bool:
    (RESULTS / "tests.txt").write_text("\n".join(item.nodeid for item in session.items))
    # Outside a test, pytest leaves this stream alone.
    log = os.dup(sys.stderr.fileno())
    faulthandler.enable(log)
    faulthandler.dump_traceback_later(SECONDS_PER_TEST, exit=True, file=log)
    probe = ng.compile(PROBE, os.environ["NG_TEST_BACKEND"])
    probe(np.ones(4, np.float32))
    for number, item in enumerate(session.items):
        if claim(str(number)):
            (RESULTS / f"{os.getpid()}.started").touch()
            faulthandler.dump_traceback_later(SECONDS_PER_TEST, exit=True, file=log)
            if run_test(str(number), item):
                probe(np.ones(4, np.float32))
    (RESULTS / "all-claimed").touch()
    # The results have the failures, so the exit status tells only of the process itself.
    session.testsfailed = 0
    return True
