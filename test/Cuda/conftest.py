"""These tests run on a GPU, or on the driver's double if LD_LIBRARY_PATH leads to it."""

import gc

import driver
import ngdialect as ng
import pytest


@pytest.fixture(autouse=True)
def device():
    """Fails a test in which the double has seen a rule broken, even if no call failed."""
    if not any(device.backend == "cuda" for device in ng.list_devices()):
        pytest.skip("there is neither a GPU nor a double of its driver")
    before = driver.IS_DOUBLE and driver.count("violations")
    yield
    gc.collect(0)
    assert not driver.IS_DOUBLE or driver.count("violations") == before
