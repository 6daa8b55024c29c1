import subprocess
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache" / "ngdialect"


@pytest.fixture
def mlp():
    return EXAMPLES / "mlp.mlir"


@pytest.fixture
def loop():
    return EXAMPLES / "loop.mlir"


@pytest.fixture
def succeed():
    def run(*command):
        process = subprocess.run(command, capture_output=True, text=True)
        assert process.returncode == 0, process.stderr
        return process.stdout

    return run


@pytest.fixture
def fail():
    """Runs a command that must give one line of error and status 1, and returns that line."""

    def run(*command):
        process = subprocess.run(command, capture_output=True, text=True)
        assert process.returncode == 1, process.stderr
        (message,) = process.stderr.splitlines()
        return message

    return run
