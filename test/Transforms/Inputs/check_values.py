"""Runs `ng-run --check` on each part of a test file, to compare optimized and original graphs.

Parts are separated as for `--split-input-file`. A line `// ARGS: ...` gives a part more options.
"""

import re
import subprocess
import sys
from pathlib import Path

test, scratch = map(Path, sys.argv[1:])
for part in test.read_text().split("// -----\n"):
    scratch.write_text(part)
    options = " ".join(re.findall(r"// ARGS: (.*)", part)).split()
    if subprocess.run(["ng-run", scratch, "--check", *options]).returncode:
        sys.exit(f"this part failed:\n{part}")
