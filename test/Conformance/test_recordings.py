"""The checks of run.py as tests. NG_CONFORMANCE_DATA names the data's folder."""

import os
import tempfile
from pathlib import Path

import pytest
import run
import subject

DATA = Path(os.environ["NG_CONFORMANCE_DATA"])
SCRATCH = tempfile.TemporaryDirectory()
GRAPHS = list(run.find_graphs(DATA))
MODELS = list(run.find_zoo_models(DATA, Path(SCRATCH.name)))


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("XDG_CACHE_HOME", folder)
        yield


@pytest.mark.parametrize("case", MODELS, ids=lambda case: case.name)
def test_model(case):
    run.run(case, case.model, subject.BACKEND, **subject.OPTIONS)


@pytest.mark.parametrize("case", GRAPHS, ids=lambda case: case.name)
def test_graph(case):
    # Folding would leave nothing to run of a graph whose operands are constants.
    run.run(case, case.model, subject.BACKEND, fold_constants=False, **subject.OPTIONS)
