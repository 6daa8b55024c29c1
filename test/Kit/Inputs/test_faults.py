"""Each way in which a test can go wrong, for test_kit.py. The kit must get past them all."""

import os
import time


def test_crashes() -> None:
    os.abort()


def test_hangs() -> None:
    time.sleep(1000)


def test_fails() -> None:
    raise AssertionError("on purpose")


def test_loads_only_the_kit_s_libraries() -> None:
    kit = os.environ["LD_LIBRARY_PATH"].split(os.pathsep)[0]
    with open("/proc/self/maps") as maps:
        ours = [line for line in maps if any(x in line for x in ("libngd", "libonnx", "libzip"))]
    assert ours and all(kit in line for line in ours)
