"""Configures lit for the pass, diagnostic and tool tests."""

import os
import sys
from pathlib import Path

import lit.formats

config = globals()["config"]
parameters = globals()["lit_config"].params
build = Path(parameters["build"])
llvm = Path(parameters["llvm"])

config.name = "ngdialect"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(Path(__file__).parent)
config.test_exec_root = str(build / "test" / "lit")
config.substitutions += [("%build", str(build)), ("%llvm", str(llvm)), ("%python", sys.executable)]
config.environment["PATH"] = os.pathsep.join(
    [str(build / "bin"), str(llvm / "bin"), os.environ["PATH"]]
)
config.environment["XDG_CACHE_HOME"] = str(build / "test" / "cache")
