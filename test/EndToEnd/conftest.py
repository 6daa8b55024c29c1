"""Runs each test on the chosen back ends, each of which has a manifest in expected_failures/."""

import functools
import subprocess
import tomllib
from pathlib import Path

import numpy as np
import pytest
import subject
from artifact import read_artifact
from graph import Graph

FOLDER = Path(__file__).parent


def pytest_addoption(parser):
    parser.addoption("--backend", action="append", help="see subject.py")
    parser.addoption("--manifest", type=Path, help="for a back end that has none here")


@functools.cache
def read_manifest(backend, path):
    return tomllib.loads((path or FOLDER / f"expected_failures/{backend}.toml").read_text())


def pytest_generate_tests(metafunc):
    default = [subject.BACKEND] if subject.CHOSEN_BACKEND else ["cpu", "interpreter"]
    metafunc.parametrize("backend", metafunc.config.getoption("backend") or default)


def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.path.parent != FOLDER:
            continue
        backend = item.callspec.params["backend"]
        others = "-".join(part for part in item.callspec.id.split("-") if part != backend)
        name = f"{item.path.name}::{item.originalname}" + (f"[{others}]" if others else "")
        if reason := read_manifest(backend, config.getoption("manifest")).get(name):
            item.add_marker(pytest.mark.xfail(reason=reason, strict=True))


@pytest.fixture(autouse=True)
def isolate(monkeypatch, tmp_path):
    """Compiles afresh, and lets the expected values overflow and divide by zero on purpose."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with np.errstate(all="ignore"):
        yield


@pytest.fixture(autouse=True)
def validate_spirv(tmp_path):
    """One driver may accept what another would not."""
    yield
    for path in tmp_path.glob("ngdialect/*.ngx"):
        for image in read_artifact(path).get_images("spirv"):
            subprocess.run(["spirv-val", "-"], input=image, check=True)


@pytest.fixture
def graph(backend):
    return Graph(backend)


@pytest.fixture(params=["static", "dynamic"])
def any_graph(request, backend):
    """A graph with static shapes, and then one whose inputs have only dynamic sizes."""
    return Graph(backend, dynamic=request.param == "dynamic")
