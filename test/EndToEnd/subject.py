"""What the tests compile for, where that is not the CPU with the default options.

    NG_TEST_BACKEND=cuda NG_TEST_OPTIONS="gpu_kernels=libraries math=strict" pytest test/Kernels

The options are arguments of `ng.compile`. Those that a test gives itself come first.
"""

import os
import tempfile
from typing import Any

CHOSEN_BACKEND = os.environ.get("NG_TEST_BACKEND")
BACKEND = CHOSEN_BACKEND or "cpu"
OPTIONS: dict[str, Any] = dict(
    option.split("=", 1) for option in os.environ.get("NG_TEST_OPTIONS", "").split()
)

# PoCL picks its folder once, and would take the cache of the first test, which is soon removed.
POCL_CACHE = tempfile.TemporaryDirectory()
os.environ.setdefault("POCL_CACHE_DIR", POCL_CACHE.name)
