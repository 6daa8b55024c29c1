"""Runs each test for this processor and, on x86, for one with half as many and narrower vectors."""

import platform

import emulation
import numpy as np
import pytest
import subject

IS_X86 = subject.BACKEND == "cpu" and platform.machine() == "x86_64"
CPUS = ["native", "x86-64-v3"] if IS_X86 else ["native"]


@pytest.fixture(params=[emulation.CPU] if emulation.RUNNER else CPUS)
def cpu(request):
    return request.param


@pytest.fixture(autouse=True)
def isolate(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with np.errstate(all="ignore"):
        yield
